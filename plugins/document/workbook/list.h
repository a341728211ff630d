/* SPDX-License-Identifier: MIT */

/* Looks at a sheet's values and formulas, to find a list in it. */

#pragma once

#include "document/workbook/editor.h"

typedef struct
{
  SbGrowth *growth;
  const SbSheet *sheet;
  const xmlNode *merges;
  GRegex *total_label;
  guint header; /* 0 if there is none */
} SbFinder;

/* finder.c */

const SbCell *sb_finder_get_cell (const SbFinder *self, guint row, guint column);
const SbFormula *sb_finder_get_formula (const SbFinder *self, guint row, guint column);
/* Returns: (nullable): the formula of a cell, as it would be so many rows further @down. */
char *sb_finder_dup_formula (const SbFinder *self, guint row, guint column, int down);

gboolean sb_finder_is_filled (const SbFinder *self, guint row, guint column);
/* The next row that is not empty, or 0. A formula without a value is not among the cells. */
guint sb_finder_next_row (const SbFinder *self, guint row);

/* Whether @lexeme is a range of the list's columns on its own sheet. */
gboolean sb_finder_read_area (const SbFinder *self, const SbLexeme *lexeme, SbArea *area);

/* list-end.c */

/* Sets `last` and `end`. Unless the call has named the list, it must be the only one. */
gboolean sb_finder_find_end (const SbFinder *self, gboolean is_named, GError **error);

/* Ends the list above a total in the columns that it has gained since. */
void sb_finder_find_far_total (const SbFinder *self);
