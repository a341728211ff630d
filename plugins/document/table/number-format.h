/* SPDX-License-Identifier: MIT */

/* Shows a number as a spreadsheet's format code does, such as `#,##0.00 "kg";(#,##0.00)`. See
 * ECMA-376 part 1, 18.8.31. Codes for dates and times are not its subject. */

#pragma once

#include <glib.h>

typedef struct SbNumberFormat SbNumberFormat;

/* Takes any UTF-8. A code that is longer than Excel allows counts as "General". */
SbNumberFormat *sb_number_format_new (const char *code);
void sb_number_format_free (SbNumberFormat *format);

/* Adds the finite @number as a wide enough cell shows it, with a decimal point and commas between
 * thousands. That may be nothing. Colours and the characters that fill a cell are left out. */
void sb_number_format_render (const SbNumberFormat *format, double number, GString *out);

/* Whether it does more than round and group digits: it scales them, or adds a currency, a unit,
 * a per cent sign or a negative form of its own. */
gboolean sb_number_format_has_meaning (const SbNumberFormat *format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbNumberFormat, sb_number_format_free)
