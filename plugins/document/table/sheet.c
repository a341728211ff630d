/* SPDX-License-Identifier: MIT */

#include "document/table/sheet.h"

#include "document/table/values.h"

#define MAX_CELLS 20000000
#define MAX_LETTERS_AROUND_FIELD 9 /* "Página 1 de 2" has eight */

static SbSheet *
sheet_new (const char *name, gboolean is_hidden)
{
  SbSheet sheet = {
    .name = g_strdup (name),
    .is_hidden = is_hidden,
    .cells = g_array_new (FALSE, FALSE, sizeof (SbCell)),
    .formulas = g_array_new (FALSE, FALSE, sizeof (SbFormula)),
    .extras = g_array_new (FALSE, FALSE, sizeof (SbExtra)),
    .merges = g_array_new (FALSE, FALSE, sizeof (SbArea)),
    .displays = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
  };

  return g_memdup2 (&sheet, sizeof sheet);
}

static void
sheet_free (gpointer data)
{
  SbSheet *sheet = data;

  g_array_unref (sheet->cells);
  g_array_unref (sheet->formulas);
  g_array_unref (sheet->extras);
  g_array_unref (sheet->merges);
  g_hash_table_unref (sheet->displays);
  g_free (sheet->name);
  g_free (sheet);
}

static void
name_clear (gpointer name)
{
  g_clear_pointer (&((SbName *) name)->columns, g_ptr_array_unref);
}

SbBook *
sb_book_new (const char *path)
{
  SbBook book = {
    .path = path,
    .sheets = g_ptr_array_new_with_free_func (sheet_free),
    .chart_sheets = g_ptr_array_new_with_free_func (sheet_free),
    .omitted = g_ptr_array_new (),
    .strings = g_string_chunk_new (1 << 16),
    .notes = g_string_new (NULL),
    .definitions = g_string_new (NULL),
    .names = g_array_new (FALSE, FALSE, sizeof (SbName)),
  };

  g_array_set_clear_func (book.names, name_clear);
  return g_memdup2 (&book, sizeof book);
}

void
sb_book_free (SbBook *book)
{
  g_ptr_array_unref (book->sheets);
  g_ptr_array_unref (book->chart_sheets);
  g_ptr_array_unref (book->omitted);
  g_clear_pointer (&book->calculated, sb_book_free);
  g_string_chunk_free (book->strings);
  g_string_free (book->notes, TRUE);
  g_string_free (book->definitions, TRUE);
  g_array_unref (book->names);
  g_free (book);
}

static gboolean
is_choice (SbJson choice, const SbSheet *sheet, guint number)
{
  if (choice.text == NULL)
    return !sheet->is_hidden;

  return sb_json_to_double (choice, 0) == number ||
         (sheet->name != NULL && sb_json_equals (choice, sheet->name));
}

gboolean
sb_book_takes (const SbBook *book, const SbSheet *sheet)
{
  return book->flags & SB_BOOK_ALL_SHEETS || book->chosen == sheet;
}

SbSheet *
sb_book_add_sheet (SbBook *book, const char *name, gboolean is_hidden)
{
  SbSheet *sheet = sheet_new (name, is_hidden);

  g_ptr_array_add (book->sheets, sheet);
  if (book->chosen == NULL && is_choice (book->choice, sheet, book->sheets->len))
    book->chosen = sheet;

  return sb_book_takes (book, sheet) ? sheet : NULL;
}

SbSheet *
sb_book_add_chart_sheet (SbBook *book, const char *name)
{
  SbSheet *sheet = sheet_new (name, FALSE);

  g_ptr_array_add (book->chart_sheets, sheet);
  return sheet;
}

int
sb_cell_compare (gconstpointer first, gconstpointer second)
{
  const SbCell *a = first, *b = second;

  if (a->row != b->row)
    return a->row < b->row ? -1 : 1;
  return (int) a->column - (int) b->column;
}

gboolean
sb_book_add_cell (SbBook *book, SbSheet *sheet, SbCell cell, GError **error)
{
  GArray *cells = sheet->cells;

  if ((cell.type == SB_CELL_TEXT && cell.text[0] == '\0') ||
      !sb_book_wants (book, sb_cell_get_area (&cell)))
    return TRUE;
  if (++book->cell_count > MAX_CELLS)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "%s has over %d million cells. Split it.",
                    book->path, MAX_CELLS / 1000000);

  if (cells->len > 0 &&
      sb_cell_compare (&g_array_index (cells, SbCell, cells->len - 1), &cell) >= 0)
    sheet->is_unsorted = TRUE;
  sheet->height = MAX (sheet->height, cell.row + 1U);
  sheet->width = MAX (sheet->width, cell.column + 1U);
  g_array_append_val (cells, cell);
  return TRUE;
}

const char *
sb_book_keep (SbBook *book, const char *text)
{
  return g_string_chunk_insert (book->strings, text);
}

void
sb_book_add_formula (SbBook *book, SbSheet *sheet, SbFormula formula, gboolean is_blank)
{
  book->lacks_values |= !formula.has_value;
  book->has_results |= !is_blank;
  formula.text = sb_book_keep (book, formula.text);
  g_array_append_val (sheet->formulas, formula);
}

void
sb_book_add_extra (SbBook *book, SbSheet *sheet, SbExtra extra)
{
  /* Many extras can name one long author or address. */
  extra.text = extra.text != NULL ? sb_book_keep (book, extra.text) : NULL;
  extra.detail =
      extra.detail != NULL ? g_string_chunk_insert_const (book->strings, extra.detail) : NULL;
  g_array_append_val (sheet->extras, extra);
}

