/* SPDX-License-Identifier: MIT */

#include "common/media/codecs.h"

static const SbCodec codecs[] = {
  { "video/x-h264", "h264", "h264parse", "avdec_h264" },
  { "video/x-h265", "hevc", "h265parse", "avdec_h265" },
  { "video/x-vp8", "vp8", NULL, "avdec_vp8" },
  { "video/x-vp9", "vp9", NULL, "avdec_vp9" },
  { "video/x-av1", "av1", "av1parse", "av1dec" },
  { "video/mpeg, mpegversion=4", "mpeg4", "mpeg4videoparse", "avdec_mpeg4" },
  { "video/x-divx; video/x-xvid", "mpeg4", NULL, "avdec_mpeg4" },
  { "video/x-h263", "h263", NULL, "avdec_h263" },
  { "video/x-prores", "prores", NULL, "avdec_prores" },
  { "video/x-ffv", "ffv1", NULL, "avdec_ffv1" },
  { "image/jpeg", "mjpeg", NULL, "jpegdec" },
  { "video/x-raw", "rawvideo" },

  { "audio/mpeg, mpegversion=1", "mp3", "mpegaudioparse", "mpg123audiodec" },
  { "audio/mpeg", "aac", "aacparse", "avdec_aac" },
  { "audio/x-opus", "opus", NULL, "opusdec" },
  { "audio/x-vorbis", "vorbis", NULL, "vorbisdec" },
  { "audio/x-flac", "flac", "flacparse", "flacdec" },
  { "audio/x-alac", "alac", NULL, "avdec_alac" },
  { "audio/x-ac3", "ac3", "ac3parse", "avdec_ac3" },
  { "audio/x-eac3", "eac3", "ac3parse", "avdec_eac3" },
  { "audio/AMR", "amr_nb", NULL, "avdec_amrnb" },
  { "audio/AMR-WB", "amr_wb", NULL, "avdec_amrwb" },
  { "audio/x-alaw", "pcm_alaw", NULL, "alawdec" },
  { "audio/x-mulaw", "pcm_mulaw", NULL, "mulawdec" },
  { "audio/x-raw", "pcm" },
};

const SbCodec *
sb_codec_find (GstCaps *caps)
{
  for (gsize i = 0; i < G_N_ELEMENTS (codecs); i++)
    {
      g_autoptr (GstCaps) known = gst_caps_from_string (codecs[i].caps);

      if (gst_caps_can_intersect (caps, known))
        return &codecs[i];
    }

  return NULL;
}

const int *
sb_mp3_get_bitrates (int sample_rate)
{
  static const int high[] = { 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0 };
  static const int low[] = { 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0 };

  return sample_rate >= 32000 ? high : low;
}
