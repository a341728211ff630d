/* SPDX-License-Identifier: MIT */

/* The curves and their constants are those of ITU-R BT.2100. */

#include "light.h"

#include <math.h>
#include <string.h>

/* In cd/m². BT.2408 puts paper white here. */
#define WHITE_NITS 203.0
#define PQ_NITS 10000.0

/* HLG's reference screen. Most PQ video is graded for one like it. */
#define USUAL_PEAK_NITS 1000.0
#define HLG_SYSTEM_GAMMA 1.2

/* The system gamma is applied to each of R, G and B, as by FFmpeg's zscale, and not to their
 * luminance. Greys are the same, colours a little stronger, and one table does it. */
static double
hlg_to_nits (double signal)
{
  double scene = signal <= 0.5 ? signal * signal / 3
                               : (exp ((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;

  return USUAL_PEAK_NITS * pow (scene, HLG_SYSTEM_GAMMA);
}

static double
pq_to_nits (double signal)
{
  double root = pow (signal, 1 / 78.84375);

  return PQ_NITS *
         pow (fmax (root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

double
sb_light_from_signal (GstVideoTransferFunction transfer, double signal)
{
  if (transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return hlg_to_nits (signal) / WHITE_NITS;
  if (transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    return pq_to_nits (signal) / WHITE_NITS;
  return pow (signal, SB_SCREEN_GAMMA);
}

/* PQ video may state its brightest pixel, or else the screen that it was graded on.
 * Either is 0 where the encoder did not know. */
static double
find_pq_peak_nits (GstCaps *caps)
{
  GstVideoMasteringDisplayInfo screen;
  GstVideoContentLightLevel content;

  if (gst_video_content_light_level_from_caps (&content, caps) &&
      content.max_content_light_level > 0)
    return content.max_content_light_level;
  if (gst_video_mastering_display_info_from_caps (&screen, caps) &&
      screen.max_display_mastering_luminance / 1e4 >= WHITE_NITS)
    return screen.max_display_mastering_luminance / 1e4;
  return USUAL_PEAK_NITS;
}

double
sb_light_find_peak (GstVideoTransferFunction transfer, GstCaps *caps)
{
  double nits = transfer == GST_VIDEO_TRANSFER_SMPTE2084      ? find_pq_peak_nits (caps)
                : transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67 ? USUAL_PEAK_NITS
                                                              : WHITE_NITS;

  return CLAMP (nits, WHITE_NITS, PQ_NITS) / WHITE_NITS;
}

gboolean
sb_light_get_gamut (GstVideoColorPrimaries primaries, float matrix[3][3])
{
  static const float same[3][3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
  static const float bt2020[3][3] = {
    { 1.6605F, -0.5876F, -0.0729F },
    { -0.1246F, 1.1329F, -0.0083F },
    { -0.0182F, -0.1006F, 1.1188F },
  };
  static const float display_p3[3][3] = {
    { 1.2249F, -0.2249F, 0 },
    { -0.0421F, 1.0421F, 0 },
    { -0.0196F, -0.0786F, 1.0982F },
  };
  const float (*found)[3] = primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020       ? bt2020
                            : primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432 ? display_p3
                                                                                : same;

  memcpy (matrix, found, sizeof same);
  return found != same;
}
