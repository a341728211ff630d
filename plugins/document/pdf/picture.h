/* SPDX-License-Identifier: MIT */

/* Image files. A TIFF may have several pages. */

#pragma once

#include "document/source.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

gboolean sb_picture_is_jpeg (const SbSource *source);
guint sb_picture_count (const SbSource *source);

/* As it is stored, with no side longer than @max_side. Its option "orientation" is EXIF's. */
GdkPixbuf *sb_picture_load (const SbSource *source, guint number, int max_side, GError **error);

/* Upright, on white, and without alpha. */
GdkPixbuf *sb_picture_flatten (GdkPixbuf *picture);

/* Its height as it is shown, over its height in pixels: a fax's pixels are not square. */
double sb_picture_get_stretch (GdkPixbuf *picture);

/* Appends its rows as grey, or as RGB. */
void sb_picture_pack (GdkPixbuf *flat, gboolean as_grey, GByteArray *out);
