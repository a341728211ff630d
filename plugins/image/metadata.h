/* SPDX-License-Identifier: MIT */

/* What a file says about its picture: EXIF, XMP and IPTC. */

#pragma once

#include "common/picture/formats.h"

/* Replaces the metadata of @image, which nothing else may be using, with the capture date
 * of @original, or with all that it has if @keeps_all. */
void sb_metadata_carry (VipsImage *image, VipsImage *original, const SbFormat *format,
                        gboolean keeps_all);

/* Adds an object of the EXIF tags of @image. */
void sb_metadata_add_exif (GString *out, const char *key, VipsImage *image);

/* Returns: (nullable): the EXIF fields of @image as the block that a JPEG has. It reads no pixel.
 */
GBytes *sb_metadata_pack_exif (VipsImage *image);
