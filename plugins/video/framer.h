/* SPDX-License-Identifier: MIT */

/* Makes stored frames into frames of the result: cropped, scaled, upright and in its colours. */

#pragma once

#include <gst/video/video.h>

#include "common/media/media.h"

typedef enum
{
  SB_FIT_CONTAIN,
  SB_FIT_COVER,
  SB_FIT_FILL,
} SbFit;

typedef struct
{
  double left, top, width, height;
} SbArea;

typedef struct
{
  SbArea area; /* what is kept, in fractions of the upright frame */
  GstVideoOrientationMethod turn;
  SbFit fit;
} SbView;

#define SB_VIEW_WHOLE ((SbView){ { 0, 0, 1, 1 } })

typedef struct SbFramer SbFramer;

/* For frames with @caps, which are stored in @orientation. @target is I420 or RGB. */
SbFramer *sb_framer_new (GstCaps *caps, GstVideoOrientationMethod orientation, const SbView *view,
                         const GstVideoInfo *target, GError **error);
void sb_framer_free (SbFramer *framer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFramer, sb_framer_free)

/* Returns: (transfer full): a buffer that may share @frame's memory. */
GstBuffer *sb_framer_apply (SbFramer *framer, GstBuffer *frame, GError **error);

/* A frame that names no matrix has BT.601's, as FFmpeg writes and reads it. */
GstVideoColorimetry sb_caps_get_colorimetry (GstCaps *caps, gboolean *is_stated);

GstVideoOrientationMethod sb_track_get_orientation (const SbTrack *track);

/* Upright, in square pixels. */
void sb_track_get_size (const SbTrack *track, int *width, int *height);

/* In an I420 frame, luma becomes @gain × luma + @offset, and chroma is multiplied. */
void sb_frame_map_tones (GstVideoFrame *frame, const GstVideoRectangle *area, double gain,
                         double offset, double chroma_gain);
