/* SPDX-License-Identifier: MIT */

/* Makes HDR and wide-gamut frames into ordinary ones: 8-bit I420 in BT.709. */

#pragma once

#include <gst/video/video.h>

typedef struct SbToneMap SbToneMap;

/* Whether a track or a frame with @caps is HLG or PQ. */
gboolean sb_caps_is_hdr (GstCaps *caps);

/* Whether it would look pale if it were shown as ordinary video. */
gboolean sb_caps_needs_tone_map (GstCaps *caps);

/* For frames with @caps. Sets @result to what they become. */
SbToneMap *sb_tone_map_new (GstCaps *caps, GstVideoInfo *result);
void sb_tone_map_free (SbToneMap *map);

/* Returns: (transfer full): NULL if @buffer is too small to be a frame. */
GstBuffer *sb_tone_map_apply (SbToneMap *map, GstBuffer *buffer);
