/* SPDX-License-Identifier: MIT */

/* Makes cells of the rows that a call gives. */

#pragma once

#include "document/table/sheet.h"

/* @rows has lists of cells, or objects, whose keys make a header. */
gboolean sb_sheet_add_rows (SbBook *book, SbSheet *sheet, SbJson rows, GError **error);

/* Whether any cell is an SB_CELL_FORMULA. */
gboolean sb_sheet_has_formulas (const SbSheet *sheet);
