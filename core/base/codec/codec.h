/* SPDX-License-Identifier: MIT */

/* One shape for the encoders and decoders of zlib, brotli and zstd. */

#pragma once

#include <glib.h>

/* A codec advances @input and @output past what it has read and written. */
typedef struct
{
  const guint8 *input;
  gsize input_left;
  guint8 *output;
  gsize output_left;
  int flush; /* in the library's own numbers */

  gboolean has_ended;
  int error_number;    /* the library's own */
  const char *problem; /* static; NULL unless the step failed */
} SbCodecStep;

typedef struct
{
  /* Works until the input is used up, the output is full or the data has ended. */
  void (*run) (gpointer state, SbCodecStep *step);
  gboolean (*set_parameter) (gpointer state, int key, int value);
  GDestroyNotify free;
} SbCodecClass;

/* @state is NULL if the library refused to start, and once the codec is closed. */
typedef struct
{
  const SbCodecClass *class;
  gpointer state;
} SbCodec;

typedef struct
{
  int window_bits; /* as zlib takes it: the sign and the high bits choose the wrapper */
  int level;
  int mem_level;
  int strategy;
} SbZlibOptions;

/* @dictionary may be empty, and @pledged_bytes -1. zlib's one parameter has a
 * strategy for its key and a level for its value, and must follow a flush. */
SbCodec sb_codec_zlib (gboolean encodes, const SbZlibOptions *options, GBytes *dictionary);
SbCodec sb_codec_zstd (gboolean encodes, GBytes *dictionary, gint64 pledged_bytes);
SbCodec sb_codec_brotli (gboolean encodes);
