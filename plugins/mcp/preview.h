/* SPDX-License-Identifier: MIT */

/* Cuts a reply that is too long for a client into pages. */

#pragma once

#include "mcp/reply.h"

/* Some clients refuse a message of 1 MB. The rest is left for the envelope. */
#define SB_REPLY_BYTES 890000
#define SB_PAGE_CHARS 40000

/* Makes @reply the page that starts @offset characters in. At offset 0, a
 * reply that fits stays as it is. */
void sb_reply_cut (SbReply *reply, gsize offset);

/* Where a page lies, and how to read on: from the task, or without @task_id by repeating the call.
 */
char *sb_word_preview (const char *task_id, gsize offset, gsize end, gsize total,
                       gboolean hides_media);
