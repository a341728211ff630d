/* SPDX-License-Identifier: MIT */

/* What kind of file an input is, and whether all of it is there. */

#pragma once

#include <gst/gst.h>

typedef struct
{
  char *path;
  int fd;
  goffset start; /* of what lies between the ID3 tags */
  goffset end;
  const char *format;
  const char *demuxer;
  gboolean is_indexed; /* it states its duration, and can be entered anywhere */
  gboolean is_chained;
  gboolean is_multiplex;   /* MPEG-TS or PS, whose packets are not whole frames */
  gboolean has_full_range; /* by what an MP4 says of its video */
  char odd_codec[48];      /* what a WAV or AIFF states, if its demuxer may not know that; or "" */
  GstTagList *tags;

  /* A duration that the demuxer is not to see, and where its four bytes are; or both 0. */
  double duration;
  goffset blank;

  /* What an MP3's encoder added before the sound; the length that MP3 or FLAC states, or 0. */
  int n_delay_frames;
  gint64 n_frames;

  /* The seconds by which Matroska says that AAC's times are late. Its demuxer ignores that. */
  double aac_delay;
} SbContainer;

/* Takes @fd. Clear @container also after a failure. */
gboolean sb_container_open (SbContainer *container, const char *path, int fd, GError **error);
void sb_container_clear (SbContainer *container);

/* For when the demuxer has failed: blames an odd codec, or else the file. Returns FALSE. */
gboolean sb_container_fail_demuxing (const SbContainer *container, const char *reason,
                                     GError **error);

/* Blames the file. Returns FALSE. */
gboolean sb_container_fail (const SbContainer *container, const char *reason, GError **error);
