/* SPDX-License-Identifier: MIT */

/* Which pages of a PDF need OCR, and how finely they are drawn for it. */

#pragma once

#include "document/layout/print.h"

#include <poppler.h>

/* In pixels. */
#define SB_OCR_MAX_SIDE 5000

/* Whether images cover much of it. */
gboolean sb_page_is_picture (PopplerPage *page);

/* @layer is the page's own text, of which there is little or none. */
gboolean sb_page_looks_scanned (PopplerPage *page, const SbPrint *layer);

/* poppler takes a page's unit for a point, whatever its @user_unit. */
double sb_page_choose_dpi (PopplerPage *page, double user_unit);

/* Remarks "BEFORE pages 1, 2 of PATH. AFTER", if there are any @numbers. */
void sb_remark_pages (SbReport *report, const SbSource *source, const GArray *numbers,
                      const char *before, const char *after);
