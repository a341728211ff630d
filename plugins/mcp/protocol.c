/* SPDX-License-Identifier: MIT */

#include "mcp/protocol.h"

#include <math.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "common/recover-id.h"
#include "mcp/elicitation.h"
#include "mcp/prompts.h"
#include "mcp/resources.h"
#include "mcp/tasks.h"
#include "mcp/tools.h"

#define INSTRUCTIONS                                                                               \
  "Sunaba runs JavaScript tools that you write, each in a sandbox on the user's machine. Read "    \
  "get_tool_script_syntax first. Use eval_tool_script for a one-off job, and install_tool and "    \
  "call_tool for a tool to keep. list_more_tools shows those that are installed."

#define MAX_BATCH_MESSAGES 100

#define CAPABILITIES                                                                               \
  "\"tools\":{\"listChanged\":true},\"resources\":{},\"prompts\":{},\"completions\":{}"

static GList *clients;

SbClient *
sb_client_new (sunaba_call *parent, SbJson methods, SbRevision revision,
               const SbTransport *transport, gpointer user_data)
{
  SbClient *client = g_new0 (SbClient, 1);

  client->parent = parent;
  client->methods = sb_json_dup (methods);
  client->legacy_revision =
      revision != SB_MCP_UNKNOWN ? MIN (revision, SB_MCP_LAST_LEGACY) : SB_MCP_LAST_LEGACY;
  client->questions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  client->is_legacy = revision != SB_MCP_UNKNOWN;
  clients = g_list_prepend (clients, client);
  client->transport = transport;
  client->user_data = user_data;
  return client;
}

void
sb_client_close (SbClient *client)
{
  clients = g_list_remove (clients, client);
  while (client->requests.length > 0)
    sb_request_interrupt (g_queue_peek_head (&client->requests));

  sb_elicitation_close (client);
  g_free (client->legacy_name);
  g_free (client->methods);
  g_free (client);
}

gboolean
sb_client_is_idle (SbClient *client)
{
  for (GList *link = client->requests.head; link != NULL; link = link->next)
    if (!((SbRequest *) link->data)->is_subscription)
      return FALSE;

  return TRUE;
}

static void
handle_initialize (SbRequest *request, SbJson params)
{
  SbClient *client = request->client;
  SbRevision wanted = sb_revision_from_json (sb_json_get (params, "protocolVersion"));
  GString *result = sb_json_new ('{');

  client->legacy_revision =
      wanted != SB_MCP_UNKNOWN ? MIN (wanted, SB_MCP_LAST_LEGACY) : SB_MCP_LAST_LEGACY;
  client->legacy_can_elicit = client->legacy_revision >= SB_MCP_2025_06_18 &&
                              sb_can_elicit (sb_json_get (params, "capabilities"));
  client->is_legacy = TRUE;
  g_free (client->legacy_name);
  client->legacy_name = sb_json_get_string (sb_json_get (params, "clientInfo"), "name");

  sb_json_add_string (result, "protocolVersion", sb_revision_name (client->legacy_revision));
  sb_json_add (result, "capabilities", sb_json_of ("{" CAPABILITIES ",\"logging\":{}}"));
  sb_mcp_add_own_info (result, "serverInfo");
  sb_json_add_string (result, "instructions", INSTRUCTIONS);
  sb_request_respond (request, result, "complete", SB_JSON_NONE);
}

static void
handle_ping (SbRequest *request, SbJson params)
{
  sb_request_respond (request, sb_json_new ('{'), "complete", SB_JSON_NONE);
}

/* A tool's console is at the level info. */
static void
handle_set_level (SbRequest *request, SbJson params)
{
  SbJson level = sb_json_get (params, "level");

  request->client->wants_console =
      sb_json_equals (level, "debug") || sb_json_equals (level, "info");
  handle_ping (request, params);
}

static void
add_modern_versions (GString *out, const char *key)
{
  sb_json_add_strv (out, key, (const char *const[]){ sb_revision_name (SB_MCP_MODERN), NULL });
}

static void
handle_discover (SbRequest *request, SbJson params)
{
  GString *result = sb_json_new ('{');

  add_modern_versions (result, "supportedVersions");
  sb_json_add (
      result, "capabilities",
      sb_json_of ("{" CAPABILITIES ",\"extensions\":{\"" SB_MCP_TASKS_EXTENSION "\":{}}}"));
  sb_json_add_string (result, "instructions", INSTRUCTIONS);
  sb_request_respond_cacheable (request, result);
}

