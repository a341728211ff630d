/* SPDX-License-Identifier: MIT */

/* keeper FOLDER UMASK PROGRAM [ARGUMENT...]
 *
 * Runs a stdio server, and sees that nothing of it is left behind. A server is often a chain of
 * processes, as under npx, and a daemon that is killed cannot end them. So this small program
 * stands between the two. It adopts whatever the server orphans, and ends it all once the server
 * has ended, or the daemon has closed descriptor 3. The kernel does that for a killed daemon.
 *
 * It exits as a shell would for the server. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIFELINE_FD 3
#define EXIT_NOT_STARTED 127

/* How long the server gets after the end of its input, and again after SIGTERM. */
#define GRACE_MS 1000
#define STEP_MS 10

static pid_t server; /* 0 once it has ended */
static int server_status;

static void
give_up (const char *what, const char *name)
{
  (void) fprintf (stderr, "Cannot %s %s: %s\n", what, name, strerror (errno));
  _exit (EXIT_NOT_STARTED);
}

/* The daemon's way with signals and new files is not the user's. */
static void
become_server (char **argv)
{
  sigset_t none;

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  (void) signal (SIGPIPE, SIG_DFL);
  umask (strtol (argv[2], NULL, 8));
  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  if (chdir (argv[1]) < 0)
    give_up ("enter the folder", argv[1]);

  execvp (argv[3], argv + 3);
  give_up ("run", argv[3]);
}

/* Returns whether any child is left. */
static bool
reap (void)
{
  pid_t pid;
  int status;

  while ((pid = waitpid (-1, &status, WNOHANG)) > 0)
    if (pid == server)
      {
        server = 0;
        server_status = WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
      }

  return pid == 0;
}

static pid_t
get_parent (const char *pid)
{
  char text[512] = "";
  const char *name_end = NULL;
  int fd;

  (void) snprintf (text, sizeof text, "/proc/%s/stat", pid);
  if ((fd = open (text, O_RDONLY | O_CLOEXEC)) < 0)
    return 0;

  /* It reads "PID (NAME) STATE PARENT", and the name may hold anything. */
  memset (text, 0, sizeof text);
  if (read (fd, text, sizeof text - 1) > 0)
    name_end = strrchr (text, ')');
  close (fd);
  return name_end != NULL ? (pid_t) strtol (name_end + strlen (") S"), NULL, 10) : 0;
}

/* Only children are signalled, since their ids cannot pass to another process before they are
 * reaped. One that leads a group takes the group along. The rest become children as their parents
 * end. */
static void
signal_children (int number)
{
  DIR *all = opendir ("/proc");

  if (all == NULL)
    return;

  for (struct dirent *entry; (entry = readdir (all)) != NULL;)
    {
      pid_t pid = (pid_t) strtol (entry->d_name, NULL, 10);

      if (pid > 0 && get_parent (entry->d_name) == getpid ())
        kill (getpgid (pid) == pid ? -pid : pid, number);
    }

  closedir (all);
}

static void
wait_for_reason_to_end (int signals)
{
  struct pollfd sources[] = { { LIFELINE_FD, POLLIN }, { signals, POLLIN } };
  struct signalfd_siginfo received;

  while (reap () && server != 0 && poll (sources, 2, -1) > 0 && sources[0].revents == 0)
    if (read (signals, &received, sizeof received) < 0 || received.ssi_signo != SIGCHLD)
      return;
}

/* As MCP asks: the end of its input, then SIGTERM, then SIGKILL. */
static void
end_all (void)
{
  for (int ms = 0; ms < GRACE_MS && reap () && server != 0; ms += STEP_MS)
    poll (NULL, 0, STEP_MS);

  if (reap ())
    signal_children (SIGTERM);
  for (int ms = 0; ms < GRACE_MS && reap (); ms += STEP_MS)
    poll (NULL, 0, STEP_MS);

  /* A child that has become another user's cannot be killed, so the tries grow rarer. */
  for (int ms = 1; reap (); ms += ms < GRACE_MS ? ms : 0)
    {
      signal_children (SIGKILL);
      poll (NULL, 0, ms);
    }
}

static int
take_signals (void)
{
  sigset_t taken;

  sigemptyset (&taken);
  sigaddset (&taken, SIGCHLD);
  sigaddset (&taken, SIGHUP);
  sigaddset (&taken, SIGINT);
  sigaddset (&taken, SIGTERM);
  sigprocmask (SIG_BLOCK, &taken, NULL);
  return signalfd (-1, &taken, SFD_CLOEXEC);
}

int
main (int argc, char **argv)
{
  int signals = take_signals ();

  if (argc < 4 || fcntl (LIFELINE_FD, F_SETFD, FD_CLOEXEC) < 0 || signals == LIFELINE_FD)
    {
      (void) fputs ("This program is for Sunaba's own use.\n", stderr);
      return 2;
    }

  /* In a session of its own, it outlives a kill of the daemon's whole group. */
  setsid ();
  if (signals < 0 || prctl (PR_SET_CHILD_SUBREAPER, 1) < 0 || (server = fork ()) < 0)
    give_up ("start", argv[3]);
  if (server == 0)
    become_server (argv);

  /* So that the daemon sees it when the server closes them. */
  close (STDIN_FILENO);
  close (STDOUT_FILENO);

  wait_for_reason_to_end (signals);
  end_all ();
  return server_status;
}
