/* SPDX-License-Identifier: MIT */

/* What the parts of the XLSX writer share. */

#pragma once

#include <xlsxwriter.h>

#include "document/table/excel.h"
#include "document/table/sheet.h"

/* columns.c: what a call says of a sheet's columns. */

/* Gives a row with no cells if the sheet has no header. */
SbRow sb_sheet_get_header (const SbSheet *sheet);

/* Whether the call gave rows, and there are none but titles and a header. */
gboolean sb_sheet_lacks_rows (const SbSheet *sheet);

/* Whether the call gave a number format for any column or cell. */
gboolean sb_sheet_has_formats (const SbSheet *sheet);

/* @key is a header's text, or else a column's letter. *@column counts from 0. */
gboolean sb_sheet_find_column (const SbSheet *sheet, const char *key, guint *column,
                               GError **error);

typedef struct
{
  char *code;            /* its number format, or NULL */
  gboolean is_by_header; /* then that format is not the header's own */
  double width;          /* as it was asked for, or 0 */
  guint fitted_width;    /* of its widest cell so far */
} SbColumn;

/* Returns: an SbColumn for each column of @sheet. */
GArray *sb_sheet_list_columns (const SbSheet *sheet, GError **error);

/* Returns: (nullable): the number format that @value gives. */
char *sb_format_code_read (SbJson value, GError **error);

/* xlsx-charts.c */

gboolean sb_xlsx_add_charts (SbBook *book, const SbSheet *sheet, lxw_workbook *workbook,
                             lxw_worksheet *worksheet, GError **error);

/* xlsx-formulas.c */

/* Writes the formula of @cell without a value. Sets *@is_array if it became an array formula. */
gboolean sb_xlsx_write_formula (const SbBook *book, const SbCell *cell, lxw_worksheet *worksheet,
                                lxw_format *format, gboolean *is_array, GError **error);

/* Returns: @workbook without the 0 that libxlsxwriter gives each array formula of the sheets
 * with these @numbers, from 1. */
GBytes *sb_xlsx_drop_zeros (GBytes *workbook, const GArray *numbers, GError **error);

/* xlsx-status.c */

gboolean sb_xlsx_check_status (lxw_error status, GError **error);

/* xlsx-write.c */

/* Whether the size of a column or a row, as a file has it, is one that fitting gives. */
gboolean sb_xlsx_is_fitted_width (double width);
gboolean sb_xlsx_is_fitted_height (double height);

/* xlsx-write-cells.c */

typedef enum
{
  SB_ROW_BODY,
  SB_ROW_TITLE,
  SB_ROW_HEADER,
  SB_ROW_RIGHT_HEADER, /* over a column of values */
  SB_ROW_COUNT,
} SbRowKind;

/* The styles that a workbook has been given so far. */
typedef struct SbCellStyles SbCellStyles;

SbCellStyles *sb_cell_styles_new (void);
void sb_cell_styles_free (SbCellStyles *styles);

typedef struct
{
  SbBook *book;
  lxw_workbook *workbook;
  SbCellStyles *styles;
  GString *scratch;
  gboolean is_indented; /* its values, from the right */

  /* Of the sheet that is being written. */
  const SbSheet *sheet;
  lxw_worksheet *worksheet;
  SbColumn *columns;
  gboolean has_arrays;
  guint lines; /* of the tallest cell in the row */
} SbWriter;

gboolean sb_xlsx_write_cell (SbWriter *self, const SbCell *cell, SbRowKind kind, guint *width,
                             GError **error);

/* Returns: (nullable): the format of the column's empty cells, for what is typed there later. */
lxw_format *sb_xlsx_get_column_format (SbWriter *self, const SbColumn *column);

/* Returns: (nullable): the format that a date gets by default. */
const char *sb_cell_get_date_code (const SbCell *cell);

/* Whether it is text, or a formula that may well give some. */
gboolean sb_cell_may_be_text (const SbCell *cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbCellStyles, sb_cell_styles_free)
