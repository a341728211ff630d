/* SPDX-License-Identifier: MIT */

#include "daemon/run/console.h"

#include "base/bounds.h"
#include "base/json-writer.h"

#define PART_BYTES (128 * SB_KIB)

/* The first part, then what has not been dropped of the rest. */
struct SbConsole
{
  GString *text;
  guint64 dropped_bytes;
};

SbConsole *
sb_console_new (void)
{
  SbConsole *console = g_new0 (SbConsole, 1);

  console->text = g_string_new (NULL);
  return console;
}

void
sb_console_free (SbConsole *console)
{
  g_string_free (console->text, TRUE);
  g_free (console);
}

/* The start of the character that the byte at @offset belongs to. */
static gsize
character_start (const GString *text, gsize offset)
{
  while ((text->str[offset] & 0xC0) == 0x80)
    offset--;

  return offset;
}

/* Returns the number of bytes dropped. */
static gsize
drop_middle (GString *text)
{
  gsize start, end;

  if (text->len <= 2 * PART_BYTES)
    return 0;

  start = character_start (text, PART_BYTES);
  end = character_start (text, text->len - PART_BYTES);
  g_string_erase (text, (gssize) start, (gssize) (end - start));
  return end - start;
}

gboolean
sb_console_append (SbConsole *console, SbJson text)
{
  sb_json_decode (text, console->text);

  /* Dropping in large steps keeps the cost of a line constant. */
  if (console->text->len > 4 * PART_BYTES)
    console->dropped_bytes += drop_middle (console->text);

  return console->text->len <= PART_BYTES;
}

GString *
sb_console_to_json (const SbConsole *console)
{
  g_autoptr (GString) text = NULL;
  guint64 dropped_bytes;
  GString *json;

  if (console->text->len == 0)
    return NULL;

  text = g_string_new_len (console->text->str, (gssize) console->text->len);
  dropped_bytes = console->dropped_bytes + drop_middle (text);
  if (dropped_bytes > 0)
    {
      g_autofree char *note =
          g_strdup_printf ("\n[%" G_GUINT64_FORMAT " bytes left out]\n", dropped_bytes);

      g_string_insert (text, (gssize) character_start (text, PART_BYTES), note);
    }

  json = g_string_new (NULL);
  sb_json_add_text (json, NULL, text->str, text->len);
  return json;
}
