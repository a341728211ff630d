/* SPDX-License-Identifier: MIT */

/* Reads a table with the results of its formulas, and gives it to readTable. */

#include "document/input.h"
#include "document/table/formats.h"
#include "document/table/table.h"
#include "document/table/values.h"

/* A value has no room for marks, and a cancelled order must not pass for a current one. */
static void
note_struck_cells (SbBook *book)
{
  for (guint i = 0; i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];

      for (guint j = 0; j < sheet->cells->len; j++)
        if (g_array_index (sheet->cells, SbCell, j).is_struck)
          {
            g_autofree char *name = sb_cell_name (&g_array_index (sheet->cells, SbCell, j));

            sb_book_note (book,
                          "Cells such as %s of \"%s\" are struck out. document.extractText marks "
                          "them.",
                          name, sheet->name);
            return;
          }
    }
}

SbBook *
sb_book_read (const SbSource *source, SbBookFlags flags, GError **error)
{
  g_autoptr (SbBook) book = sb_book_read_saved (source, flags, error);

  if (book == NULL || !sb_book_settle_formulas (book, source, error))
    return NULL;

  if (!(flags & SB_BOOK_AS_SHOWN))
    note_struck_cells (book);
  return g_steal_pointer (&book);
}

void
sb_cell_add_value (const SbCell *cell, const char *key, GString *out)
{
  if (cell->type == SB_CELL_NUMBER)
    {
      /* The comma and the key, and then a faster spelling than the writer's. */
      sb_json_add (out, key, (SbJson){ "", 0 });
      sb_number_append (cell->number, out);
    }
  else if (cell->type == SB_CELL_BOOLEAN)
    sb_json_add_boolean (out, key, cell->number != 0);
  else
    sb_json_add_string (out, key, cell->text);
}

typedef struct
{
  guint top, bottom, left, right; /* the bottom and the right are outside it */
} Area;

static gboolean
add_row (const SbBook *book, const SbRow *row, const Area *area, GString *out, GError **error)
{
  guint next = 0;

  sb_json_open (out, NULL, '[');
  for (guint column = area->left; column < area->right; column++)
    {
      if (next < row->count && row->cells[next].column == column)
        sb_cell_add_value (&row->cells[next++], NULL, out);
      else
        sb_json_add (out, NULL, sb_json_of ("null"));
      if (!sb_book_check_size (book, out->len, error))
        return FALSE;
    }
  sb_json_close (out, ']');
  return TRUE;
}

/* The columns that the rows from @top to @bottom use. */
static Area
find_area (const SbSheet *sheet, guint top, guint bottom)
{
  Area area = { top, bottom, G_MAXUINT, 0 };

  for (SbRow row = { 0 }; sb_sheet_next_row (sheet, &row) && row.index < bottom;)
    if (row.index >= top)
      {
        area.left = MIN (area.left, row.cells[0].column);
        area.right = MAX (area.right, row.cells[row.count - 1].column + 1U);
      }

  return area;
}

static gboolean
add_rows (const SbBook *book, const char *key, Area area, gboolean keeps_empty, GString *out,
          GError **error)
{
  guint next = area.top;

  sb_json_open (out, key, '[');
  for (SbRow row = { 0 }; sb_sheet_next_row (book->chosen, &row) && row.index < area.bottom;)
    {
      for (; keeps_empty && next < row.index; next++)
        if (!add_row (book, &(SbRow){ 0 }, &area, out, error))
          return FALSE;
      if (row.index >= area.top && !add_row (book, &row, &area, out, error))
        return FALSE;
      next++;
    }
  sb_json_close (out, ']');
  return TRUE;
}

static void
add_sheet_names (const SbBook *book, const char *key, gboolean only_hidden, GString *out)
{
  sb_json_open (out, key, '[');
  for (guint i = 0; i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];

      if (sheet->is_hidden || !only_hidden)
        sb_json_add_string (out, NULL, sheet->name);
    }
  sb_json_close (out, ']');
}

void
sb_book_report_sheets (SbBook *book, SbJob *job)
{
  if (book->choice.text == NULL && book->sheets->len > 1)
    sb_book_note (book, "This is \"%s\", one of %u sheets. Give sheet for another of data.sheets.",
                  book->chosen->name, book->sheets->len);
  sb_json_add_string (job->data, "sheet", book->chosen->name);
  add_sheet_names (book, "sheets", FALSE, job->data);
  add_sheet_names (book, "hiddenSheets", TRUE, job->data);
  sb_book_report (book, job);
}

/* "$5" or "(3.25)" among numbers would spoil a sum, and so would numbers that a sheet has as text.
 */
static void
note_text_among_numbers (SbBook *book, guint header)
{
  const SbSheet *sheet = book->chosen;
  const SbCell *cells = (const SbCell *) sheet->cells->data;
  g_autofree guint8 *has_numbers = g_new0 (guint8, sheet->width);
  double readings[2];

  for (guint i = 0; i < sheet->cells->len; i++)
    has_numbers[cells[i].column] |= cells[i].row > header && cells[i].type == SB_CELL_NUMBER;

  for (const SbCell *cell = cells; cells != NULL && cell < cells + sheet->cells->len; cell++)
    if (cell->row > header && cell->type == SB_CELL_TEXT &&
        (has_numbers[cell->column] ||
         (sheet->name != NULL && sb_number_parse (cell->text, readings) != SB_READING_NONE)))
      {
        g_autofree char *name = sb_cell_name (cell);
        g_autofree char *start =
            g_utf8_substring (cell->text, 0, MIN (g_utf8_strlen (cell->text, -1), 40));

        sb_book_note (book, "Cells such as %s, \"%s\", are text, not numbers.", name, start);
        return;
      }
}

gboolean
sb_method_read_table (SbJob *job, GError **error)
{
  gboolean is_raw = sb_json_is_true (sb_json_get (job->options, "raw"));
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (SbBook) book =
      source != NULL ? sb_book_read (source, is_raw ? SB_BOOK_RAW : 0, error) : NULL;
  const SbSheet *sheet;
  guint header;
  Area titles, table;

  if (book == NULL)
    return FALSE;

  sheet = book->chosen;
  header = is_raw ? 0 : sb_sheet_find_header (sheet);
  titles = find_area (sheet, 0, header);
  table = is_raw ? (Area){ 0, sheet->height, 0, sheet->width }
                 : find_area (sheet, header, sheet->height);
  if (!add_rows (book, "rows", table, is_raw, job->data, error) ||
      !add_rows (book, "titleRows", titles, FALSE, job->data, error))
    return FALSE;

  if (titles.right > 0)
    sb_book_note (book,
                  "Row %u was taken as the header, and what is above it is in data.titleRows. "
                  "raw: true keeps all in rows.",
                  header + 1);
  if (!is_raw)
    note_text_among_numbers (book, header);
  sb_book_report_sheets (book, job);
  return TRUE;
}
