/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/picture/pixels.h"

/* Moves @box to the side of a larger or smaller area that the option names, @margin from the edge.
 */
void sb_option_place (SbJson options, const char *name, int width, int height, int margin,
                      VipsRect *box);
