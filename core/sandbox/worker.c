/* SPDX-License-Identifier: MIT */

#include "sandbox/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/worker-protocol.h"
#include "sandbox/spawn.h"

#define START_TIMEOUT_S 20
#define EXIT_TIMEOUT_S 1

/* Counted: the owner holds one reference, and the child watch another. */
struct SbWorker
{
  GPid bwrap_pid; /* 0 once reaped */
  pid_t pid;      /* 0 until ready */
  int pidfd;
  int info_fd;
  int output_fd;
  SbChannel *channel;
  SbChannel *parent; /* on which its children say that they are ready, or NULL */
  int parent_pidfd;
  guint limit_mb;
  gsize shadow_bytes; /* what ASan has mapped in a plugin's host, which RLIMIT_DATA counts */
  guint kill_timer;
  gboolean closed;
  int wait_status;
  char *offence; /* how it broke the protocol */

  const SbWorkerHandlers *handlers; /* NULL once freed */
  gpointer user_data;
};

static void
worker_clear (gpointer data)
{
  SbWorker *worker = data;

  sb_clear_source (&worker->kill_timer);
  sb_clear_fd (&worker->pidfd);
  sb_clear_fd (&worker->parent_pidfd);
  sb_clear_fd (&worker->info_fd);
  sb_clear_fd (&worker->output_fd);
  g_free (worker->offence);
}

static void
worker_unref (gpointer worker)
{
  g_rc_box_release_full (worker, worker_clear);
}

static void
send_signal (int pidfd, int signal)
{
  syscall (SYS_pidfd_send_signal, pidfd, signal, NULL, 0);
}

/* Killing the sandbox's first process lets bubblewrap reap it. Until we know its pid, the
 * process group has to do: bubblewrap's child would wait for ever for its parent. */
static void
kill_sandbox (SbWorker *worker)
{
  if (worker->parent_pidfd >= 0)
    send_signal (worker->parent_pidfd, SIGKILL);
  else if (worker->pidfd >= 0)
    send_signal (worker->pidfd, SIGKILL);
  else if (worker->bwrap_pid != 0)
    kill (-worker->bwrap_pid, SIGKILL);
}

static void
on_kill_timer (gpointer user_data)
{
  SbWorker *worker = user_data;

  worker->kill_timer = 0;
  kill_sandbox (worker);
}

static void
kill_after (SbWorker *worker, guint seconds)
{
  sb_clear_source (&worker->kill_timer);
  worker->kill_timer = g_timeout_add_once (seconds * 1000, on_kill_timer, worker);
}

static char *
read_available (int fd)
{
  char buffer[4 * SB_KIB];
  gssize length = read (fd, buffer, sizeof buffer);

  return g_strstrip (g_utf8_make_valid (buffer, MAX (length, 0)));
}

GError *
sb_memory_limit_error_new (guint limit_mb)
{
  return g_error_new (SB_ERROR, SB_ERROR_MEMORY_LIMIT,
                      "The tool used more than its %u MB. Work in smaller pieces, or raise "
                      "metadata.memoryLimit (at most 2048).",
                      limit_mb);
}

static GError *
explain_exit (SbWorker *worker)
{
  int wait_status = worker->wait_status;
  g_autofree char *output = read_available (worker->output_fd);
  g_autofree char *excerpt = sb_excerpt (output);
  int status = WIFEXITED (wait_status) ? WEXITSTATUS (wait_status) : 128 + WTERMSIG (wait_status);

  if (worker->pid == 0)
    return sb_launcher_explain (output);
  if (worker->offence != NULL)
    return g_error_new (SB_ERROR, SB_ERROR_TOOL_ERROR,
                        "The sandbox was ended because it sent a message that is %s.",
                        worker->offence);

  /* Where the engine or GLib cannot report a failed allocation, they crash. */
  if (status == SB_WORKER_EXIT_OUT_OF_MEMORY || strstr (output, "[unhandlable oom]") != NULL ||
      strstr (output, "failed to allocate") != NULL ||
      strstr (output, "memory allocation of") != NULL)
    return sb_memory_limit_error_new (worker->limit_mb);

  return g_error_new (SB_ERROR, SB_ERROR_TOOL_ERROR,
                      "The sandbox crashed (%s%s%s). Other runs are not affected; try again.",
                      status > 128 ? g_strsignal (status - 128) : "it exited",
                      *excerpt != '\0' ? ": " : "", excerpt);
}

