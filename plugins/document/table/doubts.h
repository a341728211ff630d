/* SPDX-License-Identifier: MIT */

/* The formulas whose results LibreOffice cannot be trusted with. */

#pragma once

#include "document/table/sheet.h"

/* What LibreOffice makes of a function that it lacks. */
#define SB_UNKNOWN_NAME "#NAME?"

/* Sets is_doubtful on each formula that calls a function that LibreOffice lacks, or may depend on
 * one that does. @book has all the sheets of @source. This may start LibreOffice. */
void sb_book_mark_doubts (SbBook *book, const SbSource *source);

/* Returns: (nullable): the first formula that was marked. */
const SbFormula *sb_sheet_find_doubtful (const SbSheet *sheet);

/* In freeze.c. Returns: (nullable): the XLSX @source, with each marked formula replaced by its
 * text, or if it @keeps_values and has one, by that. */
GBytes *sb_xlsx_freeze_doubts (const SbBook *book, const SbSource *source, gboolean keeps_values);

/* In probe.c. Removes from the set @names the functions that LibreOffice knows in @source's format.
 * If it cannot be asked, they all stay. */
void sb_remove_known_functions (GHashTable *names, const SbSource *source);
