/* SPDX-License-Identifier: MIT */

#include "mcp/http-transport.h"

#include <string.h>

#include "base/json-writer.h"
#include "common/host.h"
#include "mcp/http-exchange.h"
#include "mcp/request.h"

#define MODERN_ID "modern"

/* Few clients end their sessions, so past this the one that was used longest ago goes. */
#define MAX_SESSIONS 100

typedef struct
{
  char *id;
  sunaba_call *call;
  SbClient *client;   /* NULL until the session is ready */
  GQueue waiting;     /* the exchanges that wait for that */
  SbExchange *stream; /* of a legacy GET, for what no request asked for */
} Session;

static GQueue sessions; /* the latest used first */

static Session *
find_session (const char *id)
{
  for (GList *link = sessions.head; link != NULL; link = link->next)
    if (g_strcmp0 (((Session *) link->data)->id, id) == 0)
      {
        g_queue_unlink (&sessions, link);
        g_queue_push_head_link (&sessions, link);
        return link->data;
      }

  return NULL;
}

static void
end_session (Session *session)
{
  g_queue_remove (&sessions, session);
  for (SbExchange *exchange; (exchange = g_queue_pop_head (&session->waiting)) != NULL;)
    {
      sb_http_refuse (sb_exchange_get_message (exchange), SOUP_STATUS_SERVICE_UNAVAILABLE,
                      "interrupted: The session has ended. Try again.");
      sb_exchange_release (exchange);
    }

  g_clear_pointer (&session->client, sb_client_close);
  g_clear_pointer (&session->stream, sb_exchange_release);
  if (session->call != NULL)
    sb_host_complete (session->call, sb_json_of ("{}"));
  g_free (session->id);
  g_free (session);
}

void
sb_http_end_sessions (void)
{
  while (sessions.length > 0)
    end_session (g_queue_peek_head (&sessions));
}

static void
announce (GString *message, gpointer user_data)
{
  Session *session = user_data;

  if (session->stream != NULL)
    sb_exchange_send (message, session->stream);
}

static void
cancel_requests (SbExchange *exchange, gpointer client)
{
  sb_client_cancel_from (client, exchange);
}

static GBytes *
get_body (SoupServerMessage *message)
{
  return soup_message_body_flatten (soup_server_message_get_request_body (message));
}

/* Takes the exchange's first hold. In the modern era, hanging up cancels. */
static void
receive (Session *session, SbExchange *exchange)
{
  g_autoptr (GBytes) body = get_body (sb_exchange_get_message (exchange));
  gsize length;
  const char *text = g_bytes_get_data (body, &length);

  if (session->client == NULL)
    {
      g_queue_push_tail (&session->waiting, exchange);
      return;
    }

  if (g_str_equal (session->id, MODERN_ID))
    sb_exchange_on_gone (exchange, cancel_requests, session->client);
  sb_client_receive (session->client, text, length, exchange);
  sb_exchange_release (exchange);
}

/* By id, since the session may have ended meanwhile. */
static void
on_described (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  static const SbTransport transport = { .send = sb_exchange_send,
                                         .request_started = sb_exchange_hold,
                                         .request_ended = sb_exchange_release,
                                         .announce = announce };
  g_autofree char *id = user_data;
  Session *session = error == NULL ? find_session (id) : NULL;

  if (session == NULL)
    return;

  session->client = sb_client_new (session->call, sb_json_get (sb_message_json (result), "methods"),
                                   SB_MCP_UNKNOWN, &transport, session);
  while (session->waiting.length > 0)
    receive (session, g_queue_pop_head (&session->waiting));
}

void
sb_http_on_session_call (sunaba_call *call, SbJson params)
{
  static const sunaba_listener listener = { .done = on_described };
  g_autofree char *id = sb_json_get_string (params, "id");
  Session *session = find_session (id);

  if (session == NULL || session->call != NULL)
    {
      sb_host_complete (call, sb_json_of ("{}"));
      return;
    }

  session->call = call;
  sb_host_call (call, "bus.describe", sb_json_of ("{}"), &listener, g_steal_pointer (&id));
}

