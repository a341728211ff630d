/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/picture/libvips.h"

/* Whether @in is 8-bit RGB in memory, and becomes moderately smaller. */
gboolean sb_reduce_suits (VipsImage *in, int width, int height);

/* Scales such an image with the same Lanczos filter as vips_resize(). */
int sb_reduce (VipsImage *in, VipsImage **out, int width, int height);
