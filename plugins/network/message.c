/* SPDX-License-Identifier: MIT */

#include "network/message.h"

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "build-config.h"

#define MAX_HEADER_BYTES SB_MIB

/* These belong to the connection. Host would also reach another site behind an
 * allowed one's address, and a wrong length would smuggle in a second request. */
static const char *const reserved_headers[] = {
  "connection", "content-length",    "expect",  "host", "keep-alive",
  "te",         "transfer-encoding", "upgrade", NULL,
};

static gboolean
is_token (const char *text)
{
  for (const char *p = text; *p != '\0'; p++)
    if (!g_ascii_isalnum (*p) && strchr ("!#$%&'*+-.^_`|~", *p) == NULL)
      return FALSE;

  return *text != '\0';
}

/* JavaScript holds a header's value as one character for each byte. */
static gboolean
add_header (SoupMessageHeaders *headers, SbJson pair, GError **error)
{
  g_auto (GStrv) parts = sb_json_to_strv (pair);
  g_autofree char *value = NULL;
  g_autofree char *name = NULL;

  if (g_strv_length (parts) == 2 && is_token (parts[0]) && strpbrk (parts[1], "\r\n") == NULL)
    value = g_convert (parts[1], -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
  if (value == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "A header has an invalid name or value.");

  name = g_ascii_strdown (parts[0], -1);
  if (!g_strv_contains (reserved_headers, name))
    soup_message_headers_append (headers, parts[0], value);
  return TRUE;
}

static void
add_default_header (SoupMessageHeaders *headers, const char *name, const char *value)
{
  if (soup_message_headers_get_one (headers, name) == NULL)
    soup_message_headers_append (headers, name, value);
}

SoupMessage *
sb_http_message_new (const SbTarget *target, SbJson params, GError **error)
{
  g_autofree char *method = sb_json_get_string (params, "method");
  SbJson pairs = sb_json_get (params, "headers");
  g_autoptr (SoupMessage) message = NULL;
  SoupMessageHeaders *headers;
  SbJson pair;

  /* CONNECT would make an allowed host a tunnel to any other. TRACE would have a
   * proxy echo the user's credentials. */
  if (!is_token (method) || g_ascii_strcasecmp (method, "CONNECT") == 0 ||
      g_ascii_strcasecmp (method, "TRACE") == 0 || pairs.length > MAX_HEADER_BYTES)
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "The request's method is not supported, or its headers are over 1 MB.");
      return NULL;
    }

  message = soup_message_new_from_uri (method, target->uri);
  headers = soup_message_get_request_headers (message);
  for (SbJsonIter iter = sb_json_iter (pairs); sb_json_next (&iter, NULL, &pair);)
    if (!add_header (headers, pair, error))
      return NULL;

  add_default_header (headers, "Accept", "*/*");
  add_default_header (headers, "User-Agent", "Sunaba/" SB_VERSION);
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  return g_steal_pointer (&message);
}

/* The stream beneath libsoup's wrappers, which takes the chunks apart. */
static GInputStream *
find_framing (GInputStream *body)
{
  while (G_IS_FILTER_INPUT_STREAM (body) &&
         !g_str_equal (G_OBJECT_TYPE_NAME (body), "SoupBodyInputStream"))
    body = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (body));

  return G_IS_FILTER_INPUT_STREAM (body) ? body : NULL;
}

/* libsoup takes a connection that closes between two chunks for the end of the
 * body. One more read, cancelled beforehand, tells them apart: after the last
 * chunk it gives 0 at once, and after a cut it goes to the socket and fails. */
gboolean
sb_http_body_check_end (GInputStream *body, GError **error)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  GInputStream *framing = find_framing (body);
  char byte;

  g_cancellable_cancel (cancelled);
  if (framing == NULL || g_input_stream_read (framing, &byte, 1, cancelled, NULL) == 0)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                       "Connection terminated unexpectedly");
  return FALSE;
}

static void
add_latin1 (GString *out, const char *key, const char *bytes)
{
  g_autofree char *text =
      g_convert (bytes != NULL ? bytes : "", -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);

  sb_json_add_string (out, key, text);
}

static void
describe_header (const char *name, const char *value, gpointer out)
{
  sb_json_open (out, NULL, '[');
  add_latin1 (out, NULL, name);
  add_latin1 (out, NULL, value);
  sb_json_close (out, ']');
}

GString *
sb_http_message_describe_response (SoupMessage *message)
{
  GString *out = sb_json_new ('{');

  sb_json_add_int (out, "status", soup_message_get_status (message));
  add_latin1 (out, "statusText", soup_message_get_reason_phrase (message));
  sb_json_open (out, "headers", '[');
  soup_message_headers_foreach (soup_message_get_response_headers (message), describe_header, out);
  sb_json_close (out, ']');
  sb_json_close (out, '}');
  return out;
}
