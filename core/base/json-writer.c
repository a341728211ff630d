/* SPDX-License-Identifier: MIT */

#include "base/json-writer.h"

#include <math.h>

#include <string.h>

static void
append_escaped (GString *out, const char *p, const char *end)
{
  while (p < end)
    {
      const char *plain = p;

      while (p < end && (guchar) *p >= 0x20 && *p != '"' && *p != '\\')
        p++;
      g_string_append_len (out, plain, p - plain);
      if (p == end)
        break;

      g_string_append_c (out, '\\');
      if (*p >= '\b' && *p <= '\r' && *p != '\v')
        g_string_append_c (out, "btnvfr"[*p - '\b']);
      else if ((guchar) *p < 0x20)
        g_string_append_printf (out, "u%04x", *p);
      else
        g_string_append_c (out, *p);
      p++;
    }
}

static void
append_string (GString *out, const char *text, gsize length)
{
  const char *end = text + length;
  const char *invalid;

  g_string_append_c (out, '"');
  while (!g_utf8_validate_len (text, end - text, &invalid))
    {
      append_escaped (out, text, invalid);
      g_string_append (out, *invalid == '\0' ? "\\u0000" : "\uFFFD");
      text = invalid + 1;
    }
  append_escaped (out, text, end);
  g_string_append_c (out, '"');
}

static void
begin_value (GString *out, const char *key)
{
  if (out->len > 0 && strchr ("{[", out->str[out->len - 1]) == NULL)
    g_string_append_c (out, ',');

  if (key != NULL)
    {
      append_string (out, key, strlen (key));
      g_string_append_c (out, ':');
    }
}

GString *
sb_json_new (char bracket)
{
  return g_string_append_c (g_string_sized_new (256), bracket);
}

void
sb_json_open (GString *out, const char *key, char bracket)
{
  begin_value (out, key);
  g_string_append_c (out, bracket);
}

void
sb_json_close (GString *out, char bracket)
{
  g_string_append_c (out, bracket);
}

void
sb_json_add (GString *out, const char *key, SbJson value)
{
  if (value.text == NULL)
    return;

  begin_value (out, key);
  g_string_append_len (out, value.text, (gssize) value.length);
}

void
sb_json_add_string (GString *out, const char *key, const char *value)
{
  if (value != NULL)
    sb_json_add_text (out, key, value, strlen (value));
}

void
sb_json_add_text (GString *out, const char *key, const char *text, gsize length)
{
  begin_value (out, key);
  append_string (out, text, length);
}

void
sb_json_add_strv (GString *out, const char *key, const char *const *values)
{
  sb_json_open (out, key, '[');
  for (; values != NULL && *values != NULL; values++)
    sb_json_add_string (out, NULL, *values);
  sb_json_close (out, ']');
}

void
sb_json_add_int (GString *out, const char *key, gint64 value)
{
  begin_value (out, key);
  g_string_append_printf (out, "%" G_GINT64_FORMAT, value);
}

void
sb_json_add_double (GString *out, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  sb_json_add (out, key,
               sb_json_of (isfinite (value) ? g_ascii_dtostr (text, sizeof text, value) : "null"));
}

void
sb_json_add_boolean (GString *out, const char *key, gboolean value)
{
  sb_json_add (out, key, sb_json_of (value ? "true" : "false"));
}

void
sb_json_add_member (GString *out, SbJson key, SbJson value)
{
  begin_value (out, NULL);
  if (key.text != NULL)
    g_string_append_c (g_string_append_len (out, key.text, (gssize) key.length), ':');
  g_string_append_len (out, value.text, (gssize) value.length);
}

void
sb_json_add_members (GString *out, SbJson container)
{
  if (container.text != NULL)
    sb_json_add (out, NULL, sb_json_view (container.text + 1, container.length - 2));
}

void
sb_json_add_quoted (GString *out, const char *key, SbJson json)
{
  if (json.text != NULL)
    sb_json_add_text (out, key, json.text, json.length);
}

char *
sb_json_object (const char *first_key, ...)
{
  GString *out = sb_json_new ('{');
  va_list args;

  va_start (args, first_key);
  for (const char *key = first_key; key != NULL; key = va_arg (args, const char *))
    sb_json_add_string (out, key, va_arg (args, const char *));
  va_end (args);

  sb_json_close (out, '}');
  return g_string_free (out, FALSE);
}

char *
sb_json_object_of_int (const char *key, gint64 value)
{
  GString *out = sb_json_new ('{');

  sb_json_add_int (out, key, value);
  return sb_json_end (out);
}

void
sb_json_add_time (GString *out, const char *key, gint64 unix_ms)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) time = g_date_time_add (epoch, unix_ms * G_TIME_SPAN_MILLISECOND);
  g_autofree char *seconds = g_date_time_format (time, "%FT%T");
  g_autofree char *text =
      g_strdup_printf ("%s.%03dZ", seconds, g_date_time_get_microsecond (time) / 1000);

  sb_json_add_string (out, key, text);
}

SbJson
sb_json_finish (GString *out)
{
  sb_json_close (out, out->str[0] == '[' ? ']' : '}');
  return sb_json_of_string (out);
}

char *
sb_json_end (GString *out)
{
  sb_json_finish (out);
  return g_string_free (out, FALSE);
}
