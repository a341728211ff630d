/* SPDX-License-Identifier: MIT */

/* Keeps from the decoder those frames of H.264 that are neither shown nor referred to. On the
 * way from a keyframe to a time, that is up to half of them. */

#pragma once

#include "common/media/media.h"

typedef struct
{
  const SbTrack *track;
  _Atomic double goal; /* no earlier time will be shown */

  /* These are the demuxer's thread's. */
  GstSegment segment;
  guint length_bytes;  /* before each unit of a packet, or 0 if this is not such H.264 */
  GstClockTime latest; /* of the frames so far that are shown by the goal */
  guint n_spared;
} SbShortcut;

/* @pad is the demuxer's, and must stop before @shortcut is freed. */
void sb_shortcut_attach (SbShortcut *shortcut, GstPad *pad);
