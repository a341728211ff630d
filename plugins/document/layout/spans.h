/* SPDX-License-Identifier: MIT */

/* Printed words as the text of a block. */

#pragma once

#include "document/layout/lines.h"

/* A page on its way into the tree. */
typedef struct
{
  SbDocument *document;
  SbBlock *page;
  const SbPrint *print;
  float body_height; /* of the font that most of the page has */
} SbPageWriter;

/* Adds words that stand side by side, in the order of reading. A wide gap becomes @gap. */
void sb_spans_add (const SbPageWriter *writer, SbBlock *block, SbWord **words, guint count,
                   const char *gap);

/* Ends a line that the layout broke. */
void sb_spans_wrap (SbBlock *block);
