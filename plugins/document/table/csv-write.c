/* SPDX-License-Identifier: MIT */

/* Writes a CSV that runs no formula in a spreadsheet, and that sb_csv_read() gives back. */

#include <math.h>

#include "base/bounds.h"
#include "document/table/formats.h"
#include "document/table/values.h"

#define FLUSH_BYTES (256 * SB_KIB)
#define MAX_FIELDS 500000000

typedef struct
{
  SbBook *book;
  GString *out;
  char delimiter;
  gboolean quotes_mean_text;
  gboolean pads_decimals;
  gboolean has_noted_codes;
  gboolean has_noted_marks;
} Writer;

/* Any delimiter counts, and so does a start that would pass for another format, since a reader
 * has to find out both. */
static gboolean
needs_quotes (const char *text)
{
  return strpbrk (text, ",;|\t\"\r\n") != NULL || g_ascii_isspace (text[0]) ||
         g_ascii_isspace (text[strlen (text) - 1]) || strchr ("<%", text[0]) != NULL ||
         g_ascii_strncasecmp (text, "sep=", 4) == 0;
}

static gboolean
has_bare_field (const SbSheet *sheet)
{
  for (guint i = 0; i < sheet->cells->len; i++)
    {
      const SbCell *cell = &g_array_index (sheet->cells, SbCell, i);

      if (cell->type != SB_CELL_TEXT ||
          (!needs_quotes (cell->text) && !sb_csv_is_value (cell->text)))
        return TRUE;
    }

  return FALSE;
}

/* Whether a number such as 1.5 tells a reader that the point is the decimal mark. */
static gboolean
shows_decimal_mark (const SbSheet *sheet)
{
  g_autoptr (GString) text = g_string_new (NULL);
  double readings[2];

  for (guint i = 0; i < sheet->cells->len; i++)
    {
      const SbCell *cell = &g_array_index (sheet->cells, SbCell, i);

      if (cell->type != SB_CELL_NUMBER ||
          (cell->n_decimals == 0 && cell->number == floor (cell->number)))
        continue;

      sb_cell_append_text (cell, g_string_truncate (text, 0));
      if (sb_number_parse (text->str, readings) == SB_READING_FIRST)
        return TRUE;
    }

  return FALSE;
}

/* Quotes do not stop a formula, and cannot show that "1,234" is text. */
static gboolean
needs_apostrophe (const Writer *self, const char *text, gboolean is_value)
{
  if (is_value)
    return !self->quotes_mean_text || strchr (text, ',') != NULL;

  return text[0] == '\'' ? sb_csv_takes_apostrophe (text) : sb_csv_is_formula (text);
}

static void
note_once (Writer *self, gboolean *has_noted, const SbCell *cell, const char *what)
{
  g_autofree char *name = *has_noted ? NULL : sb_cell_name (cell);

  if (name != NULL)
    sb_book_note (self->book, "Text such as that in %s %s", name, what);
  *has_noted = TRUE;
}

static void
append_text (Writer *self, const SbCell *cell)
{
  gboolean is_value = sb_csv_is_value (cell->text);
  gboolean is_quoted = is_value || needs_quotes (cell->text);

  if (is_quoted)
    g_string_append_c (self->out, '"');
  if (needs_apostrophe (self, cell->text, is_value))
    {
      g_string_append_c (self->out, '\'');
      note_once (self, &self->has_noted_marks, cell,
                 "has an apostrophe before it, so that it stays text. readTable takes it off.");
    }
  else if (sb_number_is_code (cell->text))
    note_once (self, &self->has_noted_codes, cell,
               "is written in full, but Excel drops digits of it when it opens a CSV. For Excel, "
               "write XLSX.");

  for (const char *p = cell->text; *p != '\0'; p++)
    g_string_append_len (self->out, *p == '"' ? "\"\"" : p, *p == '"' ? 2 : 1);
  if (is_quoted)
    g_string_append_c (self->out, '"');
}

static void
append_cell (Writer *self, const SbCell *cell)
{
  gsize start = self->out->len;
  double readings[2];

  if (cell->type == SB_CELL_TEXT)
    append_text (self, cell);
  else
    sb_cell_append_text (cell, self->out);

  /* Between tabs, 1.234 could be a thousand and more, and 1.2340 cannot. */
  if (cell->type == SB_CELL_NUMBER && self->pads_decimals &&
      sb_number_parse (self->out->str + start, readings) == SB_READING_EITHER)
    g_string_insert_c (self->out, (gssize) (start + strcspn (self->out->str + start, "e")), '0');
}

gboolean
sb_csv_write (SbBook *book, char delimiter, sunaba_output *output, GError **error)
{
  const SbSheet *sheet = book->chosen;
  const SbCell *cells = (const SbCell *) sheet->cells->data;
  /* Without a BOM, Excel takes the system's code page. */
  g_autoptr (GString) out = g_string_new ("\uFEFF");
  Writer self = { book, out, delimiter, has_bare_field (sheet),
                  delimiter != ',' && !shows_decimal_mark (sheet) };
  guint next = 0;

  if ((guint64) sheet->height * sheet->width > MAX_FIELDS)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "%s spans %u rows by %u columns, too many for a CSV. Write XLSX.", book->path,
                    sheet->height, sheet->width);

  for (guint row = 0; row < sheet->height; row++)
    for (guint column = 0; column < sheet->width; column++)
      {
        if (next < sheet->cells->len && cells[next].row == row && cells[next].column == column)
          append_cell (&self, &cells[next++]);
        if (column + 1 < sheet->width)
          g_string_append_c (out, delimiter);
        else
          g_string_append (out, "\r\n");

        if (out->len >= FLUSH_BYTES)
          {
            sb_host->write_output (output, out->str, out->len, -1);
            g_string_truncate (out, 0);
          }
      }

  sb_host->write_output (output, out->str, out->len, -1);
  return TRUE;
}
