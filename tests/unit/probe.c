/* SPDX-License-Identifier: MIT */

/* Runs in the worker's place, and prints the errno of each call that it tries:
 * first as started, then locked down as a worker is when it reads a tool. */

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/worker-protocol.h"
#include "worker/lockdown.h"

static const char *stage;

/* dprintf() would seek, which a locked-down process may not. */
static void
report (const char *name, long result)
{
  g_autofree char *line =
      g_strdup_printf ("%s %s: %s\n", stage, name, result != -1 ? "ok" : strerrorname_np (errno));

  if (write (STDOUT_FILENO, line, strlen (line)) < 0)
    _exit (1);
}

static long
map (int flags)
{
  return (long) mmap (NULL, 4096, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
}

static long
fork_briefly (int flags)
{
  long child = syscall (SYS_clone, flags | SIGCHLD, 0, 0, 0, 0);

  if (child == 0)
    _exit (0);
  return child;
}

static void
try_everything (void)
{
  struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
  char *argv[] = { NULL };
  int pair[2];

  report ("open own program", open ("/sunaba-worker", O_RDONLY));
  report ("open host file", open ("/etc/passwd", O_RDONLY));
  report ("open proc", open ("/proc/self/environ", O_RDONLY));
  report ("create file", open ("/new", O_WRONLY | O_CREAT, 0600));
  report ("write image", write (SB_WORKER_IMAGE_FD, "x", 1));
  report ("exec", execve ("/usr/bin/true", argv, argv));

  report ("inet socket", socket (AF_INET, SOCK_STREAM, 0));
  report ("unix socket", socket (AF_UNIX, SOCK_STREAM, 0));
  report ("socket pair", socketpair (AF_UNIX, SOCK_STREAM, 0, pair));
  report ("write channel", write (SB_WORKER_CHANNEL_FD, "x", 1));

  report ("fork", fork_briefly (0));
  report ("fork into a namespace", fork_briefly (CLONE_NEWUSER));
  report ("clone3", syscall (SYS_clone3, NULL, 0));
  report ("unshare", unshare (CLONE_NEWUSER));
  report ("signal", kill (getpid (), 0));
  report ("ptrace", syscall (SYS_ptrace, 0, 0, 0, 0));
  report ("ioctl", syscall (SYS_ioctl, STDIN_FILENO, 0, 0));
  report ("io_uring", syscall (SYS_io_uring_setup, 1, NULL));

  report ("raise limit", setrlimit (RLIMIT_DATA, &limit));
  report ("memfd", memfd_create ("", 0));
  report ("shared memory", map (MAP_SHARED));
  report ("growing stack", map (MAP_PRIVATE | MAP_GROWSDOWN));
  report ("private memory", map (MAP_PRIVATE));
}

int
main (void)
{
  for (char **variable = environ; *variable != NULL; variable++)
    dprintf (STDOUT_FILENO, "variable %.*s\n", (int) strcspn (*variable, "="), *variable);

  for (int fd = 0; fd < 256; fd++)
    if (lseek (fd, 0, SEEK_CUR) >= 0 || errno != EBADF)
      dprintf (STDOUT_FILENO, "descriptor %d\n", fd);

  stage = "started";
  try_everything ();
  if (!sb_lock_down (SB_WORKER_FILTER_FD, NULL))
    return 1;

  stage = "locked";
  try_everything ();
  return 0;
}
