/* SPDX-License-Identifier: MIT */

/* Operations on one frame that several steps share.
 *
 * As in libvips, each returns 0 and a new reference in @out, or -1 with a
 * reason in libvips's error buffer. */

#pragma once

#include "common/color.h"
#include "common/picture/libvips.h"

typedef int (*SbFrameFunc) (VipsImage *in, VipsImage **out, gconstpointer data);

int sb_pixels_keep (VipsImage *in, VipsImage **out);

/* Rounds to 8 bits. */
int sb_pixels_round (VipsImage *in, VipsImage **out);

/* Any image to 8-bit sRGB, with three bands or four. */
int sb_pixels_to_srgb (VipsImage *in, VipsImage **out);

/* Adds an opaque alpha band if @is_needed and there is none. */
int sb_pixels_add_alpha (VipsImage *in, VipsImage **out, gboolean is_needed);

/* Runs a @func that mixes neighbours, without letting the colour of transparent ones show. */
int sb_pixels_mix (VipsImage *in, VipsImage **out, SbFrameFunc func, gconstpointer data);

int sb_pixels_scale (VipsImage *in, VipsImage **out, int width, int height);

/* Puts @in on a canvas of @background, at the position and of the size that @canvas gives. */
int sb_pixels_embed (VipsImage *in, VipsImage **out, const VipsRect *canvas,
                     const SbColor *background);

/* An SbFrameFunc, whose @data is the VipsRect to keep. */
int sb_pixels_crop (VipsImage *in, VipsImage **out, gconstpointer data);

/* An SbFrameFunc that removes alpha. @data is the SbColor behind, which itself lies on white. */
int sb_pixels_flatten (VipsImage *in, VipsImage **out, gconstpointer data);
