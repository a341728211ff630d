/* SPDX-License-Identifier: MIT */

#include "mcp-client/rpc.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"

/* Counted, since whatever it calls may free it. */
struct SbRpc
{
  SbDefinition *definition;
  const SbRpcHandlers *handlers;
  gpointer user_data;
  SbTransport *transport; /* or NULL, and then there is a failure */
  GError *failure;
  gboolean is_closed;
  gboolean is_paused;
  SbRevision revision;
  gint64 last_id;
  GHashTable *open; /* id → Open */
};

/* A request that waits for its answer. */
typedef struct
{
  gint64 id;
  SbRpc *rpc;
  const char *method;
  guint timeout_ms;
  gint64 renewed_us;
  guint timer;
  SbAnswerFunc func;
  gpointer user_data;
} Open;

guint
sb_get_timeout_ms (void)
{
  return g_ascii_strtoull (sb_host_config ("mcp-client.timeout-seconds"), NULL, 10) * 1000;
}

int
sb_answer_get_code (const SbAnswer *answer)
{
  return (int) sb_json_to_int (sb_json_get (answer->refusal, "code"), 0);
}

static void
open_free (gpointer data)
{
  Open *open = data;

  sb_clear_source (&open->timer);
  g_free (open);
}

static void
rpc_clear (gpointer data)
{
  SbRpc *rpc = data;

  g_hash_table_unref (rpc->open);
  g_clear_error (&rpc->failure);
  sb_definition_unref (rpc->definition);
}

void
sb_rpc_abandon (SbRpc *rpc, gint64 id)
{
  if (g_hash_table_remove (rpc->open, &id) && rpc->transport != NULL &&
      rpc->transport->class->forget != NULL)
    rpc->transport->class->forget (rpc->transport, id);
}

static void
settle (gint64 id, const SbAnswer *answer, gpointer user_data)
{
  SbRpc *rpc = user_data;
  const Open *found = g_hash_table_lookup (rpc->open, &id);
  Open open;

  if (found == NULL)
    return;

  open = *found;
  sb_rpc_abandon (rpc, id);
  open.func (answer, open.user_data);
}

static void
close_transport (SbRpc *rpc)
{
  SbTransport *transport = g_steal_pointer (&rpc->transport);

  if (transport != NULL)
    transport->class->close (transport);
}

/* Failing one request may end others, or start the server again, so they are first listed. */
static void
on_ended (const GError *reason, gpointer user_data)
{
  SbRpc *rpc = g_rc_box_acquire (user_data);
  g_autoptr (GError) error = g_error_copy (reason);
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  GHashTableIter iter;
  gpointer id;

  close_transport (rpc);
  if (rpc->failure == NULL)
    rpc->failure = g_error_copy (error);

  for (g_hash_table_iter_init (&iter, rpc->open); g_hash_table_iter_next (&iter, &id, NULL);)
    g_array_append_vals (ids, id, 1);
  for (guint i = 0; i < ids->len; i++)
    settle (g_array_index (ids, gint64, i), &(SbAnswer){ .error = error }, rpc);
  g_rc_box_release_full (rpc, rpc_clear);
}

static GError *
read_refusal (const Open *open, SbJson refusal)
{
  const SbDefinition *definition = open->rpc->definition;
  gint64 code = sb_json_to_int (sb_json_get (refusal, "code"), 0);
  g_autofree char *message = sb_json_get_string (refusal, "message");
  g_autofree char *words = message != NULL
                               ? sb_definition_quote (definition, message, strlen (message))
                               : g_strdup ("no reason");

  return g_error_new (SB_ERROR,
                      code == SB_RPC_INVALID_PARAMS && g_str_equal (open->method, "tools/call")
                          ? SB_ERROR_INVALID_ARGUMENTS
                          : SB_ERROR_TOOL_ERROR,
                      "The server %s refused %s, with the code %" G_GINT64_FORMAT ": %s",
                      definition->name, open->method, code, words);
}

static gboolean
receive_response (SbRpc *rpc, gint64 id, SbJson result, SbJson refusal)
{
  const Open *open = g_hash_table_lookup (rpc->open, &id);
  g_autoptr (GError) error = NULL;

  if (open == NULL)
    return FALSE;

  if (sb_json_type (refusal) == SB_JSON_OBJECT)
    error = read_refusal (open, refusal);
  else if (sb_json_type (result) != SB_JSON_OBJECT)
    sb_fail_for (&error, SB_REASON ("server-not-understood", rpc->definition->name),
                 SB_ERROR_TOOL_ERROR,
                 "The server %s answered %s with something that is not an MCP result.",
                 rpc->definition->name, open->method);

  settle (id, &(SbAnswer){ error == NULL ? result : SB_JSON_NONE, error, refusal }, rpc);
  return TRUE;
}

