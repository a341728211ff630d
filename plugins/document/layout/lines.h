/* SPDX-License-Identifier: MIT */

/* Words gathered into lines, and what can be told from their text. */

#pragma once

#include "document/layout/print.h"

/* Words with no more than a space between them: a line of prose, or of one cell. */
typedef struct
{
  SbArea area;
  float height; /* of its main font */
  SbWord **words;
  guint n_words;
} SbPiece;

/* The pieces that stand side by side, from the left. */
typedef struct
{
  SbArea area;
  float height, middle; /* of its main font */
  SbPiece *pieces;
  guint n_pieces;
  SbWord **words;
  guint n_words;
} SbTextLine;

typedef struct
{
  SbTextLine *lines; /* from the top */
  guint count;
  SbPiece *pieces;
  guint n_pieces;
} SbLines;

/* Sorts @words, so that those of neighbouring lines are neighbours too. The result points into
 * them. A rule of @print between two words parts them, however close they are. */
SbLines *sb_lines_new (const SbPrint *print, SbWord **words, guint count);
void sb_lines_free (SbLines *lines);

/* How many words the lines from @first to before @end have. */
guint sb_lines_count_words (const SbTextLine *first, const SbTextLine *end);

/* 1 for a letter that is written from the left, -1 for one from the right, and otherwise 0. */
int sb_get_lean (gunichar character);

gboolean sb_word_is_bullet (const SbWord *word);

/* Such as "3." or "(b)". */
gboolean sb_word_is_ordinal (const SbWord *word);

/* A rule as a typewriter makes it. */
gboolean sb_word_is_dashes (const SbWord *word);

/* A figure, or a dash that stands for one. */
gboolean sb_piece_is_number (const SbPiece *piece);

/* As wide as a line of prose. */
gboolean sb_piece_is_wide (const SbPiece *piece);
gboolean sb_piece_is_bold (const SbPiece *piece);
gunichar sb_piece_get_first (const SbPiece *piece);
gunichar sb_piece_get_last (const SbPiece *piece);

/* How much room the line above would have needed to take the first word of @piece. */
float sb_piece_measure_start (const SbPiece *piece);

/* How many of its last words are dots that lead the eye to the next column. */
guint sb_piece_count_leaders (const SbPiece *piece);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLines, sb_lines_free)
