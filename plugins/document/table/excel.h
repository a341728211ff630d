/* SPDX-License-Identifier: MIT */

/* What Excel takes, for both the writer of new workbooks and the editor. */

#pragma once

#include <glib.h>

#define SB_EXCEL_MAX_TEXT_UNITS 32767
#define SB_EXCEL_MAX_NUMBER 9.99999999999999e307
#define SB_EXCEL_MAX_FORMATS 200 /* it takes few more number formats */

/* In widths of a digit. */
#define SB_MIN_FITTED_WIDTH 6
#define SB_MAX_FITTED_WIDTH 60
#define SB_MAX_GENERAL_WIDTH 11 /* of a number without a format */

typedef struct
{
  guint units; /* of UTF-16, as Excel counts */
  guint width; /* of the widest line */
  guint lines; /* once wrapped */
} SbTextSize;

SbTextSize sb_excel_measure_text (const char *text);

/* The width of a column whose widest cell has @n_digits. */
double sb_excel_fit_width (guint n_digits);

/* Spells what XML forbids as _x0001_, and so the _ of what looks like that too. The result is not
 * yet XML. */
char *sb_excel_escape_text (const char *text);

gboolean sb_excel_check_sheet_name (const char *name, GError **error);

typedef enum
{
  SB_DATE_NONE,
  SB_DATE_DAY,
  SB_DATE_MOMENT,
  SB_DATE_UTC_MOMENT,
  SB_DATE_TIME,
} SbDateKind;

/* Makes a cell's number of the text of an SB_CELL_DATE. Returns: SB_DATE_NONE for one that the
 * workbook's calendar cannot show. */
SbDateKind sb_excel_convert_date (const char *text, gboolean is_1904, double *serial);

/* Returns: (nullable): the number format that such a date gets by default. */
const char *sb_excel_get_date_code (SbDateKind kind);
