/* SPDX-License-Identifier: MIT */

/* BMP. libvips would hand it to ImageMagick, and so open all of its decoders. GdkPixbuf's loaders
 * start another program from version 2.44 on, which the sandbox does not allow. */

#pragma once

#include "common/picture/libvips.h"

/* Reads only the header. These return -1 as libvips does. */
int sb_bmp_measure (VipsSource *source, VipsRect *size);

int sb_bmp_load (VipsSource *source, VipsImage **out);
