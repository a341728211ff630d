/* SPDX-License-Identifier: MIT */

/* One call of a server's tool. It takes several requests if a modern server asks for input. */

#include "mcp-client/call.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "mcp-client/form.h"
#include "mcp-client/headers.h"
#include "mcp-client/server.h"

#define MAX_ROUNDS 20

/* Before a round for which the server has asked nothing, and so only wants time. */
#define PAUSE_MS 250

typedef struct
{
  sunaba_call *call;
  char *server;
  SbJson tool;
  SbJson arguments;
  SbJson revision;
  gboolean was_turned_away;

  SbWaiter waiter;
  SbConnection *connection;
  char *headers;
  SbCaller caller; /* its request is 0 while none is open */

  /* While the server's requests for input are being answered. */
  guint n_rounds;
  char *interim; /* the result that holds them */
  SbJsonIter inputs;
  SbJson input_key;
  GString *responses;
  SbForm *form;
  guint timer;
} Call;

static void
close_request (Call *call)
{
  if (call->caller.request != 0)
    sb_elicitations_remove_caller (&call->connection->elicitations, &call->caller);
  call->caller.request = 0;
}

static void
release_connection (Call *call)
{
  if (call->connection == NULL)
    return;

  call->connection->n_calls--;
  call->connection->used_us = g_get_monotonic_time ();
  g_clear_pointer (&call->connection, sb_connection_unref);
  g_clear_pointer (&call->headers, g_free);
}

/* Either @result or @error is set. */
static void
finish (Call *call, SbJson result, const GError *error)
{
  if (error != NULL)
    sb_host_fail (call->call, error);
  else
    sb_host_complete (call->call, result);

  release_connection (call);
  if (call->responses != NULL)
    g_string_free (call->responses, TRUE);
  g_free (call->interim);
  g_free (call->server);
  g_free (call);
}

static void
fail (Call *call, const char *problem)
{
  g_autoptr (GError) error =
      g_error_new (SB_ERROR, SB_ERROR_TOOL_ERROR, "The server %s %s", call->server, problem);

  finish (call, SB_JSON_NONE, error);
}

static void on_answer (const SbAnswer *answer, gpointer user_data);

static void
send_request (gpointer user_data)
{
  Call *call = user_data;
  GString *params = g_string_append_c (g_string_sized_new (call->arguments.length + 512), '{');
  g_autoptr (GString) responses = g_steal_pointer (&call->responses);

  call->timer = 0;
  sb_json_add (params, "name", call->tool);
  sb_json_add (params, "arguments",
               call->arguments.text != NULL ? call->arguments : sb_json_of ("{}"));
  if (responses != NULL)
    sb_json_add (params, "inputResponses", sb_json_finish (responses));
  sb_json_add (params, "requestState", sb_json_get (sb_json_of (call->interim), "requestState"));

  call->caller.request = sb_rpc_request (
      call->connection->rpc,
      &(SbRequest){ "tools/call", params, sb_get_timeout_ms (), TRUE, sb_json_of (call->headers) },
      on_answer, call);
  sb_elicitations_add_caller (&call->connection->elicitations, &call->caller);
}

static void answer_next_input (Call *call);

static void
on_filled (SbJson result, gpointer user_data)
{
  Call *call = user_data;

  call->form = NULL;
  sb_json_add_member (call->responses, call->input_key, result);
  answer_next_input (call);
}

static void
answer_next_input (Call *call)
{
  SbJson input;

  if (!sb_json_next (&call->inputs, &call->input_key, &input))
    send_request (call);
  else if (sb_json_equals (sb_json_get (input, "method"), "elicitation/create") &&
           sb_form_is_supported (sb_json_get (input, "params")))
    call->form = sb_form_start (sb_rpc_get_definition (call->connection->rpc), call->caller.task_id,
                                sb_json_get (input, "params"), on_filled, call);
  else
    fail (
        call,
        "asked for something other than a form, such as sampling or roots. Sunaba does not offer that, so this tool cannot be used.");
}

static void
start_round (Call *call, SbJson result)
{
  SbJson inputs;

  g_free (call->interim);
  call->interim = sb_json_dup (result);
  inputs = sb_json_get (sb_json_of (call->interim), "inputRequests");
  if (++call->n_rounds > MAX_ROUNDS)
    fail (call, "keeps asking for more input, and gives no result.");
  else if (sb_json_type (inputs) != SB_JSON_OBJECT || sb_json_count (inputs) == 0)
    call->timer = g_timeout_add_once (PAUSE_MS, send_request, call);
  else
    {
      call->inputs = sb_json_iter (inputs);
      call->responses = sb_json_new ('{');
      answer_next_input (call);
    }
}

