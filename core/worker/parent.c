/* SPDX-License-Identifier: MIT */

#include "worker/parent.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/channel.h"
#include "base/error.h"
#include "base/worker-protocol.h"
#include "worker/engine.h"

/* A child cannot send a signal, so SIGKILL is the daemon's way to end a run. Any other end may be
 * that of a guess at an address, which the next child would share. It becomes the parent's own. */
static void
await_child (pid_t child)
{
  int status = 0;

  if (waitpid (child, &status, 0) < 0)
    _exit (EXIT_FAILURE);
  if (WIFEXITED (status))
    _exit (WEXITSTATUS (status));
  if (WTERMSIG (status) != SIGKILL)
    _exit (128 + WTERMSIG (status));
}

gboolean
sb_parent_fork (int *ours, int *theirs, GError **error)
{
  int ends[2];
  pid_t child;

  /* fork() copies no other thread, but would copy the locks that one holds. */
  sb_engine_stop_threads ();
  while ((child = fork ()) > 0)
    await_child (child);

  if (child < 0 || socketpair (AF_UNIX, SOCK_STREAM, 0, ends) < 0 || !sb_engine_start_threads ())
    return sb_fail_errno (error, "Cannot fork a worker");

  *ours = ends[0];
  *theirs = ends[1];
  return TRUE;
}

void
sb_parent_announce (int theirs)
{
  static const SbChannelHandlers never_called = { NULL };
  SbChannel *channel = sb_channel_new (SB_WORKER_CHANNEL_FD, &never_called, NULL);

  sb_channel_send (channel, &(SbFrame){ .type = SB_FRAME_EVENT, .name = "ready", .fd = theirs });
  sb_channel_free (channel);
  close (theirs);
}
