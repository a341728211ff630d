/* SPDX-License-Identifier: MIT */

/* Reading order: row by row, but columns of prose one after the other. */

#pragma once

#include <poppler.h>

/* A run of text on one line. y grows downwards. */
typedef struct
{
  const char *text;
  gsize length;
  double left, right;
  double middle, height;
} SbPiece;

/* Reorders @pieces, and gives their text. A wide gap in a row becomes a tab. */
char *sb_layout_arrange (GArray *pieces);

char *sb_layout_read_page (PopplerPage *page);

/* Of the scripts that have no spaces between their words. */
gboolean sb_layout_is_unspaced (gunichar character);
