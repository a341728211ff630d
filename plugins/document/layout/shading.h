/* SPDX-License-Identifier: MIT */

/* Filled rectangles. Where a colour ends, the eye sees a rule. */

#pragma once

#include "document/layout/print.h"

typedef struct
{
  SbArea area;
  guint colour;
} SbShade;

/* Adds @shade to @shades, unless it only paints over its own colour. */
void sb_shading_add (GArray *shades, SbShade shade);

/* Adds the outline of each colour to the rules of @print. */
void sb_shading_outline (const GArray *shades, SbPrint *print);
