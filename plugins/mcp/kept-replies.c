/* SPDX-License-Identifier: MIT */

#include "mcp/kept-replies.h"

#include "base/bounds.h"
#include "base/json-writer.h"

#define ID_PREFIX "reply-"
#define MAX_TOTAL_BYTES (8 * SB_MIB)

typedef struct
{
  char *id;
  GString *task;
} Kept;

static GQueue replies; /* the newest first */
static gsize total_bytes;

static void
drop_oldest (void)
{
  Kept *kept = g_queue_pop_tail (&replies);

  total_bytes -= kept->task->len;
  g_string_free (kept->task, TRUE);
  g_free (kept->id);
  g_free (kept);
}

char *
sb_kept_replies_add (const SbReply *reply)
{
  g_autofree char *uuid = g_uuid_string_random ();
  Kept *kept = g_new (Kept, 1);

  *kept = (Kept){ g_strconcat (ID_PREFIX, uuid, NULL), sb_json_new ('{') };
  sb_json_add_string (kept->task, "taskId", kept->id);
  sb_json_open (kept->task, "result", '{');
  sb_reply_write (reply, SB_MCP_MODERN, kept->task);
  sb_json_close (kept->task, '}');
  sb_json_close (kept->task, '}');

  total_bytes += kept->task->len;
  while (total_bytes > MAX_TOTAL_BYTES && replies.length > 0)
    drop_oldest ();
  g_queue_push_head (&replies, kept);
  return g_strdup (kept->id);
}

gboolean
sb_is_kept_reply_id (const char *id)
{
  return id != NULL && g_str_has_prefix (id, ID_PREFIX);
}

SbJson
sb_kept_replies_find (const char *id)
{
  for (GList *link = replies.head; link != NULL; link = link->next)
    if (g_str_equal (((Kept *) link->data)->id, id))
      return sb_json_of_string (((Kept *) link->data)->task);

  return SB_JSON_NONE;
}