static Session *
find_oldest_idle (gboolean may_listen)
{
  for (GList *link = sessions.tail; link != NULL; link = link->prev)
    {
      Session *session = link->data;

      if (!g_str_equal (session->id, MODERN_ID) && session->client != NULL &&
          sb_client_is_idle (session->client) && (may_listen || session->stream == NULL))
        return session;
    }

  return NULL;
}

/* A client that listens is still there, however long it has been quiet. */
static void
make_room (void)
{
  Session *session;

  while (sessions.length >= MAX_SESSIONS && ((session = find_oldest_idle (FALSE)) != NULL ||
                                             (session = find_oldest_idle (TRUE)) != NULL))
    end_session (session);
}

/* Takes @id. */
static Session *
start_session (char *id)
{
  g_autofree char *params = sb_json_object ("id", id, NULL);
  Session *session = g_new0 (Session, 1);

  make_room ();
  session->id = id;
  g_queue_push_head (&sessions, session);
  sb_host_tell ("mcp.session", sb_json_of (params));
  return session;
}

static const char *
get_header (SoupServerMessage *message, const char *name)
{
  return soup_message_headers_get_one (soup_server_message_get_request_headers (message), name);
}

/* A value that no header could hold comes as =?base64?…?=. */
static gboolean
header_matches (SoupServerMessage *message, const char *name, SbJson value)
{
  const char *text = get_header (message, name);
  g_autofree guchar *bytes = NULL;
  g_autofree char *decoded = NULL;
  gsize length;

  if (text == NULL ||
      !g_regex_match_simple ("^=\\?base64\\?[A-Za-z0-9+/]+=*\\?=\\z", text, G_REGEX_RAW, 0))
    return text != NULL && sb_json_equals (value, text);

  /* The decoder skips the question mark, and the last equals sign completes no group. */
  bytes = g_base64_decode (text + strlen ("=?base64?"), &length);
  decoded = g_strndup ((char *) bytes, length);
  return strlen (decoded) == length && sb_json_equals (value, decoded);
}

/* Returns the name of a header that differs from the body, or NULL. */
static const char *
find_mismatch (SoupServerMessage *message, SbJson method, SbJson params, SbJson version)
{
  static const char *const named_by[][2] = {
    { "tools/call", "name" },  { "prompts/get", "name" },    { "resources/read", "uri" },
    { "tasks/get", "taskId" }, { "tasks/update", "taskId" }, { "tasks/cancel", "taskId" },
  };
  SbJson name = SB_JSON_NONE;

  for (gsize i = 0; i < G_N_ELEMENTS (named_by); i++)
    if (sb_json_equals (method, named_by[i][0]))
      name = sb_json_get (params, named_by[i][1]);

  if (!header_matches (message, "MCP-Protocol-Version", version))
    return "MCP-Protocol-Version";
  if (!header_matches (message, "Mcp-Method", method))
    return "Mcp-Method";

  return name.text != NULL && !header_matches (message, "Mcp-Name", name) ? "Mcp-Name" : NULL;
}

static void
handle_modern (SoupServerMessage *message, SbJson body)
{
  SbJson id, method, params, meta;
  const char *header;
  Session *session;

  sb_json_unpack (body, "id", &id, "method", &method, "params", &params, NULL);
  meta = sb_json_get (params, "_meta");

  /* Ids are not unique among modern clients, so no notification can refer to one. */
  if (id.text == NULL && method.text != NULL)
    soup_server_message_set_status (message, SOUP_STATUS_ACCEPTED, NULL);
  else if (!sb_is_modern_meta (meta))
    sb_http_fail (message, SOUP_STATUS_BAD_REQUEST, id, SB_RPC_INVALID_PARAMS, SB_MCP_META_ADVICE);
  else if ((header = find_mismatch (message, method, params,
                                    sb_json_get (meta, SB_MCP_PREFIX "protocolVersion"))) != NULL)
    {
      g_autofree char *text = g_strdup_printf (
          "invalid_arguments: The header %s must be there, and match the body.", header);

      sb_http_fail (message, SOUP_STATUS_BAD_REQUEST, id, SB_RPC_HEADER_MISMATCH, text);
    }
  else
    {
      session = find_session (MODERN_ID);
      receive (session != NULL ? session : start_session (g_strdup (MODERN_ID)),
               sb_exchange_new (message, TRUE));
    }
}

