/* SPDX-License-Identifier: MIT */

/* What libvips does not tell of an AVIF or HEIC. Such a file is a tree of boxes, as an MP4 is. */

#pragma once

#include "common/picture/nclx.h"

gboolean sb_heif_is_truncated (const guchar *bytes, gsize length);

/* The frames of its animation, which libvips cannot decode, or 0. */
int sb_heif_count_frames (VipsSource *source);

/* Of its main image. All is 0 if it has no such description. */
SbNclx sb_heif_read_nclx (VipsSource *source);
