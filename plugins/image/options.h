/* SPDX-License-Identifier: MIT */

/* Reads the options of a method or of a pipeline's step, which the host has checked. */

#pragma once

#include "base/json.h"
#include "pixels.h"

double sb_option_number (SbJson options, const char *name, double fallback);
gboolean sb_option_is_true (SbJson options, const char *name);
gboolean sb_option_equals (SbJson options, const char *name, const char *value);

/* An absent colour is transparent. */
gboolean sb_option_color (SbJson options, const char *name, SbColor *color, GError **error);

/* Moves @box to the side of a larger or smaller area that the option names, @margin from the edge.
 */
void sb_option_place (SbJson options, const char *name, int width, int height, int margin,
                      VipsRect *box);
