/* SPDX-License-Identifier: MIT */

/* A file keeps each formula's last value. Programs that do not calculate save none, or 0, or leave
 * an old one and ask the next spreadsheet to calculate.
 *
 * LibreOffice then calculates a copy. Only the formulas' cells are taken from that, so all else is
 * read as it is without LibreOffice. */

#include "document/office/soffice.h"
#include "document/package.h"
#include "document/table/doubts.h"
#include "document/table/formats.h"
#include "document/table/table.h"

typedef struct
{
  SbBook *book;
  gboolean doubts_all; /* the saved values too, and not only those that are missing */
  guint n_uncalculated;
  char *first_uncalculated;
  char *first_kept; /* of the formulas that LibreOffice cannot calculate, and that have a value */
} Settler;

static gboolean
has_formulas (const SbBook *book)
{
  for (guint i = 0; i < book->sheets->len; i++)
    {
      const GArray *formulas = ((const SbSheet *) book->sheets->pdata[i])->formulas;

      for (guint j = 0; j < formulas->len; j++)
        if (sb_book_wants (book, sb_formula_get_area (&g_array_index (formulas, SbFormula, j))))
          return TRUE;
    }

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

static char *
name_formula (const SbSheet *sheet, const SbFormula *formula)
{
  g_autofree char *name =
      sb_cell_name (&(SbCell){ .row = formula->row, .column = formula->column });

  return g_strdup_printf ("%s of \"%s\"", name, sheet->name);
}

static char *
name_first_doubtful (const SbBook *book)
{
  for (guint i = 0; i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];
      const SbFormula *formula = sb_sheet_find_doubtful (sheet);

      if (formula != NULL)
        return name_formula (sheet, formula);
    }

  return NULL;
}

gboolean
sb_workbook_prepare (const SbSource *source, GBytes **content, SbReport *report)
{
  g_autoptr (SbBook) book = NULL;
  g_autofree char *doubtful = NULL;
  GBytes *frozen = NULL;

  if (source->format == SB_FORMAT_XLSX || source->format == SB_FORMAT_ODS)
    book = sb_book_read_saved (source, SB_BOOK_ALL_SHEETS, NULL);
  if (book == NULL || !sb_book_is_stale (book))
    return FALSE;

  sb_book_mark_doubts (book, source);
  if ((doubtful = name_first_doubtful (book)) == NULL)
    return TRUE;

  if (source->format == SB_FORMAT_XLSX)
    frozen = sb_xlsx_freeze_doubts (book, source, !doubts_saved_values (book));
  sb_report_remark (
      report,
      "Formulas such as that in %s may need a function that LibreOffice does not know, "
      "so %s. To calculate them, the user can open the file in a spreadsheet and save it.",
      doubtful,
      frozen != NULL ? "they show their text, or a saved value that may be stale"
                     : "what is shown for them may be wrong");
  if (frozen != NULL)
    {
      g_bytes_unref (*content);
      *content = frozen;
    }
  return frozen != NULL || doubts_saved_values (book);
}

static gboolean
is_text (const SbCell *cell, const char *text)
{
  return cell != NULL && cell->type == SB_CELL_TEXT && g_str_equal (cell->text, text);
}

static gboolean
is_settled_anew (const Settler *self, const SbFormula *formula, const SbSheet *calculated)
{
  return (calculated != NULL && !formula->is_doubtful) || self->doubts_all || !formula->has_value;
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
        for (guint j = 0; (cell = sb_sheet_find_filled (sheet, formula, &j)) != NULL; j++)
          {
            *cell = (SbCell){ .row = cell->row, .column = cell->column, .text = "" };
            sb_sheet_set_display (sheet, cell, NULL);
          }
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
    self->first_uncalculated = name_formula (sheet, formula);
  return sb_book_add_cell (self->book, sheet, cell, error);
}

static gboolean
settle_formula (Settler *self, SbSheet *sheet, const SbFormula *formula, const SbSheet *calculated,
                GError **error)
{
  const SbCell *cell;
  guint index = 0;

  if (calculated == NULL || formula->is_doubtful ||
      is_text (sb_sheet_find_filled (calculated, formula, &index), SB_UNKNOWN_NAME))
    return add_as_text (self, sheet, formula, error);

  for (; (cell = sb_sheet_find_filled (calculated, formula, &index)) != NULL; index++)
    {
      sb_sheet_set_display (sheet, cell, sb_sheet_get_display (calculated, cell));
      if (!sb_book_add_cell (self->book, sheet, *cell, error))
        return FALSE;
    }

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

      if (!sb_book_wants (self->book, sb_formula_get_area (formula)))
        continue;
      if (!is_settled_anew (self, formula, calculated))
        {
          if (formula->is_doubtful && self->first_kept == NULL)
            self->first_kept = name_formula (sheet, formula);
        }
      else if (!settle_formula (self, sheet, formula, calculated, error))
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
  g_autoptr (SbBook) calculated = sb_book_new (source->path);
  SbSource copy = *source;

  copy.fd = -1;
  copy.bytes = bytes;
  calculated->flags = book->flags | SB_BOOK_ALL_SHEETS;
  calculated->window = book->window;
  return bytes != NULL && sb_book_fill (calculated, &copy, error) ? g_steal_pointer (&calculated)
                                                                  : NULL;
}

/* A formula can depend on sheets that @book has left unread. */
static gboolean
mark_doubts (SbBook *book, const SbSource *source, GError **error)
{
  g_autoptr (SbBook) whole = NULL;

  if (book->flags & SB_BOOK_ALL_SHEETS || book->sheets->len == 1)
    {
      sb_book_mark_doubts (book, source);
      return TRUE;
    }
  if ((whole = sb_book_read_saved (source, SB_BOOK_ALL_SHEETS, error)) == NULL)
    return FALSE;

  sb_book_mark_doubts (whole, source);
  for (guint i = 0; i < MIN (book->sheets->len, whole->sheets->len); i++)
    {
      const GArray *own = ((SbSheet *) book->sheets->pdata[i])->formulas;
      const GArray *marked = ((SbSheet *) whole->sheets->pdata[i])->formulas;

      for (guint j = 0; j < MIN (own->len, marked->len); j++)
        g_array_index (own, SbFormula, j).is_doubtful =
            g_array_index (marked, SbFormula, j).is_doubtful;
    }

  return TRUE;
}

static void
note_outcome (const Settler *self, const GError *problem)
{
  SbBook *book = self->book;

  if (book->calculated != NULL)
    sb_book_note (book, "The formulas had no current values, so LibreOffice calculated them.");
  if (self->first_kept != NULL)
    sb_book_note (book,
                  "Formulas such as that in %s may need a function that it does not know, and "
                  "keep their saved values, which may be stale.",
                  self->first_kept);
  if (self->n_uncalculated == 0)
    return;

  sb_book_note (book, "Formulas such as that in %s %s, and are given as text.",
                self->first_uncalculated,
                book->calculated != NULL ? "may need a function or a name that it does not know"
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
  if (book->calculated != NULL)
    ok = mark_doubts (book, source, error);
  for (guint i = 0; ok && i < book->sheets->len; i++)
    ok = settle_sheet (&self, i, error);

  sb_book_sort (book);
  note_outcome (&self, problem);
  g_free (self.first_kept);
  g_free (self.first_uncalculated);
  return ok;
}
