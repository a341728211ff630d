/* SPDX-License-Identifier: MIT */

/* What the parts of the XLSX reader share. */

#pragma once

#include "document/office/node.h"
#include "document/table/runs.h"
#include "document/table/sheet.h"

/* xlsx-formats.c: what a number format makes of a number. */

typedef struct SbXlsxFormat SbXlsxFormat;

/* @code is NULL for a format that is built in. */
SbXlsxFormat *sb_xlsx_format_new (guint id, const char *code);
void sb_xlsx_format_free (SbXlsxFormat *format);

/* Returns: (nullable): the date or the code that @number stands for, and its @type. */
char *sb_xlsx_format_apply (const SbXlsxFormat *format, double number, gboolean is_1904,
                            SbCellType *type);

/* Returns: (nullable): @number as it is shown, if that says more than the bare number. */
char *sb_xlsx_format_show (const SbXlsxFormat *format, double number);

/* What a wide enough cell shows for @number, whatever its format. */
char *sb_xlsx_format_display (const SbXlsxFormat *format, double number, gboolean is_1904);

const char *sb_xlsx_format_get_code (const SbXlsxFormat *format);
gboolean sb_xlsx_format_is_date (const SbXlsxFormat *format);

/* xlsx-text.c */

gboolean sb_xlsx_get_flag (const SbNode *node, const char *name, gboolean fallback);

/* The SbStyle of a <font> or of a run's <rPr>. */
guint sb_xlsx_get_font_style (const SbNode *font);

/* Returns: (transfer none): the text in @node, which may be NULL. It may be in @scratch. */
const char *sb_xlsx_get_content (const SbNode *node, GString *scratch);

/* Undoes escapes such as _x000A_, and makes each line break an LF. */
char *sb_xlsx_unescape (const char *text);

/* Adds the text in @node, with its escapes undone. */
void sb_xlsx_add_text (SbRuns *runs, const SbNode *node, guint style, GString *scratch);

/* Fills @runs from an <si>, an <is> or a comment's <text>. Returns whether a run has a format
 * of its own. */
gboolean sb_xlsx_read_runs (SbRuns *runs, const SbNode *string, GString *scratch);

/* Reads a place such as "B7", and returns its end. Both count from 1, and @row stays as it is if
 * the place has none. */
const char *sb_xlsx_parse_place (const char *text, guint64 *row, guint64 *column);

/* xlsx-extras.c: what a sheet has beside its cells. What is damaged there is reported as left out,
 * since the cells are still worth having. */

typedef struct SbXlsxExtras SbXlsxExtras;

/* @relations are the workbook's. */
SbXlsxExtras *sb_xlsx_extras_new (const SbSource *source, SbPackage *package, SbBook *book,
                                  GPtrArray *relations);
void sb_xlsx_extras_free (SbXlsxExtras *extras);

/* Reads the parts that the sheet's @part refers to. */
void sb_xlsx_extras_start_sheet (SbXlsxExtras *extras, SbSheet *sheet, const char *part);

/* Takes a child of that sheet's root. */
void sb_xlsx_extras_visit (SbXlsxExtras *extras, const SbNode *node);

/* xlsx-cells.c */

typedef struct
{
  const SbXlsxFormat *format;
  guint font; /* its SbStyle */
} SbXlsxStyle;

/* One of the two. Runs are spelled for each cell, whose font the first of them may take. */
typedef struct
{
  const char *text;
  SbRuns *runs;
} SbXlsxString;

typedef struct
{
  const SbSource *source;
  SbPackage *package;
  SbBook *book;
  gboolean is_1904;
  GArray *strings;
  GArray *styles;
  SbXlsxFormat *general; /* of a cell without a style */
  SbRuns *runs;
  GString *scratch;
} SbXlsx;

/* @extras may be NULL. */
gboolean sb_xlsx_read_cells (SbXlsx *xlsx, SbSheet *sheet, const char *part, SbXlsxExtras *extras,
                             GError **error);

/* xlsx-sieve.c */

typedef struct
{
  SbArea window;
  gboolean has_met_cdata; /* or a comment */
} SbRowSieve;

/* Takes an SbRowSieve. */
SbSiftFunc sb_xlsx_sift_rows;

/* xlsx-read.c */

/* @roots are the package's relations. */
const char *sb_xlsx_find_workbook (GPtrArray *roots);

/* xlsx-tables.c */

/* Adds the tables of @sheet, which has its part, to the book's names. */
gboolean sb_xlsx_read_tables (SbXlsx *xlsx, const SbSheet *sheet, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbXlsxFormat, sb_xlsx_format_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbXlsxExtras, sb_xlsx_extras_free)
