/* SPDX-License-Identifier: MIT */

#include "mcp/request.h"

#include <math.h>

#include "base/json-writer.h"
#include "common/host.h"

struct SbResponses
{
  GString *array;
  guint n_holders;
  gpointer channel;
};

SbResponses *
sb_responses_new (gpointer channel)
{
  SbResponses *responses = g_new (SbResponses, 1);

  *responses = (SbResponses){ sb_json_new ('['), 1, channel };
  return responses;
}

void
sb_responses_release (SbResponses *responses, SbClient *client)
{
  if (--responses->n_holders > 0)
    return;

  if (sb_json_count (sb_json_finish (responses->array)) > 0)
    client->transport->send (responses->array, responses->channel);
  g_string_free (responses->array, TRUE);
  g_free (responses);
}

SbRequest *
sb_request_new (SbClient *client, SbJson id, SbResponses *responses, gpointer channel)
{
  SbRequest *request = g_new0 (SbRequest, 1);

  request->client = client;
  request->id = id.text != NULL ? sb_json_dup (id) : g_strdup ("null");
  request->revision = client->legacy_revision;
  request->can_elicit = client->legacy_can_elicit;
  request->last_progress = -INFINITY;
  request->responses = responses;
  if (responses != NULL)
    responses->n_holders++;

  request->channel = channel;
  if (client->transport->request_started != NULL)
    client->transport->request_started (channel);

  request->link.data = request;
  g_queue_push_tail_link (&client->requests, &request->link);
  return request;
}

static void
detach (SbRequest *request)
{
  SbClient *client = g_steal_pointer (&request->client);

  if (client == NULL)
    return;

  g_queue_unlink (&client->requests, &request->link);
  if (request->responses != NULL)
    sb_responses_release (request->responses, client);
  client->transport->request_ended (request->channel);
}

static void
drop (SbRequest *request)
{
  detach (request);

  /* Then it is freed when its call ends. */
  if (request->call != NULL)
    return;

  if (request->partial != NULL)
    g_string_free (request->partial, TRUE);
  g_free (request->subject);
  g_free (request->progress_token);
  g_free (request->id);
  g_free (request);
}

void
sb_request_send (SbRequest *request, GString *message)
{
  if (request->quirks != NULL)
    sb_replace_lone_surrogates (message);
  request->client->transport->send (message, request->channel);
}

static void
send_response (SbRequest *request, const char *member, GString *value)
{
  g_autoptr (GString) message = sb_json_new ('{');

  sb_json_add_string (message, "jsonrpc", "2.0");
  sb_json_add (message, "id", sb_json_of (request->id));
  sb_json_add (message, member, sb_json_of_string (value));
  sb_json_close (message, '}');

  if (request->responses != NULL)
    sb_json_add (request->responses->array, NULL, sb_json_of_string (message));
  else
    sb_request_send (request, message);
}

void
sb_request_respond (SbRequest *request, GString *result, const char *result_type, SbJson meta)
{
  g_autoptr (GString) out = result;
  gboolean is_modern = request->revision == SB_MCP_MODERN;

  if (is_modern)
    sb_json_add_string (out, "resultType", result_type);

  if (is_modern || meta.text != NULL)
    {
      sb_json_open (out, "_meta", '{');
      sb_json_add_members (out, meta);
      if (is_modern)
        sb_mcp_add_own_info (out, SB_MCP_PREFIX "serverInfo");
      sb_json_close (out, '}');
    }

  sb_json_close (out, '}');
  send_response (request, "result", out);
  drop (request);
}

void
sb_request_respond_cacheable (SbRequest *request, GString *result)
{
  if (request->revision == SB_MCP_MODERN)
    {
      sb_json_add_int (result, "ttlMs", 0);
      sb_json_add_string (result, "cacheScope", "private");
    }

  sb_request_respond (request, result, "complete", SB_JSON_NONE);
}

