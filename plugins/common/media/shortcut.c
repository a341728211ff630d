/* SPDX-License-Identifier: MIT */

#include "common/media/shortcut.h"

#include "common/media/discover.h"

/* The first byte of a unit that nothing refers to. */
#define UNIT_SLICE 1
#define UNIT_SEI 6
#define UNIT_DELIMITER 9

/* Where a stream does not state how far its frames are out of order, the decoder learns that
 * from the first few. */
#define N_SPARED 4

static guint
read_length_bytes (GstCaps *caps)
{
  const GstStructure *format = gst_caps_get_structure (caps, 0);
  g_autoptr (GstBuffer) config = NULL;
  guint8 byte;

  return gst_structure_has_name (format, "video/x-h264") &&
                 g_strcmp0 (gst_structure_get_string (format, "stream-format"), "avc") == 0 &&
                 gst_structure_get (format, "codec_data", GST_TYPE_BUFFER, &config, NULL) &&
                 gst_buffer_extract (config, 4, &byte, 1) == 1
             ? (byte & 3) + 1
             : 0;
}

static gboolean
is_disposable (GstBuffer *packet, guint length_bytes)
{
  guint64 at = 0, size = gst_buffer_get_size (packet);
  guint8 head[5] = { 0 };

  while (at < size && gst_buffer_extract (packet, at, head, length_bytes + 1) == length_bytes + 1)
    {
      guint8 unit = head[length_bytes];

      if (unit != UNIT_SLICE && unit != UNIT_SEI && unit != UNIT_DELIMITER)
        return FALSE;
      at += length_bytes + (guint64) (GST_READ_UINT32_BE (head) >> (32 - 8 * length_bytes));
    }

  return at == size;
}

static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  SbShortcut *shortcut = user_data;
  GstCaps *caps;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    {
      gst_event_parse_caps (info->data, &caps);
      shortcut->length_bytes = read_length_bytes (caps);
    }
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT)
    {
      gst_event_copy_segment (info->data, &shortcut->segment);
      shortcut->latest = 0;
    }

  return GST_PAD_PROBE_OK;
}

/* A frame has left the screen by the goal only if a later one is known to have come by then. */
static GstPadProbeReturn
on_packet (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  SbShortcut *shortcut = user_data;
  GstBuffer *packet = info->data;

  if (shortcut->length_bytes == 0 || shortcut->segment.format != GST_FORMAT_TIME ||
      packet->pts >= shortcut->segment.stop)
    return GST_PAD_PROBE_OK;

  if (sb_track_get_time (shortcut->track, &shortcut->segment, packet->pts) <= shortcut->goal)
    shortcut->latest = MAX (shortcut->latest, packet->pts);
  return packet->pts < shortcut->latest && is_disposable (packet, shortcut->length_bytes) &&
                 shortcut->n_spared++ >= N_SPARED
             ? GST_PAD_PROBE_DROP
             : GST_PAD_PROBE_OK;
}

void
sb_shortcut_attach (SbShortcut *shortcut, GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, shortcut, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_packet, shortcut, NULL);
}
