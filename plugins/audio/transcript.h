/* SPDX-License-Identifier: MIT */

/* Groups recognised words into segments that each fit a subtitle. */

#pragma once

#include <glib.h>

typedef struct
{
  double start;
  double end;
  const char *text;
} SbWord;

typedef struct
{
  GString *text;
  GString *segments; /* an open JSON array */
} SbTranscript;

/* Adds the words of one utterance, which are in order. */
void sb_transcript_add (SbTranscript *transcript, const SbWord *words, guint n_words);
