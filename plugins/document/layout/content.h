/* SPDX-License-Identifier: MIT */

/* The operators of a PDF's content stream. qpdf's parser is not in its C interface. */

#pragma once

#include <glib.h>

#define SB_CONTENT_MAX_NUMBERS 6

/* An operator's name as a number, for a switch. */
#define SB_OPERATOR(first, second) ((first) | (second) << 8)

typedef struct
{
  const char *next, *end;

  /* The operands of the last operator. */
  double numbers[SB_CONTENT_MAX_NUMBERS];
  guint n_numbers;
  const char *name; /* with its slash, or NULL */
  gsize name_length;
} SbContent;

/* Returns the next operator, or 0 at the end. It passes over an inline image's data. */
guint sb_content_next (SbContent *content);
