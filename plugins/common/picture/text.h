/* SPDX-License-Identifier: MIT */

/* Draws plain text, in the system's fonts. */

#pragma once

#include "common/picture/pixels.h"

typedef struct
{
  const char *font; /* a family */
  double size;      /* in pixels */
  SbColor color;
  int max_width; /* longer lines are wrapped */
  int max_height;
} SbTextStyle;

/* Returns the text on a transparent ground, made smaller if that is needed to fit. */
VipsImage *sb_text_draw (const char *text, const SbTextStyle *style, GError **error);
