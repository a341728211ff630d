/* SPDX-License-Identifier: MIT */

/* A batch's reply has the budget of one run's. If the results do not fit, each
 * that is over an equal share is replaced by a pointer to its task. */

#include "mcp/batch.h"

#include "base/json-writer.h"
#include "common/host.h"
#include "mcp/preview.h"
#include "mcp/waiting.h"

#define MAX_CALLS 100

/* The results are sent twice, and once of that escaped. */
#define MAX_TOTAL_BYTES (SB_REPLY_BYTES / 4)

typedef struct Batch Batch;

typedef struct
{
  Batch *batch;
  GString *whole; /* NULL if it could never fit */
  GString *short_form;
} Entry;

struct Batch
{
  sunaba_call *call;
  gsize n_entries;
  gsize n_done;
  Entry entries[];
};

static GString *
write_entry (SbReply *reply)
{
  g_autoptr (GString) meta = sb_reply_get_meta (reply);
  GString *out = sb_json_new ('{');

  if (reply->is_pending)
    sb_json_add_members (out, reply->structured);
  else
    sb_reply_write (reply, SB_MCP_MODERN, out);
  sb_json_add (out, "_meta", sb_json_of_string (meta));
  sb_json_close (out, '}');
  return out;
}

/* The start of the text, and how to get the whole. */
static GString *
write_short_form (const SbReply *reply, gsize max_chars)
{
  g_autoptr (SbReply) preview = sb_reply_from_result (SB_JSON_NONE);
  g_autofree char *start = NULL;

  if (reply->blocks->len > 0)
    start = sb_json_string_slice (sb_json_get (g_array_index (reply->blocks, SbJson, 0), "text"), 0,
                                  max_chars);
  if (start != NULL)
    sb_reply_add_text (preview, sb_json_of (start));

  preview->is_error = reply->is_error;
  preview->task_id = g_strdup (reply->task_id);
  sb_reply_add_printf (
      preview, "[Preview. Read it from offset 0 with get_call_tool_result {\"taskId\":\"%s\"}.]",
      reply->task_id);
  return write_entry (preview);
}

static gboolean
fits_whole (const Batch *batch)
{
  gsize chars = 0;
  gsize bytes = 0;

  for (gsize i = 0; i < batch->n_entries; i++)
    {
      const GString *whole = batch->entries[i].whole;

      if (whole == NULL)
        return FALSE;

      chars += g_utf8_strlen (whole->str, (gssize) whole->len);
      bytes += whole->len;
    }

  return chars <= SB_PAGE_CHARS && bytes <= MAX_TOTAL_BYTES;
}

static void
finish (Batch *batch)
{
  gboolean is_whole = fits_whole (batch);
  g_autoptr (GString) results = sb_json_new ('{');
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (SbReply) reply = NULL;

  sb_json_open (results, "results", '[');
  for (gsize i = 0; i < batch->n_entries; i++)
    {
      g_autoptr (GString) whole = batch->entries[i].whole;
      g_autoptr (GString) short_form = batch->entries[i].short_form;

      sb_json_add (results, NULL,
                   sb_json_of_string (is_whole || short_form == NULL ? whole : short_form));
    }
  sb_json_close (results, ']');
  sb_json_close (results, '}');

  reply = sb_reply_from_object (sb_json_of_string (results));
  sb_reply_write (reply, SB_MCP_MODERN, out);
  sb_host_complete (batch->call, sb_json_finish (out));
  g_free (batch);
}

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Entry *entry = user_data;
  Batch *batch = entry->batch;
  gsize share = SB_PAGE_CHARS / batch->n_entries;
  g_autoptr (SbReply) reply =
      error != NULL ? sb_reply_from_error (error) : sb_reply_from_task (sb_message_json (result));
  g_autoptr (GString) progress = sb_json_new ('{');

  entry->whole = write_entry (reply);
  if (error == NULL && !reply->is_pending && entry->whole->len > share)
    entry->short_form = write_short_form (reply, share / 2);
  if (entry->short_form != NULL && entry->whole->len > MAX_TOTAL_BYTES)
    g_string_free (g_steal_pointer (&entry->whole), TRUE);

  sb_json_add_int (progress, "progress", (gint64) ++batch->n_done);
  sb_json_add_int (progress, "total", (gint64) batch->n_entries);
  sb_host_emit (batch->call, "progress", sb_json_finish (progress), -1);
  if (batch->n_done == batch->n_entries)
    finish (batch);
}

void
sb_batch_start (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_done };
  SbJson calls, wait, one;
  gsize n_calls;
  Batch *batch;
  Entry *entry;

  sb_json_unpack (params, "calls", &calls, "waitMs", &wait, NULL);
  n_calls = sb_json_count (calls);
  if (n_calls > MAX_CALLS)
    {
      sb_host->fail (call, &(sunaba_error){ "too_large", "A batch may have at most " G_STRINGIFY (
                                                             MAX_CALLS) " calls. Split it." });
      return;
    }

  batch = g_malloc0 (sizeof (Batch) + n_calls * sizeof (Entry));
  batch->call = call;
  batch->n_entries = n_calls;
  entry = batch->entries;
  for (SbJsonIter iter = sb_json_iter (calls); sb_json_next (&iter, NULL, &one); entry++)
    {
      g_autoptr (GString) run = sb_json_new ('{');

      sb_json_add_members (run, one);
      sb_json_add (run, "waitMs", wait);
      if (wait.text == NULL)
        sb_add_default_wait (run, "runs.enqueue");
      sb_json_close (run, '}');
      entry->batch = batch;
      sb_host_call (call, "runs.enqueue", sb_json_of_string (run), &listener, entry);
    }

  if (n_calls == 0)
    finish (batch);
}

static void
add_entry (SbReply *reply, gsize number, SbJson entry)
{
  g_autofree char *id = sb_json_get_string (sb_json_get (entry, "_meta"), "sunaba/taskId");
  gboolean is_pending = sb_json_get (entry, "status").text != NULL;
  g_autoptr (SbReply) one = is_pending ? sb_reply_from_task (entry) : sb_reply_from_result (entry);

  sb_reply_add_printf (reply, "Call %zu%s%s%s:", number, id != NULL ? ", task " : "",
                       id != NULL ? id : "", one->is_error ? ", failed" : "");
  sb_reply_unstructure (one, one->blocks->len);
  g_array_append_vals (reply->blocks, one->blocks->data, one->blocks->len);
  g_ptr_array_extend_and_steal (reply->kept, g_ptr_array_ref (one->kept));
}

SbReply *
sb_batch_spread (SbJson result)
{
  SbJson entries = sb_json_get (sb_json_get (result, "structuredContent"), "results");
  SbReply *reply = sb_reply_from_result (SB_JSON_NONE);
  gsize number = 0;
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (entries); sb_json_next (&iter, NULL, &entry);)
    add_entry (reply, ++number, entry);
  return reply;
}
