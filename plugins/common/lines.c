/* SPDX-License-Identifier: MIT */

#include "common/lines.h"

#include <string.h>

#include "base/bounds.h"
#include "base/json.h"
#include "common/recover-id.h"

static void
keep_edges (SbLines *lines, const char *data, gsize length)
{
  gsize edge = MIN (length, SB_EDGE_BYTES);
  GString *edges = lines->long_line;

  if (edges == NULL)
    edges = lines->long_line = g_string_new_len (data, SB_EDGE_BYTES);

  g_string_append_len (edges, data + length - edge, (gssize) edge);
  if (edges->len > 2 * (gsize) SB_EDGE_BYTES)
    g_string_erase (edges, SB_EDGE_BYTES, (gssize) (edges->len - 2 * (gsize) SB_EDGE_BYTES));
}

gsize
sb_lines_read (SbLines *lines, const char *data, gsize length, SbLineFunc func, gpointer user_data)
{
  const char *end = memchr (data + lines->scanned, '\n', length - lines->scanned);
  gsize line_length = end != NULL ? (gsize) (end - data) : length;
  gboolean is_too_long = lines->long_line != NULL || line_length > SB_MAX_PAYLOAD_BYTES;
  g_autoptr (GString) edges = NULL;

  lines->scanned = end == NULL && !is_too_long ? length : 0;
  if (is_too_long)
    keep_edges (lines, data, line_length);
  if (end == NULL)
    return is_too_long ? length : 0;

  if ((edges = g_steal_pointer (&lines->long_line)) != NULL)
    func (edges->str, edges->len, TRUE, user_data);
  else if (sb_json_view (data, line_length).length > 0)
    func (data, line_length, FALSE, user_data);
  return line_length + 1;
}

void
sb_lines_clear (SbLines *lines)
{
  if (lines->long_line != NULL)
    g_string_free (g_steal_pointer (&lines->long_line), TRUE);
}

/* A line break in JSON is only ever space between values. */
void
sb_lines_write (SbStream *stream, GString *message)
{
  for (char *p = message->str; (p = strpbrk (p, "\r\n")) != NULL;)
    *p = ' ';
  g_string_append_c (message, '\n');
  sb_stream_write (stream, &(struct iovec){ message->str, message->len }, 1, -1);
}
