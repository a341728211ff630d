/* SPDX-License-Identifier: MIT */

/* The readers and writers of each format. */

#pragma once

#include "document/table/sheet.h"

/* Reads any of the formats: all sheets, or the one that the option `sheet` names. */
SbBook *sb_book_read (const SbSource *source, SbBookFlags flags, GError **error);

/* The same, but formulas keep the values that were saved, stale or not. */
SbBook *sb_book_read_saved (const SbSource *source, SbBookFlags flags, GError **error);

/* The same into a new @book, whose flags, choice and window are set. */
gboolean sb_book_fill (SbBook *book, const SbSource *source, GError **error);

gboolean sb_book_is_stale (const SbBook *book);

/* Leaves no stale value in @book: a formula is calculated, or else given as its text. */
gboolean sb_book_settle_formulas (SbBook *book, const SbSource *source, GError **error);

/* A few bytes of a file can repeat a long string, or place a cell far from the others. */
gboolean sb_book_check_size (const SbBook *book, gsize result_bytes, GError **error);

/* These refuse more cells, or more text, than readCells gives. */
gboolean sb_book_check_count (const SbBook *book, guint n_cells, GError **error);
gboolean sb_book_check_text (const SbBook *book, gsize result_bytes, GError **error);

/* Adds a cell's value to a result. */
void sb_cell_add_value (const SbCell *cell, const char *key, GString *out);

/* Ends a result with the names of the sheets, and the message. */
void sb_book_report_sheets (SbBook *book, SbJob *job);

/* Whether Excel takes two names of sheets or ranges for the same. */
gboolean sb_names_equal (const char *a, const char *b);
SbSheet *sb_book_find_sheet (const SbBook *book, const char *name, GError **error);

/* @text is an address, or one of the book's names. *@sheet is set only if it tells the sheet. */
gboolean sb_book_find_range (const SbBook *book, const char *text, const SbSheet **sheet,
                             SbArea *area, GError **error);

gboolean sb_xlsx_read (const SbSource *source, SbBook *book, GError **error);
gboolean sb_ods_read (const SbSource *source, SbBook *book, GError **error);
gboolean sb_csv_read (const SbSource *source, SbBook *book, GError **error);

/* Writes the chosen sheet, or all if all are wanted. */
GBytes *sb_xlsx_write (SbBook *book, GError **error);
gboolean sb_csv_write (SbBook *book, char delimiter, sunaba_output *output, GError **error);

typedef struct
{
  const SbSource *source;
  SbBook *book;
  char delimiter;
  GArray *lines;             /* for each row, the line that it starts on */
  gboolean quotes_mean_text; /* they do not in a file that quotes everything */
} SbCsv;

gboolean sb_csv_assign_types (const SbCsv *csv, GError **error);

/* Makes text of the fields of each column in which numbers or dates would lose something. */
void sb_csv_protect_columns (const SbCsv *csv);

/* Whether @text, without quotes, could be read as a number, a date or a boolean. */
gboolean sb_csv_is_value (const char *text);
gboolean sb_csv_is_formula (const char *text);

/* Whether an apostrophe before @text marks it as text, and is no part of it. */
gboolean sb_csv_takes_apostrophe (const char *text);
