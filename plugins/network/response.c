/* SPDX-License-Identifier: MIT */

#include "network/response.h"

#include <string.h>

typedef enum
{
  AT_STATUS_LINE,
  AT_HEADER,
  AT_COUNTED_BODY,
  AT_OPEN_BODY, /* which ends when the connection does */
  AT_CHUNK_SIZE,
  AT_CHUNK,
  AT_CHUNK_END,
  AT_TRAILER,
  AT_END,
} Place;

struct SbResponse
{
  Place place;
  gboolean answers_head;
  gboolean keeps_alive;
  GString *line;
  GString *head_text;
  SbHead head;
  guint64 bytes_left; /* of the counted body, or of the chunk */
};

SbResponse *
sb_response_new (const char *method)
{
  SbResponse *response = g_new0 (SbResponse, 1);

  response->answers_head = g_str_equal (method, "HEAD");
  response->line = g_string_new (NULL);
  response->head_text = g_string_new (NULL);
  response->head.headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE);
  return response;
}

void
sb_response_free (SbResponse *response)
{
  g_string_free (response->line, TRUE);
  g_string_free (response->head_text, TRUE);
  soup_message_headers_unref (response->head.headers);
  g_free (response->head.reason);
  g_free (response);
}

static gboolean
fail_malformed (GError **error, const char *what)
{
  g_set_error (error, SOUP_SESSION_ERROR, SOUP_SESSION_ERROR_PARSING, "The response has %s", what);
  return FALSE;
}

/* A length may be repeated, if it is the same each time. */
static gboolean
read_content_length (const char *list, guint64 *length, GError **error)
{
  g_auto (GStrv) values = g_strsplit (list, ",", -1);

  for (char **value = values; *value != NULL; value++)
    if (!g_str_equal (g_strstrip (*value), values[0]))
      return fail_malformed (error, "conflicting values of Content-Length");

  return (values[0] != NULL &&
          g_ascii_string_to_unsigned (values[0], 10, 0, G_MAXINT64, length, NULL)) ||
         fail_malformed (error, "a Content-Length that is no number");
}

static gboolean
start_body (SbResponse *response, GError **error)
{
  SoupMessageHeaders *headers = response->head.headers;
  const char *length = soup_message_headers_get_list (headers, "Content-Length");
  const char *coding = soup_message_headers_get_list (headers, "Transfer-Encoding");

  if (response->answers_head || response->head.status == SOUP_STATUS_NO_CONTENT ||
      response->head.status == SOUP_STATUS_NOT_MODIFIED)
    response->place = AT_END;
  else if (coding != NULL && g_ascii_strcasecmp (coding, "identity") != 0)
    {
      if (length != NULL)
        return fail_malformed (error, "both Content-Length and Transfer-Encoding");
      if (g_ascii_strcasecmp (coding, "chunked") != 0)
        return fail_malformed (error, "a Transfer-Encoding other than chunked");
      response->place = AT_CHUNK_SIZE;
    }
  else if (length != NULL)
    {
      if (!read_content_length (length, &response->bytes_left, error))
        return FALSE;
      response->place = response->bytes_left > 0 ? AT_COUNTED_BODY : AT_END;
    }
  else
    {
      response->keeps_alive = FALSE;
      response->place = AT_OPEN_BODY;
    }

  return TRUE;
}

static gboolean
end_head (SbResponse *response, GError **error)
{
  SbHead *head = &response->head;
  SoupHTTPVersion version;

  soup_message_headers_clear (head->headers);
  g_clear_pointer (&head->reason, g_free);
  if (!soup_headers_parse_response (response->head_text->str, (int) response->head_text->len,
                                    head->headers, &version, &head->status, &head->reason))
    return fail_malformed (error, "a head that is not valid HTTP");
  if (head->status == SOUP_STATUS_SWITCHING_PROTOCOLS)
    return fail_malformed (error, "switched to a protocol that was not asked for");

  g_string_truncate (response->head_text, 0);
  response->place = AT_STATUS_LINE;
  response->keeps_alive =
      !soup_message_headers_header_contains (head->headers, "Connection", "close") &&
      (version != SOUP_HTTP_1_0 ||
       soup_message_headers_header_contains (head->headers, "Connection", "keep-alive"));
  return SOUP_STATUS_IS_INFORMATIONAL (head->status) || start_body (response, error);
}

/* A line that starts with a space continues the one before it. */
static gboolean
is_field (const char *line)
{
  gsize name_length = strspn (line, SB_HTTP_TOKEN_CHARS);

  return name_length > 0 ? line[name_length] == ':' : *line == ' ' || *line == '\t';
}

