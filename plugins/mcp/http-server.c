/* SPDX-License-Identifier: MIT */

#include "mcp/http-server.h"

#include <fcntl.h>
#include <string.h>
#include <sys/random.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "common/host.h"
#include "common/http-listener.h"
#include "mcp/http-exchange.h"
#include "mcp/http-transport.h"

#define TOKEN_BYTES 32
#define MIN_TOKEN_CHARS 16
#define LOOPBACK "(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]+)?\\z"

static SoupServer *server;
static GSocketService *listener;
static guint open_port;
static char *token_path;
static char *token_digest;

static gboolean
make_token (const char *path, GError **error)
{
  guchar random[TOKEN_BYTES];
  g_autofree char *token = NULL;

  if (getrandom (random, sizeof random, 0) != sizeof random)
    return sb_fail_errno (error, "Cannot make a token");

  token = g_compute_checksum_for_data (G_CHECKSUM_SHA256, random, sizeof random);
  return g_file_set_contents_full (path, token, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

/* Digests are compared, so that the time of a comparison tells nothing of the token. */
static char *
digest (const char *token)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, token, -1);
}

static gboolean
read_token (GError **error)
{
  const char *configured = sb_host_config ("mcp.http-token-file");
  g_autofree char *text = NULL;
  g_autofree char *earlier = NULL;
  const char *token;

  g_free (token_path);
  token_path = configured != NULL
                   ? g_strdup (configured)
                   : g_build_filename (sb_host->state_folder (sb_context), "http-token", NULL);
  if ((!g_file_test (token_path, G_FILE_TEST_EXISTS) && !make_token (token_path, error)) ||
      !g_file_get_contents (token_path, &text, NULL, error))
    return FALSE;

  token = g_strstrip (text);
  if (!g_regex_match_simple ("^[!-~]{" G_STRINGIFY (MIN_TOKEN_CHARS) ",}\\z", token, G_REGEX_RAW,
                             0))
    return sb_fail (
        error, SB_ERROR_INVALID_CONFIG,
        "%s must hold one word of at least %d ASCII characters. Remove the file to get a new token",
        token_path, MIN_TOKEN_CHARS);

  earlier = g_steal_pointer (&token_digest);
  token_digest = digest (token);

  /* The streams and sandboxes that an old token opened must not outlast it. */
  if (g_strcmp0 (earlier, token_digest) != 0)
    sb_http_end_sessions ();

  return TRUE;
}

static gboolean
has_token (SoupMessageHeaders *headers)
{
  const char *value = soup_message_headers_get_one (headers, "Authorization");
  g_autofree char *given = value != NULL && g_ascii_strncasecmp (value, "Bearer ", 7) == 0
                               ? digest (value + 7 + strspn (value + 7, " "))
                               : NULL;

  return g_strcmp0 (given, token_digest) == 0;
}

/* A web page can send requests to a loopback port, also under a name of its own. */
static gboolean
is_local (SoupMessageHeaders *headers)
{
  const char *host = soup_message_headers_get_one (headers, "Host");
  const char *origin = soup_message_headers_get_one (headers, "Origin");
  GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;

  return host != NULL && g_regex_match_simple ("^" LOOPBACK, host, flags, 0) &&
         (origin == NULL || g_regex_match_simple ("^https?://" LOOPBACK, origin, flags, 0));
}

static void
refuse_oversized (SoupServerMessage *message)
{
  sb_http_refuse (message, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
                  "too_large: A message may be at most 64 MB. Send the data in smaller pieces.");
}

static void
on_chunk (SoupServerMessage *message, GBytes *chunk, gpointer user_data)
{
  if (soup_server_message_get_status (message) == 0 &&
      soup_server_message_get_request_body (message)->length > (goffset) SB_MAX_PAYLOAD_BYTES)
    refuse_oversized (message);
}

/* Before the body, so that a stranger's is not kept. */
static void
on_headers (SoupServer *source, SoupServerMessage *message, const char *path, GHashTable *query,
            gpointer user_data)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);

  soup_message_headers_replace (soup_server_message_get_response_headers (message), "Connection",
                                "close");
  if (!is_local (headers))
    sb_http_refuse (
        message, SOUP_STATUS_FORBIDDEN,
        "permission_denied: Host, and Origin if there is one, must be localhost or 127.0.0.1.");
  else if (!has_token (headers))
    {
      soup_message_headers_replace (soup_server_message_get_response_headers (message),
                                    "WWW-Authenticate", "Bearer");
      sb_http_refuse (message, SOUP_STATUS_UNAUTHORIZED,
                      "permission_denied: Send the header \"Authorization: Bearer TOKEN\". "
                      "The user gets it with: sunaba connect --http");
    }
  else if (!g_str_equal (path, "/mcp"))
    sb_http_refuse (message, SOUP_STATUS_NOT_FOUND, "not_found: MCP is served at /mcp.");
  else if (soup_message_headers_get_content_length (headers) > (goffset) SB_MAX_PAYLOAD_BYTES)
    refuse_oversized (message);
  else
    g_signal_connect (message, "got-chunk", G_CALLBACK (on_chunk), NULL);
}

static void
on_request (SoupServer *source, SoupServerMessage *message, const char *path, GHashTable *query,
            gpointer user_data)
{
  sb_http_handle (message);
}

static gboolean
disconnect (gpointer old_server)
{
  soup_server_disconnect (old_server);
  return G_SOURCE_REMOVE;
}

void
sb_http_stop (void)
{
  if (server == NULL)
    return;

  g_clear_pointer (&listener, sb_http_listener_free);
  soup_server_remove_handler (server, "/");
  sb_http_end_sessions ();
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, disconnect, g_steal_pointer (&server), g_object_unref);
}

static gboolean
listen_on (guint16 port, GError **error)
{
  server = soup_server_new ("server-header", "sunaba", NULL);
  open_port = port;
  soup_server_add_early_handler (server, NULL, on_headers, NULL, NULL);
  soup_server_add_handler (server, NULL, on_request, NULL, NULL);
  listener = sb_http_listener_new (server, &port, TRUE, error);
  return listener != NULL;
}

gboolean
sb_http_update (GError **error)
{
  const char *configured = sb_host_config ("mcp.http-port");
  guint port = configured != NULL ? g_ascii_strtoull (configured, NULL, 10) : 0;
  g_autoptr (GError) problem = NULL;

  if (port != open_port)
    sb_http_stop ();

  sb_host->hold (sb_context, port != 0);
  if (port == 0 || (read_token (&problem) && (server != NULL || listen_on (port, &problem))))
    return TRUE;

  sb_http_stop ();
  return sb_fail (error, SB_ERROR_INVALID_CONFIG, "Cannot serve HTTP on mcp.http-port %u: %s.",
                  port, problem->message);
}

char *
sb_http_get_url (void)
{
  return server != NULL ? g_strdup_printf ("http://127.0.0.1:%u/mcp", open_port) : NULL;
}

const char *
sb_http_get_token_path (void)
{
  return server != NULL ? token_path : NULL;
}
