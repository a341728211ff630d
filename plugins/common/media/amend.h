/* SPDX-License-Identifier: MIT */

/* What GStreamer's muxers leave out of a header, put in on its way to the file. */

#pragma once

#include <gst/video/video.h>

typedef struct
{
  /* An encoder starts with @delay frames of its own, and pads the end. With the true length
   * stated, players cut both off, so an edit neither shifts the sound nor makes it longer. */
  int delay;
  int rate;
  gint64 n_frames; /* final before the muxer gets the end of the stream */

  GstVideoOrientationMethod orientation; /* of a video that is copied */
  guint32 n_packets;                     /* private */
} SbAmendment;

/* Probes for the buffers that leave mp4mux and xingmux. They take an SbAmendment. */
GstPadProbeReturn sb_amend_mp4 (GstPad *pad, GstPadProbeInfo *info, gpointer user_data);
GstPadProbeReturn sb_amend_mp3 (GstPad *pad, GstPadProbeInfo *info, gpointer user_data);