static void
send_error (SbRequest *request, int code, const char *message, SbJson data)
{
  g_autoptr (GString) error = sb_json_new ('{');

  sb_json_add_int (error, "code", code);
  sb_json_add_string (error, "message", message);
  sb_json_add (error, "data", data);
  sb_json_close (error, '}');
  send_response (request, "error", error);
}

void
sb_request_fail (SbRequest *request, int code, const char *message, SbJson data)
{
  send_error (request, code, message, data);
  drop (request);
}

void
sb_client_notify (SbClient *client, SbRequest *request, const char *method, SbJson params)
{
  g_autoptr (GString) message = sb_json_new ('{');

  sb_json_add_string (message, "jsonrpc", "2.0");
  sb_json_add_string (message, "method", method);
  sb_json_add (message, "params", params);
  sb_json_close (message, '}');
  if (request != NULL)
    sb_request_send (request, message);
  else
    client->transport->announce (message, client->user_data);
}

gboolean
sb_is_modern_meta (SbJson meta)
{
  return sb_json_type (sb_json_get (meta, SB_MCP_PREFIX "protocolVersion")) == SB_JSON_STRING &&
         sb_json_type (sb_json_get (meta, SB_MCP_PREFIX "clientCapabilities")) == SB_JSON_OBJECT;
}

static void
pass_on_console (SbRequest *request, SbJson text)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "level", "info");
  sb_json_add (params, "data", text);
  sb_client_notify (request->client, request, "notifications/message", sb_json_finish (params));
}

static void
on_event (const char *name, const sunaba_message *event, void *user_data)
{
  SbRequest *request = user_data;
  g_autoptr (GString) params = NULL;
  double progress;

  if (request->client != NULL && request->on_question != NULL &&
      (g_str_equal (name, "question") || g_str_equal (name, "ask")))
    {
      request->on_question (request, sb_message_json (event));
      return;
    }

  /* The client has moved on. Given no answer, the daemon notifies the user. */
  if (g_str_equal (name, "ask"))
    sb_host_tell ("questions.answer", sb_message_json (event));

  if (request->client != NULL && request->client->wants_console &&
      request->revision != SB_MCP_MODERN && g_str_equal (name, "console"))
    pass_on_console (request, sb_message_json (event));

  if (request->client == NULL || request->progress_token == NULL || !g_str_equal (name, "progress"))
    return;

  /* The protocol demands that it rises. */
  progress = sb_json_to_double (sb_json_get (sb_message_json (event), "progress"), -INFINITY);
  if (progress <= request->last_progress)
    return;

  request->last_progress = progress;
  params = sb_json_new ('{');
  sb_json_add (params, "progressToken", sb_json_of (request->progress_token));
  sb_json_add_members (params, sb_message_json (event));
  sb_client_notify (request->client, request, "notifications/progress", sb_json_finish (params));
}

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  SbRequest *request = user_data;

  request->call = NULL;
  request->answer_fd = result != NULL ? result->fd : -1;
  if (request->client != NULL)
    request->on_answer (request, sb_message_json (result), error);
  else
    drop (request);
}

static const sunaba_listener listener = { on_event, on_done };

void
sb_request_call_as_plugin (SbRequest *request, const char *method, SbJson params,
                           SbRequestFunc on_answer)
{
  request->on_answer = on_answer;
  request->call = sb_host_call (NULL, method, params, &listener, request);
}

void
sb_request_call (SbRequest *request, const char *method, SbJson params, SbRequestFunc on_answer)
{
  request->on_answer = on_answer;
  request->call = sb_host_call (request->client->parent, method, params, &listener, request);
}

void
sb_request_cancel (SbRequest *request)
{
  if (request->call != NULL)
    sb_host->cancel (request->call);
  drop (request);
}

void
sb_request_interrupt (SbRequest *request)
{
  if (!request->is_subscription)
    send_error (request, SB_RPC_INTERNAL_ERROR,
                "interrupted: The daemon was stopped, or the session ended. Try again.",
                SB_JSON_NONE);
  drop (request);
}