/* Waits for the socket too, so that a tool's last output is not lost. */
static void
report_if_ended (SbWorker *worker)
{
  g_autoptr (GError) reason = NULL;

  if (worker->handlers == NULL || worker->bwrap_pid != 0 || (worker->pid != 0 && !worker->closed))
    return;

  reason = explain_exit (worker);
  g_steal_pointer (&worker->handlers)->ended (reason, worker->user_data);
}

static void
on_exit_of_bwrap (GPid pid, int wait_status, gpointer user_data)
{
  SbWorker *worker = user_data;

  sb_sweeper_remove (pid);
  worker->bwrap_pid = 0;
  worker->wait_status = wait_status;
  kill_sandbox (worker);
  report_if_ended (worker);
}

#ifdef __SANITIZE_ADDRESS__
/* It is terabytes, or 0 in a script worker, which is never sanitized. */
static gsize
measure_shadow (pid_t pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", pid);
  g_autofd int fd = open (path, O_RDONLY | O_CLOEXEC);
  g_autofree char *status = read_available (fd);
  const char *field = strstr (status, "VmData:");
  gsize bytes = field != NULL ? strtoull (field + strlen ("VmData:"), NULL, 10) * SB_KIB : 0;

  return bytes > G_MAXUINT32 ? bytes : 0;
}
#endif

/* Of the sandbox's first process, or -1. bubblewrap has written it before it lets that start. */
static pid_t
take_first_pid (SbWorker *worker)
{
  g_autofree char *text =
      lseek (worker->info_fd, 0, SEEK_SET) == 0 ? read_available (worker->info_fd) : g_strdup ("");
  SbJson info;

  sb_sweeper_remove (worker->bwrap_pid);
  sb_clear_fd (&worker->info_fd);
  return sb_json_parse (text, strlen (text), SB_MAX_JSON_DEPTH, &info, NULL)
             ? (pid_t) sb_json_to_int (sb_json_get (info, "child-pid"), -1)
             : -1;
}

static gboolean
take_control (SbWorker *worker, pid_t pid)
{
  const struct rlimit no_core_dumps = { 0, 0 };
  const struct rlimit stack = { SB_WORKER_STACK_BYTES, SB_WORKER_STACK_BYTES };

  worker->pidfd = (int) syscall (SYS_pidfd_open, pid, 0);
  if (worker->pidfd < 0 || prlimit (pid, RLIMIT_CORE, &no_core_dumps, NULL) < 0 ||
      prlimit (pid, RLIMIT_STACK, &stack, NULL) < 0)
    return FALSE;

#ifdef __SANITIZE_ADDRESS__
  worker->shadow_bytes = measure_shadow (pid);
#endif
  worker->pid = pid;
  sb_clear_source (&worker->kill_timer);
  return TRUE;
}

static gboolean
says_ready (const SbFrame *frame)
{
  return frame->type == SB_FRAME_EVENT && g_str_equal (frame->name, "ready");
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbWorker *worker = user_data;

  if (worker->pid != 0)
    worker->handlers->frame (frame, worker->user_data);
  else if (says_ready (frame) && take_control (worker, take_first_pid (worker)))
    worker->handlers->ready (worker->user_data);
  else
    kill_sandbox (worker);
}

/* A worker that is dying gets a moment, so that its exit status tells why. */
static void
on_closed (const GError *error, gpointer user_data)
{
  SbWorker *worker = user_data;

  if (error != NULL)
    worker->offence = g_strdup (error->message);
  worker->closed = TRUE;
  kill_after (worker, error != NULL ? 0 : EXIT_TIMEOUT_S);
  report_if_ended (worker);
}

static const SbChannelHandlers channel_handlers = { on_frame, on_closed };

/* The kernel tells which process has made @socket. What an earlier child has printed would reach
 * the next run, in the message of a crash. */
static gboolean
adopt_child (SbWorker *worker, int socket)
{
  g_autofd int own = fcntl (socket, F_DUPFD_CLOEXEC, 3);
  struct ucred maker;
  socklen_t size = sizeof maker;
  char byte;

  if (worker->info_fd >= 0)
    worker->parent_pidfd = (int) syscall (SYS_pidfd_open, take_first_pid (worker), 0);
  if (worker->parent_pidfd < 0 || read (worker->output_fd, &byte, 1) > 0 ||
      getsockopt (own, SOL_SOCKET, SO_PEERCRED, &maker, &size) < 0 ||
      !take_control (worker, maker.pid))
    return FALSE;

  worker->channel = sb_channel_new (g_steal_fd (&own), &channel_handlers, worker);
  return TRUE;
}