static void
deliver (Call *call, SbJson content, SbJson structured, gboolean is_error)
{
  g_autoptr (GString) out =
      g_string_append_c (g_string_sized_new (content.length + structured.length + 64), '{');
  g_autofree char *masked = NULL;

  sb_json_add (out, "content", content.text != NULL ? content : sb_json_of ("[]"));
  sb_json_add (out, "structuredContent", structured);
  if (is_error)
    sb_json_add_boolean (out, "isError", TRUE);

  masked = sb_mask_json (sb_rpc_get_definition (call->connection->rpc)->mask, sb_json_finish (out));
  finish (call, masked != NULL ? sb_json_of (masked) : sb_json_of_string (out), NULL);
}

static void
read_result (Call *call, SbJson result)
{
  SbJson type, content, structured, is_error;

  sb_json_unpack (result, "resultType", &type, "content", &content, "structuredContent",
                  &structured, "isError", &is_error, NULL);
  if (sb_json_equals (type, "input_required"))
    start_round (call, result);
  else if ((type.text != NULL && !sb_json_equals (type, "complete")) ||
           (content.text != NULL && sb_json_type (content) != SB_JSON_ARRAY))
    fail (call, "answered with something that is not a tool's result.");
  else
    deliver (call, content, structured, sb_json_is_true (is_error));
}

static void begin (Call *call);

/* The server refused the request before any tool ran, so it is safe to make once more: in a new
 * session, or with the headers that the tool now needs. */
static gboolean
tries_again (Call *call, const SbAnswer *answer)
{
  gboolean has_wrong_headers =
      answer->status == 400 && sb_answer_get_code (answer) == SB_RPC_HEADER_MISMATCH;

  if (call->was_turned_away || call->n_rounds > 0 || (!answer->lacks_session && !has_wrong_headers))
    return FALSE;

  call->was_turned_away = TRUE;
  if (has_wrong_headers)
    sb_server_outdate (sb_server_get (call->server));
  else
    sb_server_retire (sb_server_get (call->server), call->connection);
  release_connection (call);
  begin (call);
  return TRUE;
}

/* A modern server sends some refusals with an HTTP status. */
static void
fail_by_answer (Call *call, const SbAnswer *answer)
{
  g_autoptr (GError) error = g_error_copy (answer->error);

  if (sb_answer_get_code (answer) == SB_RPC_INVALID_PARAMS)
    error->code = SB_ERROR_INVALID_ARGUMENTS;
  if (g_error_matches (error, SB_ERROR, SB_ERROR_TIMEOUT))
    sb_connection_close_if_hung (call->connection);
  finish (call, SB_JSON_NONE, error);
}

static void
on_answer (const SbAnswer *answer, gpointer user_data)
{
  Call *call = user_data;

  close_request (call);
  if (answer->error == NULL)
    read_result (call, answer->result);
  else if (!tries_again (call, answer))
    fail_by_answer (call, answer);
}

/* The core has judged the call by a list of tools, and that must still be the server's. */
static gboolean
is_stale (const Call *call, const SbServer *server)
{
  return call->revision.length != strlen (server->revision) ||
         memcmp (call->revision.text, server->revision, call->revision.length) != 0;
}

static char *
write_headers (const Call *call, const SbServer *server)
{
  g_autofree char *tool = sb_json_to_string (call->tool);

  return sb_headers_write (call->tool,
                           sb_json_of (g_hash_table_lookup (server->listing->schemas, tool)),
                           call->arguments);
}

static void
on_ready (SbServer *server, const GError *error, gpointer user_data)
{
  Call *call = user_data;

  if (error != NULL || is_stale (call, server))
    {
      finish (call, sb_json_of ("{\"isStale\":true}"), error);
      return;
    }

  call->connection = sb_connection_ref (server->connection);
  call->connection->n_calls++;
  if (sb_uses_headers (call->connection->rpc))
    call->headers = write_headers (call, server);
  send_request (call);
}

static void
begin (Call *call)
{
  SbServer *server = sb_server_get (call->server);

  if (sb_server_is_ready (server))
    on_ready (server, NULL, call);
  else
    sb_server_prepare (server, &call->waiter);
}

static void
on_cancelled (void *user_data)
{
  Call *call = user_data;
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED,
                                          "The call to the server %s was cancelled.", call->server);

  sb_waiter_leave (&call->waiter);
  sb_clear_source (&call->timer);
  g_clear_pointer (&call->form, sb_form_cancel);
  if (call->caller.request != 0)
    sb_rpc_cancel (call->connection->rpc, call->caller.request);
  close_request (call);
  finish (call, SB_JSON_NONE, error);
}

void
sb_call_tool (sunaba_call *bus_call, SbJson params)
{
  Call *call = g_new0 (Call, 1);
  SbJson server;

  sb_json_unpack (params, "server", &server, "tool", &call->tool, "arguments", &call->arguments,
                  "revision", &call->revision, "taskId", &call->caller.task_id, NULL);
  call->call = bus_call;
  call->server = sb_json_to_string (server);
  call->waiter = (SbWaiter){ on_ready, call };
  sb_host->on_cancel (bus_call, on_cancelled, call);
  begin (call);
}
