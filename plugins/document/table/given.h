/* SPDX-License-Identifier: MIT */

/* A cell as a call to writeTable or editWorkbook gives it. */

#pragma once

#include "document/table/sheet.h"

typedef struct
{
  SbCellType type; /* null is empty text */
  double number;
  char *text;   /* a date's in ISO 8601, and a formula's as a file stores it */
  char *format; /* or NULL */
} SbGivenCell;

/* Fills in @cell, which has zeros. A formula may name the columns of @table alone, unless that is
 * "". */
gboolean sb_given_cell_read (SbGivenCell *cell, SbJson json, const char *table, GError **error);
void sb_given_cell_clear (SbGivenCell *cell);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbGivenCell, sb_given_cell_clear)
