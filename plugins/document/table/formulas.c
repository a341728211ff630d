/* SPDX-License-Identifier: MIT */

/* A file keeps each formula's last value. Programs that do not calculate save none, or 0, or leave
 * an old one and ask the next spreadsheet to calculate.
 *
 * LibreOffice then calculates a copy. Only the formulas' cells are taken from that, so all else is
 * read as it is without LibreOffice. */

#include "document/office/soffice.h"
#include "document/package.h"
#include "document/table/formats.h"
#include "document/table/table.h"

/* What LibreOffice makes of a function that it lacks, and of all that depends on it. */
#define UNKNOWN_NAME "#NAME?"

typedef struct
{
  SbBook *book;
  gboolean doubts_all; /* the saved values too, and not only those that are missing */
  guint n_uncalculated;
  char *first_uncalculated;
} Settler;

static gboolean
has_formulas (const SbBook *book)
{
  for (guint i = 0; i < book->sheets->len; i++)
    if (((const SbSheet *) book->sheets->pdata[i])->formulas->len > 0)
      return TRUE;

  return FALSE;
}

static gboolean
doubts_saved_values (const SbBook *book)
{
  return book->asks_for_calculation || (!book->has_results && !book->is_from_spreadsheet);
}

gboolean
sb_book_is_stale (const SbBook *book)
{
  return has_formulas (book) && (book->lacks_values || doubts_saved_values (book));
}

gboolean
sb_workbook_is_stale (const SbSource *source)
{
  g_autoptr (SbBook) book = NULL;

  if (source->format == SB_FORMAT_XLSX || source->format == SB_FORMAT_ODS)
    book = sb_book_read_saved (source, SB_BOOK_ALL_SHEETS, NULL);
  return book != NULL && sb_book_is_stale (book);
}

/* Steps @index to the first cell from there on that @formula fills. */
static SbCell *
find_filled (const SbSheet *sheet, const SbFormula *formula, guint *index)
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

static gboolean
is_text (const SbCell *cell, const char *text)
{
  return cell != NULL && cell->type == SB_CELL_TEXT && g_str_equal (cell->text, text);
}

static gboolean
is_settled_anew (const Settler *self, const SbFormula *formula, const SbSheet *calculated)
{
  return calculated != NULL || self->doubts_all || !formula->has_value;
}

static void
remove_saved_values (Settler *self, SbSheet *sheet, const SbSheet *calculated)
{
  SbCell *cells = (SbCell *) sheet->cells->data, *cell;
  guint n_kept = 0;

  for (guint i = 0; i < sheet->formulas->len; i++)
    {
      const SbFormula *formula = &g_array_index (sheet->formulas, SbFormula, i);

      if (is_settled_anew (self, formula, calculated))
        for (guint j = 0; (cell = find_filled (sheet, formula, &j)) != NULL; j++)
          *cell = (SbCell){ .row = cell->row, .column = cell->column, .text = "" };
    }

  for (guint i = 0; i < sheet->cells->len; i++)
    if (!is_text (&cells[i], ""))
      cells[n_kept++] = cells[i];
  self->book->cell_count -= sheet->cells->len - n_kept;
  g_array_set_size (sheet->cells, n_kept);
}

static gboolean
add_as_text (Settler *self, SbSheet *sheet, const SbFormula *formula, GError **error)
{
  SbCell cell = { .row = formula->row, .column = formula->column, .text = formula->text };

  if (self->n_uncalculated++ == 0)
    {
      g_autofree char *name = sb_cell_name (&cell);

      self->first_uncalculated = g_strdup_printf ("%s of \"%s\"", name, sheet->name);
    }
  return sb_book_add_cell (self->book, sheet, cell, error);
}

static gboolean
settle_formula (Settler *self, SbSheet *sheet, const SbFormula *formula, const SbSheet *calculated,
                GError **error)
{
  const SbCell *cell;
  guint index = 0;

  if (calculated == NULL || is_text (find_filled (calculated, formula, &index), UNKNOWN_NAME))
    return add_as_text (self, sheet, formula, error);

  for (; (cell = find_filled (calculated, formula, &index)) != NULL; index++)
    if (!sb_book_add_cell (self->book, sheet, *cell, error))
      return FALSE;

  return TRUE;
}

/* Returns: (nullable): LibreOffice's copy of a sheet. It mends names, and adds a sheet for each
 * that is a chart. */
static const SbSheet *
find_calculated (const SbBook *book, guint index)
{
  const GPtrArray *sheets = book->calculated != NULL ? book->calculated->sheets : NULL;
  const char *name = ((const SbSheet *) book->sheets->pdata[index])->name;

  if (sheets != NULL && sheets->len == book->sheets->len)
    return sheets->pdata[index];

  for (guint i = index; sheets != NULL && i < sheets->len; i++)
    if (g_str_equal (((const SbSheet *) sheets->pdata[i])->name, name))
      return sheets->pdata[i];

  return NULL;
}

static gboolean
settle_sheet (Settler *self, guint index, GError **error)
{
  SbSheet *sheet = self->book->sheets->pdata[index];
  const SbSheet *calculated = find_calculated (self->book, index);

  remove_saved_values (self, sheet, calculated);
  for (guint i = 0; i < sheet->formulas->len; i++)
    {
      const SbFormula *formula = &g_array_index (sheet->formulas, SbFormula, i);

      if (is_settled_anew (self, formula, calculated) &&
          !settle_formula (self, sheet, formula, calculated, error))
        return FALSE;
    }

  return TRUE;
}

/* LibreOffice would pass over a damaged sheet in silence, and calculate without it. */
static SbBook *
calculate (const SbBook *book, const SbSource *source, GError **error)
{
  g_autoptr (GBytes) bytes =
      sb_package_check (source, error) ? sb_soffice_recalculate (source, error) : NULL;
  SbSource copy = *source;

  copy.fd = -1;
  copy.bytes = bytes;
  return bytes != NULL ? sb_book_read_saved (&copy, book->flags | SB_BOOK_ALL_SHEETS, error) : NULL;
}

static void
note_outcome (const Settler *self, const GError *problem)
{
  SbBook *book = self->book;

  if (book->calculated != NULL)
    sb_book_note (book, "The formulas had no current values, so LibreOffice calculated them.");
  if (self->n_uncalculated == 0)
    return;

  sb_book_note (book, "Formulas such as that in %s %s, and are given as text.",
                self->first_uncalculated,
                book->calculated != NULL ? "use a function or a name that it does not know"
                : book->lacks_values     ? "were saved without a value"
                                         : "may not have been calculated");
  if (problem != NULL)
    sb_book_note (book,
                  "To calculate them, the user can open the file in a spreadsheet and save it. %s",
                  problem->message);
}

gboolean
sb_book_settle_formulas (SbBook *book, const SbSource *source, GError **error)
{
  g_autoptr (GError) problem = NULL;
  Settler self = { book, doubts_saved_values (book) };
  gboolean ok = TRUE;

  if (!sb_book_is_stale (book))
    return TRUE;

  if (!(book->flags & SB_BOOK_QUICK))
    book->calculated = calculate (book, source, &problem);
  for (guint i = 0; ok && i < book->sheets->len; i++)
    ok = settle_sheet (&self, i, error);

  sb_book_sort (book);
  note_outcome (&self, problem);
  g_free (self.first_uncalculated);
  return ok;
}
