/* SPDX-License-Identifier: MIT */

#include "common/media/repair.h"

#include <gst/video/video.h>
#include <string.h>

#define MPEG_PICTURE_START "\0\0\1\0"
#define MPEG_GROUP_START "\0\0\1\xb8"
#define MPEG_B_PICTURE 3
#define MPEG_ORDER_MASK 1023

/* Where the first frame starts, counted from the second byte, and then the format. */
#define DVD_PCM_HEADER_BYTES 5
#define DVD_PCM_FIRST_SAMPLE 4
#define DVD_PCM_FORMAT 3

#define EVENTS_AND_PACKETS (GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_BUFFER)

/* The caps that @info announces, or NULL. */
static GstCaps *
get_new_caps (GstPadProbeInfo *info)
{
  GstCaps *caps = NULL;

  if (GST_IS_EVENT (info->data) && GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    gst_event_parse_caps (info->data, &caps);
  return caps;
}

/* qtdemux 1.22 calls every range limited, and decoders believe it over the stream itself. */
static GstPadProbeReturn
state_full_range (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  GstCaps *caps = get_new_caps (info);
  const char *stated =
      caps != NULL ? gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry")
                   : NULL;
  g_autoptr (GstCaps) repaired = NULL;
  g_autofree char *text = NULL;
  GstVideoColorimetry colors;

  if (stated == NULL || !gst_video_colorimetry_from_string (&colors, stated))
    return GST_PAD_PROBE_OK;

  colors.range = GST_VIDEO_COLOR_RANGE_0_255;
  text = gst_video_colorimetry_to_string (&colors);
  repaired = gst_caps_copy (caps);
  gst_caps_set_simple (repaired, "colorimetry", G_TYPE_STRING, text, NULL);
  gst_event_unref (info->data);
  info->data = gst_event_new_caps (repaired);
  return GST_PAD_PROBE_OK;
}

/* In WAV and AVI, GStreamer times ADPCM as if it were stereo: mono lasts half as long as it should.
 * Each block holds the same number of samples, which gives the true time. */
typedef struct
{
  int rate;
  int block_bytes;
  int block_frames; /* 0 for another codec */
  guint64 n_bytes;  /* that have passed */
} Blocks;

static Blocks
describe_blocks (GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const char *layout = gst_structure_get_string (fields, "layout");
  gboolean is_ima = g_strcmp0 (layout, "dvi") == 0;
  Blocks blocks = { 0 };
  int channels = 0;

  /* Each channel has a header with its first one or two samples, and then two to a byte. */
  if ((is_ima || g_strcmp0 (layout, "microsoft") == 0) &&
      gst_structure_get (fields, "rate", G_TYPE_INT, &blocks.rate, "channels", G_TYPE_INT,
                         &channels, "block_align", G_TYPE_INT, &blocks.block_bytes, NULL) &&
      blocks.rate > 0 && channels > 0)
    blocks.block_frames =
        MAX (0, (blocks.block_bytes / channels - (is_ima ? 4 : 7)) * 2 + (is_ima ? 1 : 2));
  return blocks;
}

static GstClockTime
get_blocks_time (const Blocks *blocks)
{
  return gst_util_uint64_scale (blocks->n_bytes, blocks->block_frames * GST_SECOND,
                                (guint64) blocks->block_bytes * blocks->rate);
}

static GstPadProbeReturn
time_blocks (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  GstCaps *caps = get_new_caps (info);
  Blocks *blocks = user_data;
  GstBuffer *packet;

  if (caps != NULL)
    *blocks = describe_blocks (caps);
  if (!GST_IS_BUFFER (info->data) || blocks->block_frames == 0)
    return GST_PAD_PROBE_OK;

  info->data = packet = gst_buffer_make_writable (info->data);
  packet->pts = packet->dts = get_blocks_time (blocks);
  blocks->n_bytes += gst_buffer_get_size (packet);
  packet->duration = get_blocks_time (blocks) - packet->pts;
  return GST_PAD_PROBE_OK;
}

/* Beyond 16 bits, a DVD's PCM comes in groups of four samples: their high words, then their low
 * bits. Mono has groups of two, which dvdlpcmdec does not know. */
static void
merge_pairs (guint8 *bytes, gsize size, gsize group_bytes)
{
  const gsize high_bytes = 4, low_bytes = group_bytes / 2 - high_bytes;

  for (gsize group = 0; group < size; group += group_bytes)
    {
      guint8 *low = bytes + group + high_bytes;
      guint8 first_low[2];

      memcpy (first_low, low, low_bytes);
      memmove (low, low + low_bytes, high_bytes);
      memcpy (low + high_bytes, first_low, low_bytes);
    }
}

/* Where a packet ends within a group, dvdlpcmdec gives out memory that it never wrote, and turns
 * the next packet into noise. So what is left over waits for the next packet. */
static GstPadProbeReturn
align_dvd_pcm (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GByteArray *waiting = user_data;
  GstBuffer *packet = info->data;
  guint8 header[DVD_PCM_HEADER_BYTES];
  gsize bits, channels, block_bytes, first, size;
  GstMapInfo map;

  if (caps == NULL ||
      !gst_structure_has_name (gst_caps_get_structure (caps, 0), "audio/x-private1-lpcm") ||
      gst_buffer_extract (packet, 0, header, sizeof header) < sizeof header)
    return GST_PAD_PROBE_OK;

  bits = 16 + 4 * (header[DVD_PCM_FORMAT] >> 6);
  if ((bits != 20 && bits != 24) || !gst_buffer_map (packet, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;

  /* The decoder also divides the packet where the first frame starts. */
  channels = (header[DVD_PCM_FORMAT] & 7) + 1;
  block_bytes = channels * 4 * bits / 8;
  first =
      waiting->len + MAX (GST_READ_UINT16_BE (header), DVD_PCM_FIRST_SAMPLE) - DVD_PCM_FIRST_SAMPLE;
  GST_WRITE_UINT16_BE (header, DVD_PCM_FIRST_SAMPLE + first - first % block_bytes);

  g_byte_array_append (waiting, map.data + sizeof header, map.size - sizeof header);
  gst_buffer_unmap (packet, &map);
  size = waiting->len - waiting->len % block_bytes;
  if (size == 0)
    return GST_PAD_PROBE_DROP;
  if (channels == 1)
    merge_pairs (waiting->data, size, block_bytes);

  info->data = packet = gst_buffer_make_writable (packet);
  gst_buffer_replace_all_memory (packet, gst_allocator_alloc (NULL, sizeof header + size, NULL));
  gst_buffer_fill (packet, 0, header, sizeof header);
  gst_buffer_fill (packet, sizeof header, waiting->data, size);
  g_byte_array_remove_range (waiting, 0, size);
  return GST_PAD_PROBE_OK;
}

static gboolean
is_riff (const SbContainer *container)
{
  return g_str_equal (container->format, "wav") || g_str_equal (container->format, "avi");
}

gboolean
sb_repair_counts_packets (const SbContainer *container, GstCaps *caps)
{
  return is_riff (container) && describe_blocks (caps).block_frames > 0;
}

void
sb_repair_demuxed (GstPad *pad, const SbContainer *container)
{
  if (container->has_full_range)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, state_full_range, NULL, NULL);
  if (is_riff (container))
    gst_pad_add_probe (pad, EVENTS_AND_PACKETS, time_blocks, g_new0 (Blocks, 1), g_free);
  if (g_str_equal (container->demuxer, "mpegpsdemux"))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, align_dvd_pcm, g_byte_array_new (),
                       (GDestroyNotify) g_byte_array_unref);
}

/* MPEG-1 and 2 need state when a frame is shown only every 0.7 s, and the decoder's guesses for
 * the rest go wrong. The parser knows when each is decoded. A B frame is shown at once. Any other
 * is shown after the B frames that follow it, which its number in the order of showing counts. */
typedef struct
{
  gboolean has_false_times; /* AVI knows only when a frame is decoded */
  GstClockTime frame_duration;
  int last_order; /* of the last frame that was no B frame, or -1 at the start of a group */
} Pictures;

/* Returns for how many frames the picture in @bytes waits between decoding and showing. */
static int
count_waited_frames (Pictures *pictures, const guint8 *bytes, gsize size)
{
  const guint8 *header = memmem (bytes, size, MPEG_PICTURE_START, 4);
  int order, n_frames;

  if (header == NULL || header + 6 > bytes + size || (header[5] >> 3 & 7) == MPEG_B_PICTURE)
    return 0;
  if (memmem (bytes, header - bytes, MPEG_GROUP_START, 4) != NULL)
    pictures->last_order = -1;

  order = GST_READ_UINT16_BE (header + 4) >> 6;
  n_frames = (order - pictures->last_order) & MPEG_ORDER_MASK;
  pictures->last_order = order;

  /* More than this, and the start of the group was lost. */
  return n_frames <= 16 ? n_frames : 1;
}

static GstPadProbeReturn
time_pictures (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  GstCaps *caps = get_new_caps (info);
  Pictures *pictures = user_data;
  GstBuffer *packet = info->data;
  int fps_n, fps_d, n_frames;
  GstMapInfo map;

  if (caps != NULL &&
      gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &fps_n, &fps_d) &&
      fps_n > 0)
    pictures->frame_duration = gst_util_uint64_scale_int (GST_SECOND, fps_d, fps_n);
  if (!GST_IS_BUFFER (info->data) || !gst_buffer_map (packet, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;

  n_frames = count_waited_frames (pictures, map.data, map.size);
  gst_buffer_unmap (packet, &map);
  if ((GST_BUFFER_PTS_IS_VALID (packet) && !pictures->has_false_times) ||
      !GST_BUFFER_DTS_IS_VALID (packet))
    return GST_PAD_PROBE_OK;

  info->data = packet = gst_buffer_make_writable (packet);
  packet->pts = packet->dts + n_frames * pictures->frame_duration;
  return GST_PAD_PROBE_OK;
}

void
sb_repair_mpeg_video (GstPad *pad, const SbContainer *container)
{
  Pictures pictures = { .has_false_times = is_riff (container) };

  gst_pad_add_probe (pad, EVENTS_AND_PACKETS, time_pictures, g_memdup2 (&pictures, sizeof pictures),
                     g_free);
}
