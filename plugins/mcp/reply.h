/* SPDX-License-Identifier: MIT */

/* The result of an MCP tool, while it is put together.
 *
 * Some clients use only the content, and others only the structured content.
 * So in the replies that we word, each is enough alone. */

#pragma once

#include "base/message.h"
#include "common/mcp.h"

/* Borrows the JSON that it was made from. */
typedef struct
{
  GArray *blocks;        /* of SbJson */
  guint n_result_blocks; /* the rest follow a run's result */
  SbJson structured;
  gboolean is_error;
  gboolean is_of_run;
  gboolean is_pending;
  char *task_id;
  SbJson progress;
  gint64 next_offset; /* -1 unless it is a preview with more to come */
  GPtrArray *kept;    /* the text that was made for it */
} SbReply;

SbReply *sb_reply_from_result (SbJson result);
SbReply *sb_reply_from_task (SbJson task);
SbReply *sb_reply_from_object (SbJson object);
SbReply *sb_reply_from_text (SbJson string);
SbReply *sb_reply_from_error (const sunaba_error *error);
void sb_reply_free (SbReply *reply);

/* Takes @json, and returns a view that lives as long as @reply. */
SbJson sb_reply_keep (SbReply *reply, GString *json);

/* @json's text as a JSON string, kept in @reply. */
SbJson sb_reply_quote (SbReply *reply, SbJson json);

void sb_reply_add_block (SbReply *reply, SbJson block);
void sb_reply_add_text (SbReply *reply, SbJson string);
void sb_reply_add_printf (SbReply *reply, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Whether one of the text blocks is exactly @json. */
gboolean sb_reply_repeats (const SbReply *reply, SbJson json);

/* Drops the structured content, after making it the text block at @index unless one repeats it. */
void sb_reply_unstructure (SbReply *reply, guint index);

/* Turns into text what @revision has no place for. */
void sb_reply_adapt (SbReply *reply, SbRevision revision);

/* Adds content, structuredContent and isError to an open object. */
void sb_reply_write (const SbReply *reply, SbRevision revision, GString *out);

/* Returns: (transfer full) (nullable): the _meta object. */
GString *sb_reply_get_meta (const SbReply *reply);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReply, sb_reply_free)
