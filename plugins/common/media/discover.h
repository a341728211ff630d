/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/media/elements.h"
#include "common/media/media.h"

/* Gets the @index'th pad of a demuxer, on any thread, and links it or not. */
typedef void (*SbPadFunc) (GstPad *pad, guint index, gpointer user_data);

/* Starts @chain with the file and its demuxer. */
void sb_chain_add_demuxer (SbChain *chain, const SbContainer *container, SbPadFunc func,
                           gpointer user_data);

/* Adds the parser that a codec's packets need after this container's demuxer, if any. */
void sb_chain_add_parser (SbChain *chain, const SbContainer *container, const SbCodec *codec);

/* Where @pts falls on the demuxer's clock. */
double sb_container_get_time (const SbContainer *container, const GstSegment *segment,
                              GstClockTime pts);

/* Reads the start of the file for its tracks, its tags and the duration that it states. */
gboolean sb_media_discover (SbMedia *media, GError **error);

void sb_track_free (SbTrack *track);

/* When a packet of @track is played, in its media's time. */
double sb_track_get_time (const SbTrack *track, const GstSegment *segment, GstClockTime pts);
