/* SPDX-License-Identifier: MIT */

#include "common/media/codecs.h"

static const SbCodec codecs[] = {
  { "video/x-h264", "h264", "h264parse", "avdec_h264" },
  { "video/x-h265", "hevc", "h265parse", "avdec_h265" },
  { "video/x-vp8", "vp8", NULL, "avdec_vp8" },
  { "video/x-vp9", "vp9", NULL, "avdec_vp9" },
  { "video/x-av1", "av1", "av1parse", "av1dec" },
  { "video/mpeg, mpegversion=4", "mpeg4", "mpeg4videoparse", "avdec_mpeg4" },
  { "video/mpeg, mpegversion=2", "mpeg2video", "mpegvideoparse", "avdec_mpeg2video" },
  { "video/mpeg, mpegversion=1", "mpeg1video", "mpegvideoparse", "avdec_mpeg2video" },
  { "video/x-msmpeg, msmpegversion=42", "msmpeg4v2", NULL, "avdec_msmpeg4v2" },
  { "video/x-msmpeg, msmpegversion=43; video/x-divx, divxversion=3", "msmpeg4v3", NULL,
    "avdec_msmpeg4" },
  { "video/x-divx; video/x-xvid", "mpeg4", NULL, "avdec_mpeg4" },
  { "video/x-h263", "h263", NULL, "avdec_h263" },
  { "video/x-wmv, wmvversion=1", "wmv1", NULL, "avdec_wmv1" },
  { "video/x-wmv, wmvversion=2", "wmv2", NULL, "avdec_wmv2" },
  { "video/x-wmv, wmvversion=3, format=WMV3", "wmv3", NULL, "avdec_wmv3" },
  { "video/x-wmv, wmvversion=3", "vc1", NULL, "avdec_vc1" },
  { "video/x-flash-video", "flv1", NULL, "avdec_flv" },
  { "video/x-vp6-flash", "vp6f", NULL, "avdec_vp6f" },
  { "video/x-theora", "theora", NULL, "theoradec" },
  { "video/x-dv, systemstream=false", "dvvideo", NULL, "avdec_dvvideo" },
  { "video/x-huffyuv", "huffyuv", NULL, "avdec_huffyuv" },
  { "video/x-prores", "prores", NULL, "avdec_prores" },
  { "video/x-ffv", "ffv1", NULL, "avdec_ffv1" },
  { "image/jpeg", "mjpeg", NULL, "jpegdec" },
  { "video/x-raw", "rawvideo" },

  { "audio/mpeg, mpegversion=1, layer=3", "mp3", "mpegaudioparse", "mpg123audiodec" },
  { "audio/mpeg, mpegversion=1", "mp2", "mpegaudioparse", "mpg123audiodec" },
  /* Not LATM, of which aacparse loses frames. */
  { "audio/mpeg, stream-format={raw,adts,adif}", "aac", "aacparse", "avdec_aac" },
  { "audio/x-opus", "opus", NULL, "opusdec" },
  { "audio/x-vorbis", "vorbis", NULL, "vorbisdec" },
  { "audio/x-flac", "flac", "flacparse", "flacdec" },
  { "audio/x-alac", "alac", NULL, "avdec_alac" },
  { "audio/x-ac3; audio/x-private1-ac3", "ac3", "ac3parse", "avdec_ac3" },
  { "audio/x-eac3", "eac3", "ac3parse", "avdec_eac3" },
  { "audio/x-dts; audio/x-private1-dts", "dts", "dcaparse", "avdec_dca" },
  { "audio/x-wma, wmaversion=1", "wmav1", NULL, "avdec_wmav1" },
  { "audio/x-wma, wmaversion=2", "wmav2", NULL, "avdec_wmav2" },
  { "audio/x-wma, wmaversion=3", "wmapro", NULL, "avdec_wmapro" },
  { "audio/x-wma, wmaversion=4", "wmalossless", NULL, "avdec_wmalossless" },
  { "audio/x-wms", "wmavoice", NULL, "avdec_wmavoice" },
  { "audio/x-adpcm, layout=dvi", "adpcm_ima_wav", NULL, "adpcmdec" },
  { "audio/x-adpcm, layout=microsoft", "adpcm_ms", NULL, "adpcmdec" },
  { "audio/x-adpcm, layout=quicktime", "adpcm_ima_qt", NULL, "avdec_adpcm_ima_qt" },
  { "audio/x-adpcm, layout=swf", "adpcm_swf", NULL, "avdec_adpcm_swf" },
  { "audio/x-adpcm, layout=g726", "adpcm_g726", NULL, "avdec_g726" },
  { "audio/x-nellymoser", "nellymoser", NULL, "avdec_nellymoser" },
  { "audio/x-speex", "speex", NULL, "speexdec" },
  { "audio/x-private1-lpcm", "pcm_dvd", NULL, "dvdlpcmdec" },
  { "audio/x-private-ts-lpcm", "pcm_bluray", NULL, "dvdlpcmdec" },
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
