/* SPDX-License-Identifier: MIT */

/* A JPEG that is embedded without being encoded again. */

#pragma once

#include <glib.h>

typedef struct
{
  /* Only what a decoder needs, and the profile. So it has no EXIF, XMP, IPTC, comment or thumbnail,
   * and nothing after its end, where phones put further images and films. */
  GByteArray *bytes;
  GByteArray *profile; /* empty if it has none */
  int width, height, channels;
  gboolean is_inverted;
} SbJpeg;

/* Returns: (nullable): NULL unless @file is a whole JPEG, of a kind that a PDF can hold. */
SbJpeg *sb_jpeg_new (GBytes *file);
void sb_jpeg_free (SbJpeg *jpeg);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbJpeg, sb_jpeg_free)