static SbRevision
get_revision (SoupServerMessage *message)
{
  const char *name = get_header (message, "MCP-Protocol-Version");
  g_autoptr (GString) json = g_string_new (NULL);

  sb_json_add_string (json, NULL, name != NULL ? name : sb_revision_name (SB_MCP_2025_03_26));
  return sb_revision_from_json (sb_json_of_string (json));
}

/* Returns NULL if it has answered. */
static Session *
find_legacy_session (SoupServerMessage *message)
{
  const char *id = get_header (message, "Mcp-Session-Id");
  Session *session = g_strcmp0 (id, MODERN_ID) != 0 ? find_session (id) : NULL;

  if (id == NULL)
    sb_http_refuse (message, SOUP_STATUS_BAD_REQUEST,
                    "invalid_arguments: Send initialize first, and then its Mcp-Session-Id.");
  else if (get_revision (message) == SB_MCP_UNKNOWN)
    sb_http_refuse (message, SOUP_STATUS_BAD_REQUEST,
                    "invalid_arguments: That MCP-Protocol-Version is not supported.");
  else if (session == NULL)
    sb_http_refuse (message, SOUP_STATUS_NOT_FOUND,
                    "not_found: That session has ended. Send initialize again.");
  else
    return session;

  return NULL;
}

static void
handle_post (SoupServerMessage *message)
{
  const char *type = soup_message_headers_get_content_type (
      soup_server_message_get_request_headers (message), NULL);
  g_autoptr (GBytes) bytes = get_body (message);
  g_autoptr (GError) error = NULL;
  SbJson body, method, params;
  Session *session;

  if (type == NULL || g_ascii_strcasecmp (type, "application/json") != 0)
    {
      sb_http_refuse (message, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                      "invalid_arguments: Content-Type must be application/json.");
      return;
    }
  if (!sb_json_parse (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), G_MAXSIZE, &body,
                      &error))
    {
      g_autofree char *text =
          g_strdup_printf ("%s: The message is %s.", sb_error_code (error), error->message);

      sb_http_fail (message, SOUP_STATUS_BAD_REQUEST, SB_JSON_NONE, SB_RPC_PARSE_ERROR, text);
      return;
    }

  sb_json_unpack (body, "method", &method, "params", &params, NULL);
  if (get_revision (message) == SB_MCP_MODERN ||
      sb_json_get (sb_json_get (params, "_meta"), SB_MCP_PREFIX "protocolVersion").text != NULL)
    handle_modern (message, body);
  else if (sb_json_equals (method, "initialize"))
    {
      session = start_session (g_uuid_string_random ());
      soup_message_headers_replace (soup_server_message_get_response_headers (message),
                                    "Mcp-Session-Id", session->id);
      receive (session, sb_exchange_new (message, FALSE));
    }
  else if ((session = find_legacy_session (message)) != NULL)
    receive (session, sb_exchange_new (message, FALSE));
}

static void
forget_stream (SbExchange *exchange, gpointer user_data)
{
  Session *session = user_data;

  g_clear_pointer (&session->stream, sb_exchange_release);
}

static void
open_stream (Session *session, SoupServerMessage *message)
{
  forget_stream (NULL, session);
  session->stream = sb_exchange_new (message, FALSE);
  sb_exchange_on_gone (session->stream, forget_stream, session);
  sb_exchange_start_stream (session->stream);
}

void
sb_http_handle (SoupServerMessage *message)
{
  const char *method = soup_server_message_get_method (message);
  Session *session;

  if (method == SOUP_METHOD_POST)
    handle_post (message);
  else if ((method != SOUP_METHOD_GET && method != SOUP_METHOD_DELETE) ||
           get_header (message, "Mcp-Session-Id") == NULL)
    {
      soup_message_headers_replace (soup_server_message_get_response_headers (message), "Allow",
                                    "POST");
      sb_http_refuse (message, SOUP_STATUS_METHOD_NOT_ALLOWED,
                      "invalid_arguments: Use POST. GET and DELETE need an Mcp-Session-Id.");
    }
  else if ((session = find_legacy_session (message)) != NULL && method == SOUP_METHOD_GET)
    open_stream (session, message);
  else if (session != NULL)
    {
      end_session (session);
      soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
    }
}
