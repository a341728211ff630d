/* SPDX-License-Identifier: MIT */

/* The worker's event loop: frames, timers and descriptors become calls of the
 * exports of js/main.js. */

#pragma once

#include "base/channel.h"

/* Takes @fd. The process exits when the daemon closes it. */
void sb_loop_connect (int fd);

/* Blocks until the frame is out, as the tool may never yield again. */
void sb_loop_send (const SbFrame *frame);

/* Timers that are due together fire in the order of their times. */
void sb_loop_start_timer (guint id, double delay_ms);
void sb_loop_stop_timer (guint id);

/* Reports once that @fd is ready. Returns a source id. */
guint sb_loop_watch (int fd, GIOCondition condition);

G_NORETURN void sb_loop_run (void);
