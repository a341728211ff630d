/* SPDX-License-Identifier: MIT */

/* Writes the sheets of an XLSX. */

#include <math.h>

#include "base/cleanup.h"
#include "document/table/formats.h"
#include "document/table/writer.h"

/* In widths of a digit. */
#define PORTRAIT_WIDTH 90
#define CHART_WIDTH 95
#define DIGIT_PIXELS 7
#define PADDING_PIXELS 5 /* a width in the file includes them */

/* In points. */
#define LINE_HEIGHT 17
#define MAX_ROW_HEIGHT 409

/* Goes by the row under the header. */
static gboolean
is_over_values (const SbSheet *sheet, SbRow row, guint column)
{
  if (sb_sheet_next_row (sheet, &row))
    for (guint i = 0; i < row.count; i++)
      if (row.cells[i].column == column)
        return !sb_cell_may_be_text (&row.cells[i]);

  return FALSE;
}

gboolean
sb_xlsx_is_fitted_width (double width)
{
  for (guint i = SB_MIN_FITTED_WIDTH; i <= SB_MAX_FITTED_WIDTH; i++)
    if (fabs (width * DIGIT_PIXELS - PADDING_PIXELS - sb_excel_fit_width (i) * DIGIT_PIXELS) < 0.6)
      return TRUE;

  return FALSE;
}

/* A spreadsheet rounds it to its pixels. */
gboolean
sb_xlsx_is_fitted_height (double height)
{
  return height > 1.5 * LINE_HEIGHT &&
         (fabs (remainder (height, LINE_HEIGHT)) < 1 || fabs (height - MAX_ROW_HEIGHT) < 1);
}

static void
fit_columns (SbWriter *self)
{
  double total = sb_json_count (self->sheet->layout.charts) > 0 ? CHART_WIDTH : 0;

  for (guint i = 0; i < self->sheet->width; i++)
    {
      const SbColumn *column = &self->columns[i];
      double width = column->width > 0 ? column->width : sb_excel_fit_width (column->fitted_width);

      worksheet_set_column (self->worksheet, i, i, width, sb_xlsx_get_column_format (self, column));
      total += width;
    }

  if (total > PORTRAIT_WIDTH)
    worksheet_set_landscape (self->worksheet);
  if (total < 3 * PORTRAIT_WIDTH)
    worksheet_fit_to_pages (self->worksheet, 1, 0);
}

static gboolean
write_row (SbWriter *self, SbRow row, SbRowKind kind, GError **error)
{
  for (const SbCell *cell = row.cells; cell < row.cells + row.count; cell++)
    {
      gboolean is_right = kind == SB_ROW_HEADER && is_over_values (self->sheet, row, cell->column);
      SbColumn *column = &self->columns[cell->column];
      guint width;

      if (!sb_xlsx_write_cell (self, cell, is_right ? SB_ROW_RIGHT_HEADER : kind, &width, error))
        return FALSE;
      /* A title runs on over the empty cells beside it. */
      if (kind != SB_ROW_TITLE || row.count > 1 || cell->type != SB_CELL_TEXT)
        column->fitted_width = MAX (column->fitted_width, width);
    }

  /* LibreOffice does not always make room for a second line. */
  if (self->lines > 1)
    worksheet_set_row (self->worksheet, row.index, MIN (self->lines * LINE_HEIGHT, MAX_ROW_HEIGHT),
                       NULL);
  self->lines = 0;
  return TRUE;
}

/* libxlsxwriter refers to a sheet called Q1 or 2024 without the quotes that it needs. */
static gboolean
is_misquoted (const char *name)
{
  g_autofree char *address = sb_address_format (name, (SbArea){ 1, 1, 1, 1 });

  return *address == '\'' &&
         name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.")] == '\0';
}

