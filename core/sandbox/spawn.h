/* SPDX-License-Identifier: MIT */

/* Starting processes, and seeing that none outlives the daemon. For the main thread only. */

#pragma once

#include <glib.h>

/* Starts @argv in a process group of its own, with no environment, and with @fds as its only
 * descriptors. Returns 0 or an errno. */
int sb_spawn (char **argv, const int *fds, int n_fds, GPid *pid);

/* Has the process groups that were added killed when this process ends, in whatever way.
 *
 * bubblewrap asks to die with us just before it lets its child go on. If we die in between, that
 * child waits for ever. As the first process of its namespace, it ignores the signal that the
 * kernel can send when a pipe closes. So one sleeping shell, the sweeper, outlasts us to kill it.
 */
void sb_sweeper_ensure (void);
void sb_sweeper_add (GPid group);
void sb_sweeper_remove (GPid group);
