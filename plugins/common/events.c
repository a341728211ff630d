/* SPDX-License-Identifier: MIT */

#include "common/events.h"

#include <string.h>

void
sb_events_clear (SbEvents *events)
{
  g_string_free (events->input, TRUE);
  g_string_free (events->data, TRUE);
  g_free (events->last_id);
}

static void
read_id (SbEvents *events, const char *value, const char *end)
{
  value += value < end && *value == ' ';
  g_free (events->last_id);
  events->last_id = value < end ? g_strndup (value, end - value) : NULL;
}

static void
read_retry (SbEvents *events, const char *value, const char *end)
{
  g_autofree char *text = g_strndup (value, end - value);
  guint64 ms;

  if (g_ascii_string_to_unsigned (g_strstrip (text), 10, 0, G_MAXINT, &ms, NULL))
    events->retry_ms = ms;
}

/* Providers repeat an event's name in its data, but some servers mark an error only here. */
static void
read_line (SbEvents *events, const char *line, gsize length)
{
  const char *field =
      g_utf8_get_char_validated (line, (gssize) length) == 0xFEFF ? g_utf8_next_char (line) : line;
  const char *value = memchr (line, ':', length);

  events->is_error |= g_str_has_prefix (field, "error:") ||
                      g_str_has_prefix (field, "event: error") ||
                      g_str_has_prefix (field, "event:error");
  if (g_str_has_prefix (field, "data:") || g_str_has_prefix (field, "error:"))
    g_string_append_c (g_string_append_len (events->data, value + 1, line + length - value - 1),
                       '\n');
  else if (g_str_has_prefix (field, "id:"))
    read_id (events, value + 1, line + length);
  else if (g_str_has_prefix (field, "retry:"))
    read_retry (events, value + 1, line + length);
}

GString *
sb_events_next (SbEvents *events)
{
  while (events->scanned < events->input->len)
    {
      char c = events->input->str[events->scanned++];
      gboolean ends_crlf = c == '\n' && events->is_after_cr;
      gsize start = events->line_start, length = events->scanned - 1 - start;
      GString *data = events->data;

      events->is_after_cr = c == '\r';
      if (c != '\r' && c != '\n')
        continue;

      events->line_start = events->scanned;
      if (events->is_by_line)
        return g_string_new_len (events->input->str + start, (gssize) length);
      if (length > 0)
        read_line (events, events->input->str + start, length);
      else if (!ends_crlf && data->len > 0)
        {
          events->data = g_string_new (NULL);
          return data;
        }
    }

  g_string_erase (events->input, 0, (gssize) events->line_start);
  events->scanned -= events->line_start;
  events->line_start = 0;
  return NULL;
}