/* Takes @params, an object that is still open. */
static void
notify_subscription (SbRequest *request, const char *method, GString *params)
{
  g_autoptr (GString) out = params;

  sb_json_open (out, "_meta", '{');
  sb_json_add (out, SB_MCP_PREFIX "subscriptionId", sb_json_of (request->id));
  sb_json_close (out, '}');
  sb_client_notify (request->client, request, method, sb_json_finish (out));
}

/* It has no response, and lasts until it is cancelled. */
static void
handle_listen (SbRequest *request, SbJson params)
{
  GString *ack = sb_json_new ('{');

  request->is_subscription = TRUE;
  request->hears_of_tools =
      sb_json_is_true (sb_json_get (sb_json_get (params, "notifications"), "toolsListChanged"));
  sb_json_add (ack, "notifications",
               sb_json_of (request->hears_of_tools ? "{\"toolsListChanged\":true}" : "{}"));
  notify_subscription (request, "notifications/subscriptions/acknowledged", ack);
}

void
sb_clients_announce_tools (void)
{
  const char *method = "notifications/tools/list_changed";

  for (GList *each = clients; each != NULL; each = each->next)
    {
      SbClient *client = each->data;

      if (client->is_legacy)
        sb_client_notify (client, NULL, method, SB_JSON_NONE);
      for (GList *link = client->requests.head; link != NULL; link = link->next)
        if (((SbRequest *) link->data)->hears_of_tools)
          notify_subscription (link->data, method, sb_json_new ('{'));
    }
}

static const struct
{
  const char *name;
  gboolean legacy;
  gboolean modern;
  void (*handle) (SbRequest *request, SbJson params);
} methods[] = {
  { "tools/call", TRUE, TRUE, sb_handle_tools_call },
  { "tools/list", TRUE, TRUE, sb_handle_tools_list },
  { "resources/list", TRUE, TRUE, sb_handle_resources_list },
  { "resources/templates/list", TRUE, TRUE, sb_handle_resource_templates_list },
  { "resources/read", TRUE, TRUE, sb_handle_resources_read },
  { "completion/complete", TRUE, TRUE, sb_handle_complete },
  { "prompts/list", TRUE, TRUE, sb_handle_prompts_list },
  { "prompts/get", TRUE, TRUE, sb_handle_prompts_get },
  { "logging/setLevel", TRUE, FALSE, handle_set_level },
  { "initialize", TRUE, FALSE, handle_initialize },
  { "ping", TRUE, FALSE, handle_ping },
  { "server/discover", FALSE, TRUE, handle_discover },
  { "subscriptions/listen", FALSE, TRUE, handle_listen },
  { "tasks/get", FALSE, TRUE, sb_handle_tasks_get },
  { "tasks/update", FALSE, TRUE, sb_handle_tasks_update },
  { "tasks/cancel", FALSE, TRUE, sb_handle_tasks_cancel },
};

static gboolean
is_id (SbJson id)
{
  double number = sb_json_to_double (id, NAN);

  return sb_json_type (id) == SB_JSON_STRING || number == floor (number);
}

static void
refuse_version (SbRequest *request, SbJson version)
{
  g_autoptr (GString) data = sb_json_new ('{');

  add_modern_versions (data, "supported");
  sb_json_add (data, "requested", version);
  sb_request_fail (request, SB_RPC_UNSUPPORTED_VERSION, "Unsupported protocol version",
                   sb_json_finish (data));
}

/* Returns FALSE if it has ended the request. */
static gboolean
read_meta (SbRequest *request, SbJson meta)
{
  g_autofree char *name = NULL;
  SbJson version, capabilities, info, token;

  sb_json_unpack (meta, SB_MCP_PREFIX "protocolVersion", &version,
                  SB_MCP_PREFIX "clientCapabilities", &capabilities, SB_MCP_PREFIX "clientInfo",
                  &info, "progressToken", &token, NULL);
  name = sb_json_get_string (info, "name");
  request->quirks = sb_quirks_find (name != NULL ? name : request->client->legacy_name, meta);
  request->progress_token = is_id (token) ? sb_json_dup (token) : NULL;
  if (version.text == NULL)
    return TRUE;

  request->revision = SB_MCP_MODERN;
  request->can_elicit = sb_can_elicit (capabilities);
  request->accepts_tasks =
      sb_json_get (sb_json_get (capabilities, "extensions"), SB_MCP_TASKS_EXTENSION).text != NULL;

  if (sb_json_type (version) == SB_JSON_STRING && sb_revision_from_json (version) != SB_MCP_MODERN)
    refuse_version (request, version);
  else if (!sb_is_modern_meta (meta))
    sb_request_fail (request, SB_RPC_INVALID_PARAMS, SB_MCP_META_ADVICE, SB_JSON_NONE);
  else
    return TRUE;

  return FALSE;
}

