/* SPDX-License-Identifier: MIT */

/* Reads SubRip subtitles, and the WebVTT that meeting apps write. */

#pragma once

#include <glib.h>

typedef struct
{
  double start;
  double end;
  char *text; /* plain */
} SbCue;

/* Returns: (element-type SbCue): at least one, by their starts. @path is for messages. */
GArray *sb_srt_parse (const char *text, const char *path, GError **error);
