/* SPDX-License-Identifier: MIT */

/* A track on its way into the output. */

#pragma once

#include "film.h"

typedef struct SbLane SbLane;

struct SbLane
{
  /* Pushes a little more. After the last, it sets has_ended. */
  gboolean (*advance) (SbLane *lane, GError **error);
  void (*clear) (SbLane *lane);
  SbWriter *writer;
  GstPad *feed;
  double time; /* up to which it has been pushed */
  gboolean has_ended;
};

void sb_lane_free (SbLane *lane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLane, sb_lane_free)

/* A picture's queue holds this many, so that a push waits for the encoder. Sound's has no limit. */
#define SB_QUEUED_FRAMES 3

/* In encode.c. @codec is "h264" or "vp9". */
SbLane *sb_lane_encode_film (SbWriter *writer, SbFilm *film, const char *codec, GError **error);

/* Takes @sound. */
SbLane *sb_lane_encode_sound (SbWriter *writer, SbSound *sound, const SbEncoding *encoding,
                              GError **error);

/* In copy.c. Copies the packets up to @end, with @start as the output's zero. For video,
 * @start is moved back to a keyframe. */
SbLane *sb_lane_copy (SbWriter *writer, const SbTrack *track, double *start, double end,
                      GError **error);
