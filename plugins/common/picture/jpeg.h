/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/picture/libvips.h"

/* Decodes a photo into memory, smaller by @shrink, which is 1, 2, 4 or 8. It gets the metadata
 * of @header. Returns NULL for one that is large, in CMYK or in any way damaged: libvips
 * is then the one to read it, or to say what is wrong. */
VipsImage *sb_jpeg_load_small (VipsSource *source, VipsImage *header, int shrink);
