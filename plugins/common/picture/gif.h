/* SPDX-License-Identifier: MIT */

/* libvips takes an animation that is cut short for a whole one with fewer frames. */

#pragma once

#include "common/picture/libvips.h"

/* Whether the file ends inside a block. Many whole files lack only the final marker. */
gboolean sb_gif_is_truncated (VipsSource *source);
