/* SPDX-License-Identifier: MIT */

/* Long replies that are no run's result, kept in memory while a model reads them.
 *
 * Repeating the call would not do: a batch would run again, and a listing may
 * have changed, so that an offset would skip a part of it. */

#pragma once

#include "mcp/reply.h"

/* Returns: (transfer full): an id that get_call_tool_result takes for a task's. */
char *sb_kept_replies_add (const SbReply *reply);

gboolean sb_is_kept_reply_id (const char *id);

/* The reply as a finished task, until the next one is added. Absent once it has been dropped. */
SbJson sb_kept_replies_find (const char *id);
