/* SPDX-License-Identifier: MIT */

/* The chunks of a PNG, for what libvips does not read or write: animation, and in 8.14 EXIF. */

#pragma once

#include "common/picture/libvips.h"

#define SB_PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define SB_PNG_SIGNATURE_BYTES 8

typedef struct
{
  const guchar *file;
  gsize file_length, next;

  char type[5];
  const guchar *data;
  gsize length;
} SbChunk;

/* Stands before the first chunk. */
SbChunk sb_png_start (const guchar *file, gsize length);
SbChunk sb_png_start_source (VipsSource *source);

/* These return FALSE at the end, or where the file is cut short. */
gboolean sb_png_next (SbChunk *chunk);
gboolean sb_png_find (SbChunk *chunk, const char *type);

void sb_png_append (GByteArray *png, const char *type, const guchar *data, gsize length);

/* Gives @image the EXIF of @source, with its orientation, unless libvips has done so. */
void sb_png_read_exif (VipsSource *source, VipsImage *image);
