/* SPDX-License-Identifier: MIT */

/* A font for text that is not seen. It has every character and no shapes, so it needs none of the
 * system's fonts, and takes about a kilobyte. */

#pragma once

#include "document/pdf/objects.h"

/* tesseract's name for such a font, which also tells that a page has had OCR. */
#define SB_HIDDEN_FONT_NAME "GlyphLessFont"

/* In ems. With the ascent it makes one. */
#define SB_HIDDEN_FONT_DESCENT 0.2

typedef struct
{
  qpdf_data q;
  qpdf_oh object;
  GArray *characters; /* those that are used. The first has the code 1 */
  GHashTable *codes;
} SbHiddenFont;

SbHiddenFont *sb_hidden_font_new (qpdf_data q);
void sb_hidden_font_free (SbHiddenFont *font);

/* In ems. */
double sb_hidden_font_measure (const char *text);

/* Appends @text as a string for the operator Tj. */
void sb_hidden_font_encode (SbHiddenFont *font, const char *text, GString *out);

/* Fills in the font's object, once all text is encoded. */
void sb_hidden_font_finish (SbHiddenFont *font);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbHiddenFont, sb_hidden_font_free)
