/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/capability.h"

typedef struct
{
  double rgba[4]; /* from 0 to 255 */
} SbColor;

/* An absent colour is transparent. */
gboolean sb_option_color (SbJson options, const char *name, SbColor *color, GError **error);