static void
dispatch (SbRequest *request, SbJson method, SbJson params)
{
  if (params.text != NULL && sb_json_type (params) != SB_JSON_OBJECT)
    {
      sb_request_fail (request, SB_RPC_INVALID_PARAMS,
                       "invalid_arguments: params must be an object.", SB_JSON_NONE);
      return;
    }

  if (!read_meta (request, sb_json_get (params, "_meta")))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (sb_json_equals (method, methods[i].name) &&
        (request->revision == SB_MCP_MODERN ? methods[i].modern : methods[i].legacy))
      {
        methods[i].handle (request, params);
        return;
      }

  sb_request_fail (request, SB_RPC_METHOD_NOT_FOUND, "Method not found", SB_JSON_NONE);
}

static void
cancel_request (SbClient *client, SbJson id)
{
  g_autofree char *text = sb_json_dup (id);

  for (GList *link = client->requests.head; link != NULL; link = link->next)
    if (g_strcmp0 (((SbRequest *) link->data)->id, text) == 0)
      {
        sb_request_cancel (link->data);
        return;
      }
}

void
sb_client_cancel_from (SbClient *client, gpointer channel)
{
  for (GList *link = client->requests.head, *next; link != NULL; link = next)
    {
      next = link->next;
      if (((SbRequest *) link->data)->channel == channel)
        sb_request_cancel (link->data);
    }
}

static void
handle_message (SbClient *client, SbJson message, SbResponses *responses, gpointer channel)
{
  SbJson version, id, method, params, result, error;
  gboolean has_valid_id;

  sb_json_unpack (message, "jsonrpc", &version, "id", &id, "method", &method, "params", &params,
                  "result", &result, "error", &error, NULL);
  has_valid_id = is_id (id);

  if (method.text == NULL && (result.text != NULL || error.text != NULL))
    {
      sb_elicitation_receive (client, id, result);
      return;
    }

  if (!sb_json_equals (version, "2.0") || sb_json_type (method) != SB_JSON_STRING ||
      (id.text != NULL && !has_valid_id))
    sb_request_fail (sb_request_new (client, has_valid_id ? id : SB_JSON_NONE, responses, channel),
                     SB_RPC_INVALID_REQUEST,
                     "invalid_arguments: The message is not a JSON-RPC 2.0 request.", SB_JSON_NONE);
  else if (has_valid_id)
    dispatch (sb_request_new (client, id, responses, channel), method, params);
  else if (sb_json_equals (method, "notifications/cancelled"))
    cancel_request (client, sb_json_get (params, "requestId"));
}

static void
handle_batch (SbClient *client, SbJson batch, gpointer channel)
{
  SbResponses *responses = sb_responses_new (channel);
  SbJson message;

  for (SbJsonIter iter = sb_json_iter (batch); sb_json_next (&iter, NULL, &message);)
    handle_message (client, message, responses, channel);

  sb_responses_release (responses, client);
}

/* An error without an id leaves a client waiting until its timeout. */
static void
refuse_unreadable (SbClient *client, const char *text, gsize length, int code, const char *message,
                   gpointer channel)
{
  g_autofree char *id = sb_recover_id (text, length);

  sb_request_fail (sb_request_new (client, sb_json_of (id), NULL, channel), code, message,
                   SB_JSON_NONE);
}

void
sb_client_refuse_oversized (SbClient *client, const char *edges, gsize length, gpointer channel)
{
  refuse_unreadable (client, edges, length, SB_RPC_INVALID_REQUEST,
                     "too_large: A message may be at most 64 MB. Send the data in smaller pieces.",
                     channel);
}

void
sb_client_receive (SbClient *client, const char *text, gsize length, gpointer channel)
{
  g_autoptr (GError) error = NULL;
  SbJson message;

  /* Depth is limited later, where the refusal can be a tool's error. */
  if (!sb_json_parse (text, length, G_MAXSIZE, &message, &error))
    {
      g_autofree char *reason =
          g_strdup_printf ("%s: The message is %s.", sb_error_code (error), error->message);

      refuse_unreadable (client, text, length, SB_RPC_PARSE_ERROR, reason, channel);
    }
  else if (sb_json_type (message) == SB_JSON_ARRAY &&
           client->legacy_revision == SB_MCP_2025_03_26 &&
           sb_json_count (message) - 1 < MAX_BATCH_MESSAGES)
    handle_batch (client, message, channel);
  else
    handle_message (client, message, NULL, channel);
}
