/* SPDX-License-Identifier: MIT */

/* The readers and writers of each format. */

#pragma once

#include "document/table/sheet.h"

/* Reads any of the formats. With @is_raw, a CSV's cells stay text. */
SbBook *sb_book_read (const SbSource *source, gboolean wants_all, gboolean is_raw, GError **error);

gboolean sb_xlsx_read (const SbSource *source, SbBook *book, GError **error);
gboolean sb_ods_read (const SbSource *source, SbBook *book, GError **error);
gboolean sb_csv_read (const SbSource *source, SbBook *book, gboolean is_raw, GError **error);

/* Writes the chosen sheet, or all if all are wanted. */
gboolean sb_xlsx_write (SbBook *book, sunaba_output *output, GError **error);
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

/* Whether @text, without quotes, could be read as a number, a date or a boolean. */
gboolean sb_csv_is_value (const char *text);
gboolean sb_csv_is_formula (const char *text);

/* Whether an apostrophe before @text marks it as text, and is no part of it. */
gboolean sb_csv_takes_apostrophe (const char *text);

/* What an XLSX number format makes of a number. */
typedef struct SbXlsxFormat SbXlsxFormat;

/* @code is NULL for a format that is built in. Free the result with g_free(). */
SbXlsxFormat *sb_xlsx_format_new (guint id, const char *code);

/* Returns: (nullable): the date or the code that @number stands for, and its @type. */
char *sb_xlsx_format_apply (const SbXlsxFormat *format, double number, gboolean is_1904,
                            SbCellType *type);
