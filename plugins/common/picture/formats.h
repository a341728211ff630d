/* SPDX-License-Identifier: MIT */

/* The formats that are read and written, and the part of libvips that they need. */

#pragma once

#include "common/picture/libvips.h"

typedef enum
{
  SB_FORMAT_JPEG,
  SB_FORMAT_PNG,
  SB_FORMAT_WEBP,
  SB_FORMAT_GIF,
  SB_FORMAT_TIFF,
  SB_FORMAT_AVIF,
  SB_FORMAT_HEIC,
  SB_FORMAT_BMP,
  SB_FORMAT_SVG,
} SbFormatId;

typedef struct
{
  const char *name;
  const char *loader;    /* NULL if libvips has none */
  const char *extension; /* NULL if it is only read */
  SbFormatId id;
  int max_side;
  gboolean has_frames;
  gboolean loads_scaled;
} SbFormat;

/* Starts libvips with the loaders of these formats, and no other. */
gboolean sb_formats_init (GError **error);

const SbFormat *sb_format_by_name (const char *name);

/* Goes by the content. @path is for messages. */
const SbFormat *sb_format_detect (VipsSource *source, const char *path, GError **error);

/* Loads the codec of @format, if that is a module. */
gboolean sb_format_prepare (const SbFormat *format, GError **error);
