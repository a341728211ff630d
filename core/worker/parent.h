/* SPDX-License-Identifier: MIT */

/* A worker that is a parent: it has the engine up, runs no tool, and forks one worker at a time.
 * base/worker-protocol.h has the rules. */

#pragma once

#include <glib.h>

/* Returns only in a child, which is not locked down yet, and gives it its socket to the daemon in
 * @ours and the daemon's end in @theirs. */
gboolean sb_parent_fork (int *ours, int *theirs, GError **error);

/* Sends @theirs with the event "ready", and closes it and the parent's socket. */
void sb_parent_announce (int theirs);
