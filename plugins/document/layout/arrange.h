/* SPDX-License-Identifier: MIT */

/* From what is printed on a page to its blocks, in the order of reading. */

#pragma once

#include "document/layout/print.h"

/* Fills in @page. The rules of @print must have been joined. */
void sb_arrange_page (SbDocument *document, SbBlock *page, SbPrint *print);
