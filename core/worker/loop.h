/* SPDX-License-Identifier: MIT */

/* The worker's event loop: frames, timers and descriptors become calls of the
 * exports of js/main.js. */

#pragma once

#include "base/channel.h"

/* Takes @fd. The process exits when the daemon closes it. */
void sb_loop_connect (int fd);

/* Blocks until the frame is out, as the tool may never yield again. */
void sb_loop_send (const SbFrame *frame);

typedef struct
{
  char *code;  /* NULL unless the call failed */
  SbJson body; /* the result, or the message */
  int fd;      /* or -1 */
} SbReply;

/* clang-format off */
#define SB_REPLY_INIT { .fd = -1 }
/* clang-format on */

void sb_reply_clear (SbReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbReply, sb_reply_clear)

/* Calls the daemon, and blocks until it answers. No JavaScript runs meanwhile: other frames wait
 * for their turn. Fills @reply, which must be clear, and returns whether the call succeeded. */
gboolean sb_loop_call (const char *method, SbJson params, gconstpointer data, gsize length,
                       SbReply *reply);

/* Counts the daemon's calls. What the daemon holds for a run is gone once this has changed. */
guint sb_loop_get_step (void);

/* Timers that are due together fire in the order of their times. */
void sb_loop_start_timer (guint id, double delay_ms);
void sb_loop_stop_timer (guint id);

/* Reports once that @fd is ready. Returns a source id. */
guint sb_loop_watch (int fd, GIOCondition condition);

G_NORETURN void sb_loop_run (void);
