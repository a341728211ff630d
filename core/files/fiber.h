/* SPDX-License-Identifier: MIT */

/* Where slow work on files is done, so that the main loop never waits for it.
 *
 * The fiber is a second stack on the main thread. It does one piece of work at a time, in order,
 * so that is written as plain blocking code and needs no locks. Every 2 ms it steps aside
 * for the main loop. Work that is shorter, as most is, ends before sb_fiber_queue() returns. */

#pragma once

#include <glib.h>

typedef void (*SbFiberFunc) (gpointer user_data);

/* @work runs on the fiber. @done, which may be NULL, runs right after it on the main stack. */
void sb_fiber_queue (SbFiberFunc work, SbFiberFunc done, gpointer user_data);

gboolean sb_fiber_is_idle (void);
gboolean sb_fiber_is_current (void);

/* Lets the main loop run, if that is due. Outside the fiber it does nothing. */
void sb_fiber_pause (void);

/* Runs @func, a system call that may take long, on a thread while the main loop goes on. */
void sb_fiber_block (SbFiberFunc func, gpointer user_data);

/* @suspend and @resume run on each side of a stay in the main loop. */
void sb_fiber_set_hooks (SbFiberFunc suspend, SbFiberFunc resume, gpointer user_data);