/* libsoup would skip a malformed header, which may be the one that gives the length. */
static gboolean
read_head_line (SbResponse *response, const char *line, GError **error)
{
  if (*line == '\0')
    return response->place == AT_STATUS_LINE || end_head (response, error);
  if (response->place == AT_STATUS_LINE && !soup_headers_parse_status_line (line, NULL, NULL, NULL))
    return fail_malformed (error, "no HTTP status line");
  if (response->place == AT_HEADER && !is_field (line))
    return fail_malformed (error, "a malformed header");

  g_string_append_printf (response->head_text, "%s\r\n", line);
  response->place = AT_HEADER;
  return TRUE;
}

/* Some servers pad the size with spaces. What follows a semicolon means nothing to us. */
static gboolean
read_chunk_size (SbResponse *response, char *line)
{
  line[strcspn (line, ";")] = '\0';
  if (!g_ascii_isxdigit (*line) || strpbrk (line, "xX") != NULL ||
      !g_ascii_string_to_unsigned (g_strchomp (line), 16, 0, G_MAXINT64, &response->bytes_left,
                                   NULL))
    return FALSE;

  response->place = response->bytes_left > 0 ? AT_CHUNK : AT_TRAILER;
  return TRUE;
}

static gboolean
read_chunk_line (SbResponse *response, char *line)
{
  if (response->place == AT_CHUNK_SIZE)
    return read_chunk_size (response, line);
  if (*line != '\0')
    return response->place == AT_TRAILER && is_field (line);

  response->place = response->place == AT_TRAILER ? AT_END : AT_CHUNK_SIZE;
  return TRUE;
}

/* Only in the head may a line end without its CR. After a chunk, a size that is one too large
 * would have taken that for data. */
static gboolean
end_line (SbResponse *response, GError **error)
{
  GString *line = response->line;
  gboolean has_cr = line->len > 1 && line->str[line->len - 2] == '\r';

  g_string_truncate (line, line->len - (has_cr ? 2 : 1));
  if (strcspn (line->str, "\r") < line->len)
    return fail_malformed (error, "a stray NUL or CR in a line of its framing");
  if (response->place <= AT_HEADER)
    return read_head_line (response, line->str, error);
  return (has_cr && read_chunk_line (response, line->str)) ||
         fail_malformed (error, "a malformed chunk");
}

/* Returns how many bytes it took, or 0 after an error. */
static gsize
take_text (SbResponse *response, const char *data, gsize length, GError **error)
{
  const char *newline = memchr (data, '\n', length);
  gsize taken = newline != NULL ? (gsize) (newline - data) + 1 : length;

  g_string_append_len (response->line, data, (gssize) taken);
  if (response->head_text->len + response->line->len > SB_HTTP_MAX_HEAD_BYTES)
    return fail_malformed (error, "headers, or a line between chunks, of over 100 KB");
  if (newline == NULL)
    return taken;
  if (!end_line (response, error))
    return 0;

  g_string_truncate (response->line, 0);
  return taken;
}

/* Returns how many of the next @length bytes are the body's. */
static gsize
take_body (SbResponse *response, gsize length)
{
  if (response->place == AT_OPEN_BODY)
    return length;
  if (response->place != AT_COUNTED_BODY && response->place != AT_CHUNK)
    return 0;

  length = MIN (length, response->bytes_left);
  if ((response->bytes_left -= length) == 0)
    response->place = response->place == AT_CHUNK ? AT_CHUNK_END : AT_END;
  return length;
}

static void
take_close (SbResponse *response, GError **error)
{
  if (response->place == AT_OPEN_BODY)
    response->place = AT_END;
  else if (response->place == AT_COUNTED_BODY)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 "The connection closed %" G_GUINT64_FORMAT " bytes before the body's end",
                 response->bytes_left);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "The connection closed before %s",
                 response->place <= AT_HEADER ? "the response's head had come" : "the body's end");
}

gsize
sb_response_feed (SbResponse *response, char *data, gsize length, GError **error)
{
  gsize done = 0, kept = 0;

  if (length == 0)
    take_close (response, error);

  while (done < length && response->place != AT_END)
    {
      gsize taken = take_body (response, length - done);

      memmove (data + kept, data + done, taken);
      kept += taken;
      if (taken == 0 && (taken = take_text (response, data + done, length - done, error)) == 0)
        break;
      done += taken;
    }

  /* What follows the end would be taken for the next response. */
  if (done < length)
    response->keeps_alive = FALSE;
  return kept;
}

const SbHead *
sb_response_get_head (const SbResponse *response)
{
  return response->place > AT_HEADER ? &response->head : NULL;
}

gboolean
sb_response_is_whole (const SbResponse *response)
{
  return response->place == AT_END;
}

gboolean
sb_response_keeps_alive (const SbResponse *response)
{
  return response->place == AT_END && response->keeps_alive;
}
