/* SPDX-License-Identifier: MIT */

/* Decoding and encoding pictures, with libvips. That takes longer to load than most calls take to
 * run, so it is behind a module of its own, which is loaded on first use. Any thread may call it.
 */

#pragma once

#include <glib.h>

typedef struct
{
  GBytes *bytes;
  const char *name; /* for messages */
  guint page;       /* from 1, or 0 for the main image */
} SbPictureFile;

typedef struct
{
  int width, height;   /* upright */
  double x_dpi, y_dpi; /* upright too */
  int orientation;     /* as EXIF numbers it */
  guint n_pages;       /* of a TIFF, AVIF or HEIC, if page 0 was asked for; otherwise 1 */
  guint n_frames;      /* of an animation, whose first is all that is decoded; otherwise 1 */
  gboolean is_lossy;
  gboolean is_drawing;
} SbPictureFacts;

/* 8 bits a band, in sRGB. */
typedef struct
{
  guint8 *data;
  int width, height;
  int n_bands; /* 3, or 4 with alpha */
  int stride;
} SbPixels;

typedef struct
{
  gboolean (*start) (GError **error);

  /* Reads only the header. */
  gboolean (*inspect) (const SbPictureFile *file, SbPictureFacts *facts, GError **error);

  /* Upright, and at the size that @pixels has. It sets the other members; free the data. */
  gboolean (*decode) (const SbPictureFile *file, SbPixels *pixels, GError **error);

  /* A JPEG, or with a @quality of 0 a PNG. It has no metadata but for @dpi. */
  GBytes *(*encode) (const SbPixels *pixels, int quality, double dpi, GError **error);
} SbCodec;

/* The module's one symbol. */
__attribute__ ((visibility ("default"))) extern const SbCodec sb_codec;

/* In codec-loader.c. It finds codec.so beside the plugin's own module. */
const SbCodec *sb_codec_get (GError **error);
