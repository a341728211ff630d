/* SPDX-License-Identifier: MIT */

/* Words that cannot be seen, but found and selected. */

#pragma once

#include "document/layout/print.h"
#include "document/pdf/hidden-font.h"

#include <cairo.h>

/* Puts the words of @print, which has at least one, on @page. They come line by line, as OCR gives
 * them. @to_view leads from their areas to the page as it is shown. */
void sb_hidden_text_add (SbHiddenFont *font, qpdf_oh page, const SbPrint *print,
                         cairo_matrix_t to_view);
