/* SPDX-License-Identifier: MIT */

/* What light a video's signal stands for. Light is linear, and 1 is the white of paper,
 * which is as bright as ordinary video gets. */

#pragma once

#include <gst/video/video.h>

/* Ordinary video is made for a screen with this gamma (BT.1886). */
#define SB_SCREEN_GAMMA 2.4

/* @signal is one of R′, G′ and B′, from 0 to 1. */
double sb_light_from_signal (GstVideoTransferFunction transfer, double signal);

/* The brightest light to expect of frames with @caps. It is at least 1. */
double sb_light_find_peak (GstVideoTransferFunction transfer, GstCaps *caps);

/* Sets @matrix, which takes RGB in @primaries to the same colour in BT.709's.
 * Returns FALSE, with one that changes nothing, if they are not much wider than those. */
gboolean sb_light_get_gamut (GstVideoColorPrimaries primaries, float matrix[3][3]);