/* A request's id is also its progress token. */
static void
receive_progress (SbRpc *rpc, SbJson params)
{
  gint64 id = sb_json_to_int (sb_json_get (params, "progressToken"), 0);
  Open *open = g_hash_table_lookup (rpc->open, &id);

  if (open != NULL && g_str_equal (open->method, "tools/call"))
    open->renewed_us = g_get_monotonic_time ();
}

static gboolean
receive_one (SbRpc *rpc, SbJson message, gint64 related)
{
  SbJson id, method, params, result, refusal;

  sb_json_unpack (message, "id", &id, "method", &method, "params", &params, "result", &result,
                  "error", &refusal, NULL);
  if (method.text == NULL)
    return (result.text != NULL || refusal.text != NULL) &&
           receive_response (rpc, sb_json_to_int (id, related), result, refusal);

  if (id.text != NULL)
    rpc->handlers->asked (id, method, params, related, rpc->user_data);
  else if (sb_json_equals (method, "notifications/progress"))
    receive_progress (rpc, params);
  else
    rpc->handlers->notified (method, params, rpc->user_data);
  return FALSE;
}

/* The revision 2025-03-26 has batches. */
static gboolean
on_received (SbJson message, gint64 related, gpointer user_data)
{
  SbRpc *rpc = user_data;
  gboolean has_answer = FALSE;
  SbJson item;

  if (sb_json_type (message) != SB_JSON_ARRAY)
    return receive_one (rpc, message, related);

  g_rc_box_acquire (rpc);
  for (SbJsonIter iter = sb_json_iter (message);
       !rpc->is_closed && sb_json_next (&iter, NULL, &item);)
    has_answer |= receive_one (rpc, item, related);
  g_rc_box_release_full (rpc, rpc_clear);
  return has_answer;
}

SbRpc *
sb_rpc_new (SbDefinition *definition, const SbRpcHandlers *handlers, gpointer user_data)
{
  SbRpc *rpc = g_rc_box_new (SbRpc);

  *rpc = (SbRpc){ sb_definition_ref (definition), handlers, user_data,
                  .open = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, open_free) };
  return rpc;
}

void
sb_rpc_start (SbRpc *rpc)
{
  static const SbTransportHandlers handlers = { on_received, settle, on_ended };
  SbTransport base = { NULL, rpc->definition, rpc->revision, &handlers, rpc };

  if (rpc->is_closed)
    return;

  close_transport (rpc);
  g_clear_error (&rpc->failure);
  rpc->transport = rpc->definition->url != NULL ? sb_http_transport_new (&base)
                                                : sb_stdio_transport_new (&base, &rpc->failure);
}

void
sb_rpc_close (SbRpc *rpc, const GError *reason)
{
  rpc->is_closed = TRUE;
  on_ended (reason, rpc);
}

void
sb_rpc_free (SbRpc *rpc)
{
  g_rc_box_release_full (rpc, rpc_clear);
}

gboolean
sb_rpc_is_alive (SbRpc *rpc)
{
  return rpc->transport != NULL;
}

SbDefinition *
sb_rpc_get_definition (SbRpc *rpc)
{
  return rpc->definition;
}

SbRevision
sb_rpc_get_revision (SbRpc *rpc)
{
  return rpc->revision;
}

void
sb_rpc_set_revision (SbRpc *rpc, SbRevision revision)
{
  rpc->revision = revision;
  if (rpc->transport != NULL)
    rpc->transport->revision = revision;
}

static void
transmit (SbRpc *rpc, const SbOutgoing *message)
{
  if (rpc->transport != NULL)
    rpc->transport->class->send (rpc->transport, message);
  else
    g_string_free (message->text, TRUE);
}

static GString *
begin_message (const char *method)
{
  GString *text = g_string_new ("{\"jsonrpc\":\"2.0\"");

  sb_json_add_string (text, "method", method);
  return text;
}

void
sb_rpc_notify (SbRpc *rpc, const char *method, SbJson params)
{
  GString *text = begin_message (method);

  sb_json_add (text, "params", params);
  sb_json_close (text, '}');
  transmit (rpc, &(SbOutgoing){ 0, method, text });
}

void
sb_rpc_respond (SbRpc *rpc, SbJson id, const char *key, SbJson value)
{
  GString *text = begin_message (NULL);

  sb_json_add (text, "id", id);
  sb_json_add (text, key, value);
  sb_json_close (text, '}');
  transmit (rpc, &(SbOutgoing){ 0, NULL, text });
}

