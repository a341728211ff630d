/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/picture/libvips.h"

/* Writes a PNG with what libvips leaves out: the frames of @strip as an animation, and
 * @exif, which may be NULL. */
int sb_png_save (VipsImage *strip, VipsTarget *target, GBytes *exif);
