/* SPDX-License-Identifier: MIT */

#include "mcp-stdio/ledger.h"

#include "base/error.h"
#include "base/json-writer.h"

#define RPC_INTERNAL_ERROR (-32603)
#define LISTEN "subscriptions/listen"

typedef struct
{
  char *id; /* JSON */
  char *method;
  char *text;
  guint64 end; /* of its line, in all that was queued for this daemon */
  gboolean is_repeated;
} Request;

struct SbLedger
{
  GString *to_daemon;
  GString *to_client;
  guint64 queued_bytes; /* for this daemon */
  GQueue open;
  GQueue standing; /* that were accepted, and that each new daemon is sent first */
  guint n_echoes;  /* its answers to those, which the client has had already */
};

static void
request_free (gpointer data)
{
  Request *request = data;

  g_free (request->id);
  g_free (request->method);
  g_free (request->text);
  g_free (request);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Request, request_free)

SbLedger *
sb_ledger_new (GString *to_daemon, GString *to_client)
{
  SbLedger *ledger = g_new (SbLedger, 1);

  *ledger = (SbLedger){ .to_daemon = to_daemon, .to_client = to_client };
  return ledger;
}

void
sb_ledger_free (SbLedger *ledger)
{
  g_queue_clear_full (&ledger->open, request_free);
  g_queue_clear_full (&ledger->standing, request_free);
  g_free (ledger);
}

/* Removes the oldest request with @id and @method. Either may be NULL, to match any. */
static Request *
take (GQueue *requests, const char *id, const char *method)
{
  for (GList *link = requests->head; link != NULL; link = link->next)
    {
      Request *request = link->data;

      if ((id == NULL || g_str_equal (request->id, id)) &&
          (method == NULL || g_str_equal (request->method, method)))
        {
          g_queue_delete_link (requests, link);
          return request;
        }
    }

  return NULL;
}

static void
drop (GQueue *requests, const char *id, const char *method)
{
  G_GNUC_UNUSED g_autoptr (Request) request = take (requests, id, method);
}

static void
append_line (GString *queue, const char *line, gsize length)
{
  g_string_append_c (g_string_append_len (queue, line, (gssize) length), '\n');
}

static void
queue_for_daemon (SbLedger *ledger, const char *line, gsize length)
{
  gsize before = ledger->to_daemon->len;

  if (ledger->queued_bytes == 0)
    {
      for (GList *link = ledger->standing.head; link != NULL; link = link->next)
        g_string_append_printf (ledger->to_daemon, "%s\n", ((Request *) link->data)->text);
      ledger->n_echoes = ledger->standing.length;
    }

  append_line (ledger->to_daemon, line, length);
  ledger->queued_bytes += ledger->to_daemon->len - before;
}

/* A line holds one message, or a batch of them. */
static void
for_each_message (SbLedger *ledger, SbJson line, void (*note) (SbLedger *ledger, SbJson message))
{
  SbJson message;

  if (sb_json_type (line) != SB_JSON_ARRAY)
    note (ledger, line);
  else
    for (SbJsonIter iter = sb_json_iter (line); sb_json_next (&iter, NULL, &message);)
      note (ledger, message);
}

static void
note_request (SbLedger *ledger, SbJson message)
{
  g_autofree char *cancelled = NULL;
  SbJson id, method, params;

  sb_json_unpack (message, "id", &id, "method", &method, "params", &params, NULL);
  if (sb_json_type (method) == SB_JSON_STRING &&
      (sb_json_type (id) == SB_JSON_STRING || sb_json_type (id) == SB_JSON_NUMBER))
    {
      Request *request = g_new (Request, 1);

      *request = (Request){ sb_json_dup (id), sb_json_to_string (method), sb_json_dup (message),
                            ledger->queued_bytes };
      g_queue_push_tail (&ledger->open, request);
    }
  else if (sb_json_equals (method, "notifications/cancelled") &&
           (cancelled = sb_json_dup (sb_json_get (params, "requestId"))) != NULL)
    {
      drop (&ledger->open, cancelled, NULL);
      drop (&ledger->standing, cancelled, LISTEN);
    }
}

void
sb_ledger_from_client (SbLedger *ledger, const char *line, gsize length)
{
  SbJson json;

  queue_for_daemon (ledger, line, length);
  if (sb_json_parse (line, length, G_MAXSIZE, &json, NULL))
    for_each_message (ledger, json, note_request);
}

/* A subscription has no response, only an acknowledgement. */
static void
note_answer (SbLedger *ledger, SbJson message)
{
  g_autoptr (Request) request = NULL;
  g_autofree char *id_text = NULL;
  SbJson id, method, params, error;

  sb_json_unpack (message, "id", &id, "method", &method, "params", &params, "error", &error, NULL);
  if (sb_json_equals (method, "notifications/subscriptions/acknowledged"))
    id = sb_json_get (sb_json_get (params, "_meta"), "io.modelcontextprotocol/subscriptionId");
  else if (method.text != NULL)
    return;

  id_text = sb_json_dup (id);
  request = id_text != NULL ? take (&ledger->open, id_text, NULL) : NULL;
  if (request == NULL || error.text != NULL)
    return;

  if (g_str_equal (request->method, "initialize") ||
      g_str_equal (request->method, "logging/setLevel"))
    drop (&ledger->standing, NULL, request->method);
  else if (!g_str_equal (request->method, LISTEN))
    return;

  g_queue_push_tail (&ledger->standing, g_steal_pointer (&request));
}

void
sb_ledger_from_daemon (SbLedger *ledger, const char *line, gsize length)
{
  SbJson json = sb_json_view (line, length);

  /* The daemon answers each standing request at once, with one line. */
  if (ledger->n_echoes > 0 &&
      !sb_json_equals (sb_json_get (json, "method"), "notifications/tools/list_changed"))
    {
      ledger->n_echoes--;
      return;
    }

  for_each_message (ledger, json, note_answer);
  append_line (ledger->to_client, line, length);
}

static void
fail (SbLedger *ledger, const Request *request, const GError *reason)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", sb_error_code (reason), reason->message);
  g_autoptr (GString) response = sb_json_new ('{');

  sb_json_add_string (response, "jsonrpc", "2.0");
  sb_json_add (response, "id", sb_json_of (request->id));
  sb_json_open (response, "error", '{');
  sb_json_add_int (response, "code", RPC_INTERNAL_ERROR);
  sb_json_add_string (response, "message", text);
  sb_json_close (response, '}');
  sb_json_close (response, '}');
  append_line (ledger->to_client, response->str, response->len);
}

void
sb_ledger_on_daemon_gone (SbLedger *ledger, gsize unread_bytes, const GError *reason)
{
  guint64 read_bytes = ledger->queued_bytes - unread_bytes;

  ledger->queued_bytes = 0;
  for (guint n = ledger->open.length; n > 0; n--)
    {
      g_autoptr (Request) request = g_queue_pop_head (&ledger->open);
      SbJson text = sb_json_of (request->text);

      /* Only once, or a daemon that always dies at its start would be started without end. */
      if (request->end <= read_bytes || request->is_repeated)
        {
          fail (ledger, request, reason);
          continue;
        }

      queue_for_daemon (ledger, text.text, text.length);
      request->end = ledger->queued_bytes;
      request->is_repeated = TRUE;
      g_queue_push_tail (&ledger->open, g_steal_pointer (&request));
    }
}