/* MCP does not let the handshake be cancelled. */
static void
tell_of_cancellation (const Open *open)
{
  g_autofree char *params = sb_json_object_of_int ("requestId", open->id);

  if (!g_str_equal (open->method, "initialize"))
    sb_rpc_notify (open->rpc, "notifications/cancelled", sb_json_of (params));
}

void
sb_rpc_cancel (SbRpc *rpc, gint64 id)
{
  const Open *open = g_hash_table_lookup (rpc->open, &id);

  if (open != NULL)
    tell_of_cancellation (open);
  sb_rpc_abandon (rpc, id);
}

static GError *
describe_timeout (const Open *open)
{
  SbTransport *transport = open->rpc->transport;
  g_autoptr (GString) message = g_string_new (NULL);

  g_string_printf (
      message,
      "The server %s did not answer %s within %u s. If it needs longer, the user can run: sunaba config set mcp-client.timeout-seconds %u",
      open->rpc->definition->name, open->method, open->timeout_ms / 1000,
      open->timeout_ms / 1000 * 5);
  if (transport->class->explain != NULL)
    transport->class->explain (transport, message);
  return sb_error_new_for (SB_REASON ("server-timeout", open->rpc->definition->name),
                           SB_ERROR_TIMEOUT, "%s", message->str);
}

/* Progress only notes its time, and the timer catches up here. */
static void
on_timer (gpointer user_data)
{
  Open *open = user_data;
  SbRpc *rpc = open->rpc;
  gint64 left_ms =
      open->timeout_ms - (rpc->is_paused ? 0 : (g_get_monotonic_time () - open->renewed_us) / 1000);
  g_autoptr (GError) error = NULL;

  open->timer = 0;
  if (rpc->transport != NULL && left_ms > 0)
    {
      open->timer = g_timeout_add_once (left_ms, on_timer, open);
      return;
    }

  error = rpc->transport != NULL ? describe_timeout (open) : g_error_copy (rpc->failure);
  tell_of_cancellation (open);
  settle (open->id, &(SbAnswer){ .error = error }, rpc);
}

void
sb_rpc_set_paused (SbRpc *rpc, gboolean is_paused)
{
  GHashTableIter iter;
  gpointer open;

  rpc->is_paused = is_paused;
  for (g_hash_table_iter_init (&iter, rpc->open); g_hash_table_iter_next (&iter, NULL, &open);)
    ((Open *) open)->renewed_us = g_get_monotonic_time ();
}

static void
add_meta (GString *params, SbRevision revision, gint64 progress_token)
{
  if (revision != SB_MCP_MODERN && progress_token == 0)
    return;

  sb_json_open (params, "_meta", '{');
  if (progress_token != 0)
    sb_json_add_int (params, "progressToken", progress_token);
  if (revision == SB_MCP_MODERN)
    {
      sb_json_add_string (params, SB_MCP_PREFIX "protocolVersion", sb_revision_name (revision));
      sb_json_add (params, SB_MCP_PREFIX "clientCapabilities",
                   sb_json_of ("{\"elicitation\":{\"form\":{}}}"));
      sb_mcp_add_own_info (params, SB_MCP_PREFIX "clientInfo");
    }

  sb_json_close (params, '}');
}

/* The envelope is put around the parameters where they are, since they may be large. */
static GString *
write_request (const SbRpc *rpc, const SbRequest *request, gint64 id)
{
  GString *text = request->params != NULL ? request->params : sb_json_new ('{');
  g_autoptr (GString) start = begin_message (request->method);

  add_meta (text, rpc->revision, request->wants_progress ? id : 0);
  sb_json_add_int (start, "id", id);
  g_string_prepend (text, g_string_append (start, ",\"params\":")->str);
  return g_string_append (text, "}}");
}

gint64
sb_rpc_request (SbRpc *rpc, const SbRequest *request, SbAnswerFunc func, gpointer user_data)
{
  gint64 id = ++rpc->last_id;
  Open *open = g_new (Open, 1);

  *open = (Open){ id, rpc,  request->method, request->timeout_ms, g_get_monotonic_time (),
                  0,  func, user_data };
  g_hash_table_insert (rpc->open, &open->id, open);
  transmit (rpc, &(SbOutgoing){ id, request->method, write_request (rpc, request, id),
                                request->headers });
  if (rpc->transport == NULL || request->timeout_ms > 0)
    open->timer =
        g_timeout_add_once (rpc->transport != NULL ? request->timeout_ms : 0, on_timer, open);
  return id;
}
