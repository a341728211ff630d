/* SPDX-License-Identifier: MIT */

/* Shows a date, a time or text as a spreadsheet's format code does, such as `d-mmm-yy h:mm AM/PM`.
 * See ECMA-376 part 1, 18.8.31. Names are English, or Japanese where the code asks for that. */

#pragma once

#include <glib.h>

/* Adds the moment @serial, in days from the workbook's day 0, which is @epoch days after Excel's
 * usual one. Returns FALSE if a spreadsheet cannot show it. */
gboolean sb_date_format_render (const char *code, double serial, int epoch, GString *out);

/* Returns: (nullable): what @code makes of @text, if it has a section for text. */
char *sb_text_format_render (const char *code, const char *text);

/* Whether a spreadsheet takes @code: its quotes and brackets are closed, and each letter outside
 * them has a meaning. */
gboolean sb_format_code_is_valid (const char *code);

/* Whether @code has a section for text. */
gboolean sb_format_code_takes_text (const char *code);
