/* SPDX-License-Identifier: MIT */

/* A lane that passes a track's packets on as they are. */

#include <math.h>

#include "common/media/feed.h"
#include "common/media/reader.h"
#include "lane.h"

/* A frame may be decoded before the output's zero, and a timestamp cannot be negative. */
#define ZERO (3600 * GST_SECOND)

/* Matroska's precision. */
#define EPSILON_S 0.001

typedef struct
{
  SbLane lane;
  const SbTrack *track;
  SbReader *reader;
  GstSample *next;
  double start;
  double end;
  double latest; /* when the last frame so far is shown */
} Copy;

/* Frames come out of order. One that lies past the end is still needed by those before it. */
static gboolean
is_past_end (const Copy *copy, double time)
{
  if (copy->track != copy->track->media->video)
    return time >= copy->end - EPSILON_S;
  return time > copy->latest && copy->lane.time >= copy->end - EPSILON_S;
}

static gboolean
advance (SbLane *lane, GError **error)
{
  Copy *copy = (Copy *) lane;
  g_autoptr (GstSample) sample = g_steal_pointer (&copy->next);
  GstBuffer *packet;
  GstClockTime pts;
  double time;

  if (sample == NULL && !sb_reader_pull (copy->reader, &sample, error))
    return FALSE;

  time = sample != NULL ? sb_sample_get_time (sample, copy->track) - copy->start : 0;
  lane->has_ended = sample == NULL || is_past_end (copy, time);
  if (lane->has_ended || !(time > -EPSILON_S))
    return TRUE;

  packet = gst_buffer_copy (gst_sample_get_buffer (sample));
  pts = ZERO + llround (MAX (time, 0) * GST_SECOND);
  if (GST_BUFFER_DTS_IS_VALID (packet))
    packet->dts = GST_BUFFER_PTS_IS_VALID (packet) ? pts + packet->dts - packet->pts : pts;
  packet->pts = pts;

  copy->latest = MAX (copy->latest, time);
  if (GST_BUFFER_DURATION_IS_VALID (packet))
    time += (double) packet->duration / GST_SECOND;
  lane->time = MAX (lane->time, time);
  return sb_writer_push (lane->writer, lane->feed, packet, error);
}

static void
clear (SbLane *lane)
{
  Copy *copy = (Copy *) lane;

  g_clear_pointer (&copy->next, gst_sample_unref);
  g_clear_pointer (&copy->reader, sb_reader_free);
}

static gboolean
check_fits (SbWriter *writer, const SbTrack *track, const char *pad, GError **error)
{
  const GstStructure *caps = gst_caps_get_structure (track->caps, 0);
  g_autoptr (GstCaps) kind = gst_caps_new_empty_simple (gst_structure_get_name (caps));
  g_autoptr (GstCaps) taken =
      gst_pad_template_get_caps (gst_element_get_pad_template (writer->muxer, pad));

  /* A parser supplies what else the muxer needs to know. */
  return (track->codec != NULL && track->codec->parser != NULL
              ? gst_caps_can_intersect (kind, taken)
              : gst_caps_is_subset (track->caps, taken)) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The output's format cannot hold the %s of %s as it is. Keep the input's "
                  "format, or leave out copy.",
                  sb_track_get_codec_name (track), track->media->container.path);
}

/* MP4 needs to know when each frame is decoded, which Matroska does not store. */
static void
add_parsers (SbChain *chain, const SbTrack *track)
{
  const char *codec = sb_track_get_codec_name (track);

  if (track->codec == NULL || track->codec->parser == NULL)
    return;

  sb_chain_add (chain, track->codec->parser, NULL);
  if (g_str_equal (track->media->container.demuxer, "matroskademux") &&
      (g_str_equal (codec, "h264") || g_str_equal (codec, "hevc")))
    sb_chain_add (chain, g_str_equal (codec, "h264") ? "h264timestamper" : "h265timestamper", NULL);
}

static gboolean
find_keyframe (Copy *copy, GError **error)
{
  for (int back_s = 0; back_s <= 1; back_s++)
    {
      g_clear_pointer (&copy->next, gst_sample_unref);
      if (!sb_reader_skip (copy->reader, MIN (copy->start + EPSILON_S, copy->track->last) - back_s,
                           error) ||
          !sb_reader_pull (copy->reader, &copy->next, error))
        return FALSE;
      if (copy->next == NULL)
        return sb_container_fail (&copy->track->media->container, "its index is wrong", error);
      if (sb_sample_get_time (copy->next, copy->track) <=
          MAX (copy->start, copy->track->start) + EPSILON_S)
        break;
    }

  copy->start = MIN (copy->start, sb_sample_get_time (copy->next, copy->track));
  return TRUE;
}

SbLane *
sb_lane_copy (SbWriter *writer, const SbTrack *track, double *start, double end, GError **error)
{
  gboolean is_video = track == track->media->video;
  g_autoptr (SbLane) lane = (SbLane *) g_new (Copy, 1);
  Copy *copy = (Copy *) lane;
  GstSegment segment;
  SbChain chain;

  *copy = (Copy){ { advance, clear, writer }, track, .start = *start, .latest = -1 };
  if (!check_fits (writer, track, is_video ? "video_%u" : "audio_%u", error) ||
      (copy->reader = sb_reader_new (track, NULL, error)) == NULL ||
      !(is_video ? find_keyframe (copy, error) : sb_reader_skip (copy->reader, *start, error)))
    return NULL;

  *start = copy->start;
  copy->end = MIN (end, track->media->duration) - *start;
  chain = sb_writer_begin_track (writer, is_video ? SB_QUEUED_FRAMES : 0);
  add_parsers (&chain, track);
  if ((lane->feed = sb_writer_end_track (writer, &chain, track->caps, error)) == NULL)
    return NULL;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.position = ZERO;
  sb_feed_set_segment (lane->feed, &segment);
  return g_steal_pointer (&lane);
}
