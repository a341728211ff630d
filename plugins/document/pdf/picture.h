/* SPDX-License-Identifier: MIT */

/* Image files. A TIFF, AVIF or HEIC may have several pages.
 *
 * GdkPixbuf only holds pixels here. Do not use its loaders and savers: from version 2.44 on they
 * start another program, which the sandbox does not allow. */

#pragma once

#include "common/picture/codec.h"
#include "document/source.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* As libvips assumes of a file that does not say. */
#define SB_PICTURE_DEFAULT_DPI 72

gboolean sb_picture_inspect (const SbPictureFile *file, SbPictureFacts *facts, GError **error);

/* Upright and in sRGB, at @scale times the size in @facts. It has the options "x-dpi" and "y-dpi",
 * which are those of the file. */
GdkPixbuf *sb_picture_decode (const SbPictureFile *file, const SbPictureFacts *facts, double scale,
                              GError **error);

/* A JPEG, which needs a @picture without alpha, or with a @quality of 0 a PNG. */
GBytes *sb_picture_encode (GdkPixbuf *picture, int quality, double dpi, GError **error);

/* 1 for a damaged file, which fails when it is loaded. */
guint sb_picture_count (const SbSource *source);

/* Decodes page @number, with no side longer than @max_side. */
GdkPixbuf *sb_picture_load_with_facts (const SbSource *source, guint number, int max_side,
                                       SbPictureFacts *facts, GError **error);
GdkPixbuf *sb_picture_load (const SbSource *source, guint number, int max_side, GError **error);

/* On white, and without alpha. */
GdkPixbuf *sb_picture_flatten (GdkPixbuf *picture);

/* Its height as it is shown, over its height in pixels: a fax's pixels are not square. */
double sb_picture_get_stretch (GdkPixbuf *picture);

/* Appends its rows as grey, or as RGB. */
void sb_picture_pack (GdkPixbuf *flat, gboolean as_grey, GByteArray *out);
