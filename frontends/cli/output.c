/* SPDX-License-Identifier: MIT */

#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* main() checks the stream for errors once, at the end. */
static void
write_bytes (FILE *stream, const char *bytes, gsize length)
{
  (void) fwrite (bytes, 1, length, stream);
}

void
sb_print_text (FILE *stream, const char *text, gsize length)
{
  g_autoptr (GString) safe = NULL;
  g_autofree char *valid = NULL;

  if (!isatty (fileno (stream)))
    {
      write_bytes (stream, text, length);
      return;
    }

  safe = g_string_sized_new (length);
  valid = g_utf8_make_valid (text, (gssize) length);
  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (g_unichar_iscntrl (c) && c != '\n' && c != '\t' && !(c == '\r' && p[1] == '\n'))
        g_string_append_printf (safe, "\\u%04x", c);
      else
        g_string_append_unichar (safe, c);
    }
  write_bytes (stream, safe->str, safe->len);
}

void
sb_printf (FILE *stream, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  sb_print_text (stream, text, strlen (text));
}

void
sb_print_string (FILE *stream, SbJson string)
{
  g_autoptr (GString) text = g_string_new (NULL);

  sb_json_decode (string, text);
  if (text->len == 0 || text->str[text->len - 1] != '\n')
    g_string_append_c (text, '\n');
  sb_print_text (stream, text->str, text->len);
}

void
sb_print_list (FILE *stream, const char *label, SbJson list)
{
  g_auto (GStrv) items = sb_json_to_strv (list);

  for (char **item = items; *item != NULL; item++)
    sb_printf (stream, "%s: %s\n", label, g_strdelimit (*item, "\r\n", ' '));
}

void
sb_print_way_back (const char *task_id)
{
  sb_printf (stderr, "To take this back: sunaba undo %s\n", task_id);
}

void
sb_print_content (FILE *stream, SbJson result)
{
  SbJson content, structured, block;

  sb_json_unpack (result, "content", &content, "structuredContent", &structured, NULL);
  if (content.text == NULL && structured.text != NULL)
    {
      sb_print_text (stream, structured.text, structured.length);
      sb_printf (stream, "\n");
    }

  for (SbJsonIter iter = sb_json_iter (content); sb_json_next (&iter, NULL, &block);)
    {
      g_autofree char *type = sb_json_get_string (block, "type");

      if (g_str_equal (type, "text"))
        sb_print_string (stream, sb_json_get (block, "text"));
      else
        sb_printf (stream, "[%s; use --json to get it]\n", type);
    }
}

char *
sb_format_time (SbJson time)
{
  g_autofree char *text = sb_json_to_string (time);
  g_autoptr (GDateTime) utc = g_date_time_new_from_iso8601 (text, NULL);
  g_autoptr (GDateTime) local = g_date_time_to_local (utc);

  return g_date_time_format (local, "%F %T");
}

char *
sb_format_task_name (SbJson task)
{
  SbJson receipt = sb_json_get (task, "receipt");
  g_autofree char *uninstalled = sb_json_get_string (receipt, "uninstalled");
  g_autofree char *put = sb_json_get_string (receipt, "put");
  char *name = sb_json_get_string (task, "name");

  if (name != NULL)
    return name;
  if (uninstalled != NULL)
    return g_strdup_printf ("(uninstall %s)", uninstalled);
  if (put != NULL)
    return g_strdup_printf ("(put %s)", g_strdelimit (put, "\r\n", ' '));

  if (sb_json_get (receipt, "applyOf").text != NULL)
    return g_strdup ("(apply)");

  return g_strdup (sb_json_get (receipt, "undoOf").text != NULL ? "(undo)" : "(script)");
}
