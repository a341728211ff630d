/* SPDX-License-Identifier: MIT */

#include "network/message.h"

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "build-config.h"

#define MAX_HEADER_BYTES SB_MIB

/* Over a larger head, a server may end the connection, and the other requests with it. */
#define MAX_HTTP2_HEAD_BYTES (32 * SB_KIB)

/* These belong to the connection. Host would also reach another site behind an
 * allowed one's address, and a wrong length would smuggle in a second request. */
static const char *const reserved_headers[] = {
  "connection", "content-length",    "expect",  "host", "keep-alive",
  "te",         "transfer-encoding", "upgrade", NULL,
};

static gboolean
is_reserved (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  return g_strv_contains (reserved_headers, lower);
}

static gboolean
is_token (const char *text)
{
  return *text != '\0' && text[strspn (text, SB_HTTP_TOKEN_CHARS)] == '\0';
}

/* JavaScript holds a header's value as one character for each byte. */
static gboolean
add_header (SbHttpMessage *message, SbJson pair, GError **error)
{
  g_auto (GStrv) parts = sb_json_to_strv (pair);
  g_autofree char *value = NULL;

  if (g_strv_length (parts) == 2 && is_token (parts[0]) && strpbrk (parts[1], "\r\n") == NULL)
    value = g_convert (parts[1], -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
  if (value == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "A header has an invalid name or value.");

  /* The header is not sent, but what it asks for exists only in HTTP/1.1. */
  message->needs_http1 |= g_ascii_strcasecmp (parts[0], "upgrade") == 0;
  if (!is_reserved (parts[0]))
    soup_message_headers_append (message->headers, parts[0], value);
  return TRUE;
}

static void
add_default_header (SoupMessageHeaders *headers, const char *name, const char *value)
{
  if (soup_message_headers_get_one (headers, name) == NULL)
    soup_message_headers_append (headers, name, value);
}

static void
add_framing (SoupMessageHeaders *headers, const char *method, SbJson body_length)
{
  static const char *const expect_body[] = { "POST", "PUT", "PATCH", NULL };
  gint64 length = sb_json_to_int (body_length, 0);

  if (length < 0)
    soup_message_headers_set_encoding (headers, SOUP_ENCODING_CHUNKED);
  else if (body_length.text != NULL || g_strv_contains (expect_body, method))
    soup_message_headers_set_content_length (headers, length);
}

/* A range of compressed bytes could not be decoded. */
static const char *
choose_codings (SoupMessageHeaders *headers, const SbTarget *target)
{
  if (soup_message_headers_get_one (headers, "Range") != NULL)
    return "identity";

  return sb_target_is_secure (target) ? "br, gzip, deflate" : "gzip, deflate";
}

SbHttpMessage *
sb_http_message_new (SbJson params, const SbTarget *target, GError **error)
{
  g_autoptr (SbHttpMessage) message = g_new (SbHttpMessage, 1);
  SbJson pairs = sb_json_get (params, "headers");
  g_autofree char *path = sb_http_format_path (target);
  SbJson pair;

  *message = (SbHttpMessage){ sb_json_get_string (params, "method"),
                              soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST),
                              sb_json_get (params, "bodyLength"),
                              sb_json_is_true (sb_json_get (params, "repeatsBody")),
                              sb_json_is_true (sb_json_get (params, "needsHttp1")) ||
                                  pairs.length + strlen (path) > MAX_HTTP2_HEAD_BYTES };

  /* CONNECT would make an allowed host a tunnel to any other. TRACE would have a
   * proxy echo the user's credentials. */
  if (!is_token (message->method) || g_ascii_strcasecmp (message->method, "CONNECT") == 0 ||
      g_ascii_strcasecmp (message->method, "TRACE") == 0 || pairs.length > MAX_HEADER_BYTES)
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "The request's method is not supported, or its headers are over 1 MB.");
      return NULL;
    }

  for (SbJsonIter iter = sb_json_iter (pairs); sb_json_next (&iter, NULL, &pair);)
    if (!add_header (message, pair, error))
      return NULL;

  if (sb_json_is_true (sb_json_get (params, "decompresses")))
    add_default_header (message->headers, "Accept-Encoding",
                        choose_codings (message->headers, target));
  add_default_header (message->headers, "Accept", "*/*");
  add_default_header (message->headers, "User-Agent", "Sunaba/" SB_VERSION);
  add_default_header (message->headers, "Connection", "keep-alive");
  add_framing (message->headers, message->method, message->body_length);
  return g_steal_pointer (&message);
}

void
sb_http_message_free (SbHttpMessage *message)
{
  soup_message_headers_unref (message->headers);
  g_free (message->method);
  g_free (message);
}

void
sb_http_message_remove_headers (SbHttpMessage *message, const char *const *names)
{
  for (; *names != NULL; names++)
    if (!is_reserved (*names))
      soup_message_headers_remove (message->headers, *names);
}

void
sb_http_message_become_get (SbHttpMessage *message)
{
  static const char *const of_body[] = {
    "Content-Encoding", "Content-Language", "Content-Length",
    "Content-Location", "Content-Type",     "Transfer-Encoding"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (of_body); i++)
    soup_message_headers_remove (message->headers, of_body[i]);
  g_free (message->method);
  message->method = g_strdup ("GET");
  message->body_length = SB_JSON_NONE;
}

gboolean
sb_http_message_is_repeatable (const SbHttpMessage *message)
{
  static const char *const methods[] = { "GET", "HEAD", "OPTIONS", "PUT", "DELETE", NULL };

  return message->body_length.text == NULL && g_strv_contains (methods, message->method);
}

gboolean
sb_http_message_can_resend (const SbHttpMessage *message)
{
  return message->body_length.text == NULL ||
         (message->repeats_body && sb_json_to_int (message->body_length, -1) >= 0);
}

char *
sb_http_format_authority (const SbTarget *target)
{
  return target->port == (sb_target_is_secure (target) ? 443 : 80)
             ? g_strdup (target->host)
             : g_strdup_printf ("%s:%u", target->host, target->port);
}

char *
sb_http_format_path (const SbTarget *target)
{
  const char *query = g_uri_get_query (target->uri);

  return g_strconcat (g_uri_get_path (target->uri), query != NULL ? "?" : NULL, query, NULL);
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
sb_http_describe_head (const SbHead *head, const char *unfollowed)
{
  GString *out = sb_json_new ('{');

  sb_json_add_int (out, "status", head->status);
  add_latin1 (out, "statusText", head->reason);
  sb_json_open (out, "headers", '[');
  soup_message_headers_foreach (head->headers, describe_header, out);
  sb_json_close (out, ']');
  if (unfollowed != NULL)
    sb_json_add_string (out, "unfollowed", unfollowed);
  sb_json_close (out, '}');
  return out;
}
