/* SPDX-License-Identifier: MIT */

/* Gives one track's samples, one at a time. Each reader has a pipeline to itself, so
 * none waits for another, however the file is interleaved. */

#pragma once

#include "common/media/media.h"

typedef struct SbReader SbReader;

/* Decodes to @caps. With NULL, gives the packets as they are. */
SbReader *sb_reader_new (const SbTrack *track, GstCaps *caps, GError **error);
void sb_reader_free (SbReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReader, sb_reader_free)

/* Skips ahead to a keyframe at or before @time. Samples from earlier still may come first. */
gboolean sb_reader_skip (SbReader *reader, double time, GError **error);

/* Says that no frame is wanted which has left the screen by @time, so that fewer are decoded. */
void sb_reader_aim (SbReader *reader, double time);

/* @sample is NULL at the end. */
gboolean sb_reader_pull (SbReader *reader, GstSample **sample, GError **error);

/* When @sample is played, or NAN. */
double sb_sample_get_time (GstSample *sample, const SbTrack *track);