static void
on_parent_frame (const SbFrame *frame, gpointer user_data)
{
  SbWorker *worker = user_data;

  if (worker->handlers != NULL && worker->pidfd < 0 && says_ready (frame) &&
      adopt_child (worker, frame->fd))
    worker->handlers->ready (worker->user_data);
  else
    kill_sandbox (worker);
}

/* bubblewrap's exit tells the rest. */
static void
on_parent_closed (const GError *error, gpointer user_data)
{
  kill_after (user_data, EXIT_TIMEOUT_S);
}

SbWorker *
sb_worker_start (SbLauncher *launcher, GError **error)
{
  static const SbChannelHandlers parent_handlers = { on_parent_frame, on_parent_closed };
  SbWorker *worker;
  SbLaunch launch;

  sb_sweeper_ensure ();
  if (!sb_launcher_start (launcher, &launch, error))
    return NULL;

  sb_sweeper_add (launch.bwrap_pid);
  worker = g_rc_box_new0 (SbWorker);
  worker->bwrap_pid = launch.bwrap_pid;
  worker->pidfd = worker->parent_pidfd = -1;
  worker->info_fd = launch.info_fd;
  worker->output_fd = launch.output_fd;
  if (launch.is_parent)
    worker->parent = sb_channel_new (launch.channel_fd, &parent_handlers, worker);
  else
    worker->channel = sb_channel_new (launch.channel_fd, &channel_handlers, worker);
  g_child_watch_add_full (G_PRIORITY_DEFAULT, launch.bwrap_pid, on_exit_of_bwrap,
                          g_rc_box_acquire (worker), worker_unref);
  kill_after (worker, START_TIMEOUT_S);
  return worker;
}

void
sb_worker_free (SbWorker *worker)
{
  kill_sandbox (worker);
  worker->handlers = NULL;
  g_clear_pointer (&worker->channel, sb_channel_free);
  g_clear_pointer (&worker->parent, sb_channel_free);
  worker_unref (worker);
}

gboolean
sb_worker_renew (SbWorker *worker)
{
  if (worker->closed || worker->bwrap_pid == 0)
    return FALSE;

  send_signal (worker->pidfd, SIGKILL);
  sb_clear_fd (&worker->pidfd);
  g_clear_pointer (&worker->channel, sb_channel_free);
  worker->pid = 0;
  worker->limit_mb = 0;
  kill_after (worker, START_TIMEOUT_S);
  return TRUE;
}

void
sb_worker_set_handlers (SbWorker *worker, const SbWorkerHandlers *handlers, gpointer user_data)
{
  worker->handlers = handlers;
  worker->user_data = user_data;
}

gboolean
sb_worker_is_ready (SbWorker *worker)
{
  return worker->pid != 0;
}

SbChannel *
sb_worker_get_channel (SbWorker *worker)
{
  return worker->channel;
}

/* Only the soft limit moves, so that it can be raised again. Seccomp keeps the
 * worker from doing that itself. RLIMIT_AS would not do: the JIT reserves 2 GB. */
gboolean
sb_worker_limit_memory (SbWorker *worker, guint limit_mb, GError **error)
{
  struct rlimit limit;

  if (limit_mb == worker->limit_mb)
    return TRUE;

  getrlimit (RLIMIT_DATA, &limit);
  limit.rlim_cur = MIN (limit_mb * SB_MIB + worker->shadow_bytes, limit.rlim_max);
  if (prlimit (worker->pid, RLIMIT_DATA, &limit, NULL) < 0)
    return sb_fail (error, SB_ERROR_SANDBOX_UNAVAILABLE, "Cannot limit the sandbox's memory: %s.",
                    g_strerror (errno));

  worker->limit_mb = limit_mb;
  return TRUE;
}

void
sb_worker_set_frozen (SbWorker *worker, gboolean frozen)
{
  send_signal (worker->pidfd, frozen ? SIGSTOP : SIGCONT);
}

pid_t
sb_worker_get_pid (SbWorker *worker)
{
  return worker->pid;
}
