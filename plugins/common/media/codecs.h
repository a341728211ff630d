/* SPDX-License-Identifier: MIT */

#pragma once

#include <gst/gst.h>

typedef struct
{
  const char *caps;
  const char *name;    /* as ffprobe has it */
  const char *parser;  /* or NULL */
  const char *decoder; /* NULL for raw data */
} SbCodec;

/* Returns NULL for one that cannot be decoded. */
const SbCodec *sb_codec_find (GstCaps *caps);

/* The 14 that a frame can have, in kbit/s and rising, and then a 0. */
const int *sb_mp3_get_bitrates (int sample_rate);
