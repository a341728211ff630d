/* SPDX-License-Identifier: MIT */

/* The words that tesseract gives. */

#pragma once

#include "document/layout/scan.h"

#include <cairo.h>

/* Areas are in pixels. */
typedef struct
{
  SbArea area, line;
  float confidence; /* of 100 */
  const char *text;
  gboolean starts_line;
} SbToken;

/* @table is tesseract's TSV. The texts go in @strings. */
GArray *sb_tokens_parse (const char *table, GStringChunk *strings);

double sb_tokens_measure_confidence (const GArray *tokens);

/* Whether most of their letters are. */
gboolean sb_tokens_are_japanese (const GArray *tokens);
gboolean sb_token_is_latin (const SbToken *token);

/* The box of a Japanese word may miss a character, and so leave a gap in a sentence. This narrows
 * such gaps to what is blank in @scan. For lines that run across. */
void sb_tokens_close_gaps (GArray *tokens, const SbScan *scan);

/* Replaces each Latin word by the Japanese that @second has in its place, if that is surer. */
void sb_tokens_prefer_japanese (GArray *tokens, const GArray *second, GStringChunk *strings);

/* Adds them to @print, which has its rules already, and scales all of it to about points.
 * Returns the way back to pixels. */
cairo_matrix_t sb_tokens_add_words (const GArray *tokens, gboolean has_japanese,
                                    gboolean is_vertical, SbPrint *print);
