/* SPDX-License-Identifier: MIT */

#include "common/media/reader.h"

#include <gst/app/gstappsink.h>
#include <gst/pbutils/pbutils.h>
#include <math.h>
#include <stdatomic.h>

#include "common/media/discover.h"
#include "common/media/shortcut.h"

/* How long an error can go unnoticed while no sample comes. */
#define PATIENCE (50 * GST_MSECOND)

struct SbReader
{
  const SbTrack *track;
  SbPipeline *pipeline;
  GstElement *first;
  GstElement *sink;
  gboolean is_started;
  gboolean skips_parsed;          /* it drops the parser's frames, and not the demuxer's packets */
  GstSample *first_sample;        /* of a file in which a seek has failed */
  _Atomic GstClockTime first_pts; /* packets before it are dropped */
  SbShortcut shortcut;
};

static GstPadProbeReturn
on_packet (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  SbReader *reader = user_data;
  GstBuffer *packet = info->data;

  return packet->pts < reader->first_pts && !GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_HEADER)
             ? GST_PAD_PROBE_DROP
             : GST_PAD_PROBE_OK;
}

/* For streams whose frames have their times only after the parser. They repeat their headers with
 * each keyframe, so the early ones need not be kept. */
static GstPadProbeReturn
on_parsed (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  SbReader *reader = user_data;

  return GST_BUFFER_PTS (info->data) < reader->first_pts ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
on_pad (GstPad *pad, guint index, gpointer user_data)
{
  SbReader *reader = user_data;
  g_autoptr (GstPad) entrance = gst_element_get_static_pad (reader->first, "sink");

  if (index != reader->track->pad)
    return;

  if (!reader->skips_parsed)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_packet, reader, NULL);
  if (reader->shortcut.track != NULL)
    sb_shortcut_attach (&reader->shortcut, pad);
  gst_pad_link_full (pad, entrance, GST_PAD_LINK_CHECK_NOTHING);
}

static gboolean
check_codec (const SbTrack *track, GError **error)
{
  g_autofree char *name = NULL;

  if (track->codec != NULL)
    return TRUE;

  gst_pb_utils_init ();
  name = gst_pb_utils_get_codec_description (track->caps);
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s uses the codec %s, for which there is no decoder. Save it again with %s.",
                  track->media->container.path, name,
                  track == track->media->video ? "H.264, HEVC, VP9 or AV1"
                                               : "AAC, MP3, Opus, FLAC or PCM");
}

SbReader *
sb_reader_new (const SbTrack *track, GstCaps *caps, GError **error)
{
  g_autoptr (SbReader) reader = g_new0 (SbReader, 1);
  const SbContainer *container = &track->media->container;
  gboolean is_sound = track != track->media->video;
  SbChain chain = { reader->pipeline = gst_pipeline_new (NULL) };

  if (caps != NULL && !check_codec (track, error))
    return NULL;

  sb_chain_add_parser (&chain, container, track->codec);
  reader->skips_parsed =
      chain.last != NULL &&
      (container->is_multiplex || g_str_equal (track->codec->parser, "mpegvideoparse"));
  if (reader->skips_parsed)
    sb_chain_add_probe (&chain, GST_PAD_PROBE_TYPE_BUFFER, on_parsed, reader);
  if (caps != NULL && track->codec->decoder != NULL)
    sb_chain_add (&chain, track->codec->decoder, NULL);
  if (caps != NULL && is_sound)
    {
      sb_chain_add (&chain, "audioconvert", NULL);
      sb_chain_add (&chain, "audioresample", "quality", "8", NULL);
    }
  /* A sink that prerolls can be left paused by a seek that comes as it starts to play. */
  sb_chain_add (&chain, "appsink", "async", "false", "sync", "false", "enable-last-sample", "false",
                "wait-on-eos", "false", "max-buffers", caps == NULL || is_sound ? "64" : "2", NULL);
  if (!sb_chain_finish (&chain, error))
    return NULL;

  reader->track = track;
  if (caps != NULL && !is_sound && container->is_indexed)
    reader->shortcut.track = track;
  reader->first = chain.first;
  reader->sink = chain.last;
  gst_app_sink_set_caps (GST_APP_SINK (reader->sink), caps);

  /* The frames that an edit list shows may need packets that it hides. */
  gst_base_sink_set_drop_out_of_segment (GST_BASE_SINK (reader->sink), caps != NULL || is_sound);

  chain = (SbChain){ reader->pipeline };
  sb_chain_add_demuxer (&chain, container, on_pad, reader);
  return sb_chain_finish (&chain, error) ? g_steal_pointer (&reader) : NULL;
}

void
sb_reader_free (SbReader *reader)
{
  g_clear_pointer (&reader->first_sample, gst_sample_unref);
  sb_pipeline_free (reader->pipeline);
  g_free (reader);
}

/* The sink goes first. If data met it on its way to PLAYING, it could fill up and wait for a
 * pull, with the lock that this thread needs to finish the change. */
static void
start (SbReader *reader)
{
  gst_element_set_state (reader->sink, GST_STATE_PLAYING);
  gst_element_set_state (reader->pipeline, GST_STATE_PLAYING);
  reader->is_started = TRUE;
}

/* A demuxer can seek once it has given something. */
static gboolean
seek (SbReader *reader, double time, GError **error)
{
  GstSeekFlags flags = reader->track == reader->track->media->video
                           ? GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE
                           : GST_SEEK_FLAG_ACCURATE;

  if (!reader->is_started && !sb_reader_pull (reader, &reader->first_sample, error))
    return FALSE;

  if (gst_element_seek_simple (reader->sink, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH | flags,
                               llround ((time + reader->track->media->origin) * GST_SECOND)))
    g_clear_pointer (&reader->first_sample, gst_sample_unref);
  return TRUE;
}

gboolean
sb_reader_skip (SbReader *reader, double time, GError **error)
{
  GArray *entries = reader->track->entries;

  if (reader->track->media->container.is_indexed &&
      (reader->is_started || time > reader->track->start))
    return seek (reader, MAX (time, 0), error);

  for (guint i = 1; i < entries->len && g_array_index (entries, SbEntry, i).time <= time; i++)
    reader->first_pts = g_array_index (entries, SbEntry, i).pts;
  return TRUE;
}

void
sb_reader_aim (SbReader *reader, double time)
{
  reader->shortcut.goal = time;
}

gboolean
sb_reader_pull (SbReader *reader, GstSample **sample, GError **error)
{
  GstAppSink *sink = GST_APP_SINK (reader->sink);

  if ((*sample = g_steal_pointer (&reader->first_sample)) != NULL)
    return TRUE;
  if (!reader->is_started)
    start (reader);

  while ((*sample = gst_app_sink_try_pull_sample (sink, PATIENCE)) == NULL)
    {
      gboolean has_ended = gst_app_sink_is_eos (sink);
      g_autofree char *problem = sb_pipeline_wait (reader->pipeline, 0, 0);

      if (problem != NULL)
        return sb_container_fail (&reader->track->media->container, problem, error);
      if (has_ended)
        break;
    }

  return TRUE;
}

double
sb_sample_get_time (GstSample *sample, const SbTrack *track)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstClockTime pts = GST_BUFFER_PTS_IS_VALID (buffer) ? buffer->pts : buffer->dts;

  return GST_CLOCK_TIME_IS_VALID (pts)
             ? sb_track_get_time (track, gst_sample_get_segment (sample), pts)
             : NAN;
}