static gboolean
write_rows (SbWriter *self, GError **error)
{
  SbJson freezes = self->sheet->layout.freezes_header;
  SbRow header = sb_sheet_get_header (self->sheet);

  if (header.count > 0 && (freezes.text == NULL || sb_json_is_true (freezes)))
    worksheet_freeze_panes (self->worksheet, header.index + 1, 0);
  if (header.count > 0 && !is_misquoted (self->sheet->name))
    worksheet_repeat_rows (self->worksheet, header.index, header.index);

  for (SbRow row = { 0 }; sb_sheet_next_row (self->sheet, &row);)
    if (!write_row (self, row,
                    row.cells == header.cells  ? SB_ROW_HEADER
                    : row.index < header.index ? SB_ROW_TITLE
                                               : SB_ROW_BODY,
                    error))
      return FALSE;

  fit_columns (self);
  return TRUE;
}

static gboolean
check_sheet (const SbSheet *sheet, GError **error)
{
  if (sheet->height > SB_SHEET_MAX_ROWS || sheet->width > SB_SHEET_MAX_COLUMNS)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "%u rows by %u columns is more than Excel's 1,048,576 by 16,384. Split the "
                    "table, or write CSV.",
                    sheet->height, sheet->width);
  return sheet->name == NULL || sb_excel_check_sheet_name (sheet->name, error);
}

static gboolean
write_sheet (SbWriter *self, const SbSheet *sheet, GError **error)
{
  g_autoptr (GArray) columns = NULL;

  if (!check_sheet (sheet, error) || (columns = sb_sheet_list_columns (sheet, error)) == NULL)
    return FALSE;
  if ((self->worksheet = workbook_add_worksheet (self->workbook, sheet->name)) == NULL)
    return sb_xlsx_check_status (LXW_ERROR_CREATING_TMPFILE, error);

  if (sheet == self->book->chosen)
    worksheet_activate (self->worksheet);
  else if (sheet->is_hidden)
    worksheet_hide (self->worksheet);

  self->sheet = sheet;
  self->columns = (SbColumn *) columns->data;
  return write_rows (self, error) &&
         sb_xlsx_add_charts (self->book, sheet, self->workbook, self->worksheet, error);
}

/* Adds the numbers of the sheets that have array formulas to @with_arrays. */
static gboolean
write_workbook (SbBook *book, const char *path, GArray *with_arrays, GError **error)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autoptr (SbCellStyles) styles = sb_cell_styles_new ();
  lxw_workbook_options options = { .constant_memory = LXW_TRUE };
  SbWriter self = { book, workbook_new_opt (path, &options), .styles = styles, .scratch = scratch };
  gboolean is_written = TRUE;
  lxw_error status;

  /* LibreOffice loses the indent of a cell that differs from the one before only in its format. */
  self.is_indented = TRUE;
  for (guint i = 0; i < book->sheets->len; i++)
    self.is_indented &= !sb_sheet_has_formats (book->sheets->pdata[i]);

  for (guint i = 0; is_written && i < book->sheets->len; i++)
    {
      self.has_arrays = FALSE;
      if (sb_book_takes (book, book->sheets->pdata[i]))
        is_written = write_sheet (&self, book->sheets->pdata[i], error);
      if (self.has_arrays)
        g_array_append_vals (with_arrays, &(guint){ i + 1 }, 1);
    }

  /* After a failure too: only this closes the sheets' temporary files. */
  status = workbook_close (self.workbook);
  return is_written && sb_xlsx_check_status (status, error);
}

GBytes *
sb_xlsx_write (SbBook *book, GError **error)
{
  g_autoptr (GArray) with_arrays = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree char *path = NULL;
  g_autofd int fd = g_file_open_tmp ("table-XXXXXX.xlsx", &path, error);
  g_autoptr (GMappedFile) file = NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (fd < 0)
    return NULL;

  if (write_workbook (book, path, with_arrays, error))
    file = g_mapped_file_new (path, FALSE, error);
  g_unlink (path);
  if (file == NULL)
    return NULL;

  bytes = g_mapped_file_get_bytes (file);
  return with_arrays->len > 0 ? sb_xlsx_drop_zeros (bytes, with_arrays, error)
                              : g_steal_pointer (&bytes);
}
