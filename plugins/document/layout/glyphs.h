/* SPDX-License-Identifier: MIT */

/* The words of a PDF's text layer. */

#pragma once

#include "document/layout/print.h"

#include <poppler.h>

/* Adds them to @print, which has its rules and zones already, and turns all of it so that most of
 * the text is upright. Bold and italic cost time, and are found only @with_fonts. */
void sb_glyphs_read (PopplerPage *page, gboolean with_fonts, SbPrint *print);
