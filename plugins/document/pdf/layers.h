/* SPDX-License-Identifier: MIT */

/* The text layers of a PDF's pages, read on several cores. */

#pragma once

#include "document/layout/print.h"

#include <poppler.h>

/* All zero for a page that is lost. */
typedef struct
{
  gboolean is_arranged; /* it has too much text to be a scan, and its blocks are in the tree */
  SbPrint *print;       /* otherwise */
  GPtrArray *omitted;
  guint n_unmapped, n_pictures;
  gboolean has_doubts; /* of the words that ocrPdf added */
} SbLayer;

/* Returns an SbLayer for each of the pages that @document has, which are still empty. */
GArray *sb_layers_read (SbDocument *document, PopplerDocument *viewer);

/* Whether so much of it has no Unicode mapping that OCR reads it better. */
gboolean sb_layer_is_garbled (const SbPrint *print);

/* Whether it is short enough for a stamp, even with what has no mapping. */
gboolean sb_layer_is_stamp (const SbPrint *print);

/* Whether it has too much text for the page to be a scan. */
gboolean sb_layer_is_ample (const SbPrint *print);
