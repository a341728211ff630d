/* SPDX-License-Identifier: MIT */

/* Puts right what GStreamer's demuxers and parsers state wrongly, or not at all, as it passes. */

#pragma once

#include "common/media/container.h"

/* For each pad of @container's demuxer. */
void sb_repair_demuxed (GstPad *pad, const SbContainer *container);

/* Whether packets with @caps get their times by being counted, so that none may be skipped. */
gboolean sb_repair_counts_packets (const SbContainer *container, GstCaps *caps);

/* For the pad by which frames leave mpegvideoparse. */
void sb_repair_mpeg_video (GstPad *pad, const SbContainer *container);
