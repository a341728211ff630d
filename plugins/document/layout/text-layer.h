/* SPDX-License-Identifier: MIT */

/* A page's characters and their places, as poppler gives them. */

#pragma once

#include "document/layout/print.h"

#include <poppler.h>

typedef struct
{
  SbArea area;
  gunichar character; /* a space or a line feed where poppler ends a word or a line */
  guint style;
  const char *link;
} SbGlyph;

/* Within a word, they are in the order in which they stand, whatever the script. */
GArray *sb_text_layer_read (PopplerPage *page, gboolean with_fonts);
