/* SPDX-License-Identifier: MIT */

/* Fonts that draw something else than their codes say: in Symbol, "m" is μ. */

#pragma once

#include <glib.h>

#define SB_SYMBOL_UNKNOWN 0xfffd

typedef struct SbSymbolFont SbSymbolFont;

/* Returns: (nullable): NULL for an ordinary font. @name may be NULL, and may be spelled as in
 * "Wingdings 2", "SymbolMT" or "Wingdings-Regular". */
const SbSymbolFont *sb_symbol_font_find (const char *name);

/* What @font draws for @code, which is from 0x20 to 0xFF or from 0xF020 to 0xF0FF, or else
 * SB_SYMBOL_UNKNOWN. Any other code, and any with a NULL @font, comes back as it is. */
gunichar sb_symbol_to_unicode (const SbSymbolFont *font, gunichar code);

/* Whether @code is in the second of those ranges, where it means nothing without its font. */
gboolean sb_symbol_is_private (gunichar code);
