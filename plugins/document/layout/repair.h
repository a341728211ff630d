/* SPDX-License-Identifier: MIT */

/* Corrections to what poppler tells of glyphs, mostly for the PDFs that browsers print. */

#pragma once

#include "document/layout/text-layer.h"

/* poppler has to guess the size of a Type 3 font, and takes a Japanese one for twice as large.
 * Gives the upright glyphs from @first to before @end a height that fits their widths. */
void sb_repair_heights (SbGlyph *first, SbGlyph *end);

/* Vertical Japanese may be drawn glyph by glyph, which poppler reads across. If most of @glyphs
 * stand so, puts them in the order of their columns. */
void sb_repair_vertical (GArray *glyphs);

/* poppler shares a ligature's box out from the left, which is the wrong way for Arabic. */
void sb_repair_ligatures (GArray *glyphs);