void
sb_book_add_margin (SbBook *book, SbSheet *sheet, const char *text, gboolean had_field)
{
  guint n_letters = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    n_letters += g_unichar_isalnum (g_utf8_get_char (p));
  if (n_letters > (had_field ? MAX_LETTERS_AROUND_FIELD : 0))
    sb_book_add_extra (book, sheet, (SbExtra){ SB_EXTRA_MARGIN, .text = text });
}

void
sb_book_omit (SbBook *book, const char *what)
{
  g_ptr_array_add (book->omitted, (gpointer) what);
}

void
sb_book_note (SbBook *book, const char *format, ...)
{
  va_list args;

  if (book->notes->len > 0)
    g_string_append_c (book->notes, ' ');
  va_start (args, format);
  g_string_append_vprintf (book->notes, format, args);
  va_end (args);
}

void
sb_book_report (const SbBook *book, SbJob *job)
{
  if (book->notes->len > 0)
    sb_json_add_string (job->data, "message", book->notes->str);
}

/* The sort is stable, so of two cells in one place the later stays. */
static void
sort_cells (GArray *array)
{
  SbCell *cells = (SbCell *) array->data;
  guint last = 0;

  g_array_sort (array, sb_cell_compare);
  for (guint i = 1; i < array->len; i++)
    {
      last += sb_cell_compare (&cells[last], &cells[i]) != 0;
      cells[last] = cells[i];
    }
  g_array_set_size (array, last + 1);
}

void
sb_book_sort (SbBook *book)
{
  for (guint i = 0; i < book->sheets->len; i++)
    {
      SbSheet *sheet = book->sheets->pdata[i];

      if (sheet->is_unsorted)
        sort_cells (sheet->cells);
      sheet->is_unsorted = FALSE;
    }
}

guint
sb_sheet_seek (const SbSheet *sheet, guint row, guint column)
{
  SbCell place = { .row = row, .column = column };
  guint low = 0, high = sheet->cells->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (sb_cell_compare (&g_array_index (sheet->cells, SbCell, middle), &place) < 0)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

SbCell *
sb_sheet_find_filled (const SbSheet *sheet, const SbFormula *formula, guint *index)
{
  while (*index < sheet->cells->len)
    {
      SbCell *cell = &g_array_index (sheet->cells, SbCell, *index);
      guint row = cell->row, column = cell->column;

      if (row > formula->bottom)
        break;
      if (row >= formula->row && column >= formula->column && column <= formula->right)
        return cell;
      *index = sb_sheet_seek (sheet, MAX (formula->row, row + (column > formula->right)),
                              formula->column);
    }

  return NULL;
}

gboolean
sb_sheet_next_row (const SbSheet *sheet, SbRow *row)
{
  const SbCell *cells = (const SbCell *) sheet->cells->data;
  gsize start = row->cells != NULL ? row->cells + row->count - cells : 0;

  if (start == sheet->cells->len)
    return FALSE;

  *row = (SbRow){ cells + start, 1, cells[start].row };
  while (start + row->count < sheet->cells->len && row->cells[row->count].row == row->index)
    row->count++;
  return TRUE;
}

/* Places differ in the low half too, which is all that older GLibs hash. */
static gint64
get_key (const SbCell *cell)
{
  return (gint64) cell->row * (SB_SHEET_MAX_COLUMNS + 1) + cell->column;
}

void
sb_sheet_set_display (SbSheet *sheet, const SbCell *cell, const char *text)
{
  gint64 key = get_key (cell);

  if (text != NULL)
    g_hash_table_insert (sheet->displays, g_memdup2 (&key, sizeof key), (gpointer) text);
  else
    g_hash_table_remove (sheet->displays, &key);
}

const char *
sb_sheet_get_display (const SbSheet *sheet, const SbCell *cell)
{
  return g_hash_table_lookup (sheet->displays, &(gint64){ get_key (cell) });
}

SbArea
sb_cell_get_area (const SbCell *cell)
{
  return (SbArea){ cell->row + 1U, cell->column + 1U, cell->row + 1U, cell->column + 1U };
}

SbArea
sb_formula_get_area (const SbFormula *formula)
{
  return (SbArea){ formula->row + 1, formula->column + 1, formula->bottom + 1, formula->right + 1 };
}

gboolean
sb_book_wants (const SbBook *book, SbArea area)
{
  return !(book->flags & SB_BOOK_IN_WINDOW) || sb_area_overlaps (book->window, area);
}

void
sb_cell_append_text (const SbCell *cell, GString *out)
{
  if (cell->type == SB_CELL_NUMBER && cell->n_decimals > 0)
    g_string_append_printf (out, "%.*f", (int) cell->n_decimals, cell->number);
  else if (cell->type == SB_CELL_NUMBER)
    sb_number_append (cell->number, out);
  else if (cell->type == SB_CELL_BOOLEAN)
    g_string_append (out, cell->number != 0 ? "TRUE" : "FALSE");
  else
    g_string_append (out, cell->text);
}

char *
sb_cell_name (const SbCell *cell)
{
  GString *name = g_string_new (NULL);

  for (guint rest = cell->column + 1U; rest > 0; rest = (rest - 1) / 26)
    g_string_prepend_c (name, (char) ('A' + (rest - 1) % 26));
  g_string_append_printf (name, "%u", cell->row + 1U);
  return g_string_free (name, FALSE);
}
