/* SPDX-License-Identifier: MIT */

#include "common/media/amend.h"

#include <string.h>

#include "common/media/boxes.h"

/* Offsets in boxes of version 0, which muxers write while a duration fits 32 bits. */
#define MVHD_TIMESCALE 12
#define MVHD_DURATION 16
#define TKHD_DURATION 20
#define TKHD_MATRIX 40
#define HDLR_TYPE 8
#define ELST_DURATION 8
#define ELST_MEDIA_TIME 12

static gboolean
is_version_0 (SbBox box)
{
  return box.size > 0 && box.data[0] == 0;
}

static void
set_orientation (SbBox header, GstVideoOrientationMethod orientation)
{
  static const int matrices[][4] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { 1, 0, 0, 1 },
    [GST_VIDEO_ORIENTATION_90R] = { 0, 1, -1, 0 },
    [GST_VIDEO_ORIENTATION_180] = { -1, 0, 0, -1 },
    [GST_VIDEO_ORIENTATION_90L] = { 0, -1, 1, 0 },
    [GST_VIDEO_ORIENTATION_HORIZ] = { -1, 0, 0, 1 },
    [GST_VIDEO_ORIENTATION_VERT] = { 1, 0, 0, -1 },
    [GST_VIDEO_ORIENTATION_UL_LR] = { 0, 1, 1, 0 },
    [GST_VIDEO_ORIENTATION_UR_LL] = { 0, -1, -1, 0 },
  };
  static const int offsets[] = { 0, 4, 12, 16 };
  guint8 *matrix = header.data + TKHD_MATRIX + (is_version_0 (header) ? 0 : 12);

  for (gsize i = 0; i < G_N_ELEMENTS (offsets); i++)
    GST_WRITE_UINT32_BE (matrix + offsets[i], matrices[orientation][i] * 0x10000);
}

static void
amend_movie (SbBox movie, const SbAmendment *amendment)
{
  SbBox movie_header = sb_box_find (movie, "mvhd");
  guint32 longest = 0;

  for (SbBox track; (track = sb_box_next (&movie, "trak")).data != NULL;)
    {
      SbBox header = sb_box_find (track, "tkhd");
      SbBox edits = sb_box_find (track, "edts/elst");
      gboolean is_sound =
          memcmp (sb_box_find (track, "mdia/hdlr").data + HDLR_TYPE, "soun", 4) == 0;

      if (!is_sound)
        set_orientation (header, amendment->orientation);
      if (is_sound && amendment->delay > 0 && is_version_0 (edits) && is_version_0 (movie_header))
        {
          guint32 duration = gst_util_uint64_scale_round (
              amendment->n_frames, GST_READ_UINT32_BE (movie_header.data + MVHD_TIMESCALE),
              amendment->rate);

          GST_WRITE_UINT32_BE (edits.data + ELST_DURATION, duration);
          GST_WRITE_UINT32_BE (edits.data + ELST_MEDIA_TIME, amendment->delay);
          GST_WRITE_UINT32_BE (header.data + TKHD_DURATION, duration);
        }
      longest = MAX (longest, GST_READ_UINT32_BE (header.data + TKHD_DURATION));
    }

  if (amendment->delay > 0 && is_version_0 (movie_header))
    GST_WRITE_UINT32_BE (movie_header.data + MVHD_DURATION, longest);
}

static void
map_for_writing (GstPadProbeInfo *info, GstMapInfo *map)
{
  info->data = gst_buffer_make_writable (info->data);
  gst_buffer_map (info->data, map, GST_MAP_READWRITE);
}

GstPadProbeReturn
sb_amend_mp4 (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  GstMapInfo map;

  /* A packet of sound or video has a time. */
  if (GST_BUFFER_PTS_IS_VALID (info->data) || gst_buffer_memcmp (info->data, 4, "moov", 4) != 0)
    return GST_PAD_PROBE_OK;

  map_for_writing (info, &map);
  amend_movie (sb_box_find ((SbBox){ map.data, map.size }, "moov"), user_data);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

/* At a constant bit rate, the header is called "Info" and needs no table for seeking. LAME's
 * own part takes the table's place. */
static void
write_lame_header (guint8 *xing, const SbAmendment *amendment)
{
  int packet_frames = amendment->rate >= 32000 ? 1152 : 576;
  gint64 padding =
      (gint64) amendment->n_packets * packet_frames - amendment->delay - amendment->n_frames;
  guint8 *lame = xing + 16;

  GST_WRITE_UINT32_BE (xing, GST_READ_UINT32_BE ("Info"));
  GST_WRITE_UINT32_BE (xing + 4, 3);
  GST_WRITE_UINT32_BE (xing + 8, amendment->n_packets);

  memset (lame, 0, 100);
  g_strlcpy ((char *) lame, "LAME3.100", 10);
  GST_WRITE_UINT24_BE (lame + 21, amendment->delay << 12 | CLAMP (padding, 0, 0xfff));
}

GstPadProbeReturn
sb_amend_mp3 (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  SbAmendment *amendment = user_data;
  GstMapInfo map;
  guint8 *xing;

  /* The header comes first as a blank, and again at the end. */
  if (GST_BUFFER_PTS_IS_VALID (info->data))
    {
      amendment->n_packets++;
      return GST_PAD_PROBE_OK;
    }

  map_for_writing (info, &map);
  if (amendment->n_packets > 0 && (xing = memmem (map.data, map.size, "Xing", 4)) != NULL)
    write_lame_header (xing, amendment);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}
