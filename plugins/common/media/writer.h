/* SPDX-License-Identifier: MIT */

/* One output: tracks that are pushed into, their encoders, and a muxer. */

#pragma once

#include "common/capability.h"
#include "common/media/amend.h"
#include "common/media/elements.h"

typedef struct
{
  sunaba_output *output;
  SbPipeline *pipeline;
  GstElement *muxer;
  GPtrArray *feeds;
  int n_begun; /* of the tracks, those that have reached the muxer */
  SbAmendment amendment;
} SbWriter;

/* @muxer is NULL for an encoder that writes a whole file. */
SbWriter *sb_writer_new (SbJob *job, const char *name, const char *muxer, GError **error);
void sb_writer_free (SbWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbWriter, sb_writer_free)

/* Starts a track's chain with a queue, at which a push waits while it holds @max_buffers.
 * Of two tracks, the one that is pushed ahead must have 0, for no limit: the muxer takes
 * none of it until the other's encoder has caught up. */
SbChain sb_writer_begin_track (SbWriter *writer, int max_buffers);

/* Links @chain to the muxer. Returns: (transfer none): the pad to push buffers of @caps into. */
GstPad *sb_writer_end_track (SbWriter *writer, SbChain *chain, GstCaps *caps, GError **error);

/* After the last track. Takes @tags. */
void sb_writer_start (SbWriter *writer, GstTagList *tags);

/* Takes @buffer. NULL ends the track. */
gboolean sb_writer_push (SbWriter *writer, GstPad *feed, GstBuffer *buffer, GError **error);

/* Ends the tracks, and waits until all is written. */
gboolean sb_writer_finish (SbWriter *writer, GError **error);
