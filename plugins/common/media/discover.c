/* SPDX-License-Identifier: MIT */

#include "common/media/discover.h"

#include <math.h>
#include <string.h>

#include "common/media/file-source.h"
#include "common/media/repair.h"

/* A track that has not begun by then is taken to be empty. */
#define MAX_PACKETS 100000

#define LATE_START (50 * GST_MSECOND)

typedef struct
{
  const SbContainer *container;
  SbPadFunc func;
  gpointer user_data;
  guint n_pads;
} Pads;

static void
on_pad_added (GstElement *demuxer, GstPad *pad, Pads *pads)
{
  /* tsdemux numbers its programmes in the pads' names, as in "video_1_0100". It ends the tracks of
   * one when the next begins, which must not pass for the end of the file. */
  if (g_str_equal (pads->container->demuxer, "tsdemux") &&
      strstr (GST_PAD_NAME (pad), "_0_") == NULL)
    GST_ELEMENT_ERROR (demuxer, STREAM, DEMUX, ("it changes to other tracks midway"), (NULL));

  sb_repair_demuxed (pad, pads->container);
  pads->func (pad, pads->n_pads++, pads->user_data);
}

void
sb_chain_add_demuxer (SbChain *chain, const SbContainer *container, SbPadFunc func,
                      gpointer user_data)
{
  g_autoptr (GstPad) only = NULL;
  Pads *pads;

  sb_chain_append (chain, sb_file_source_new (container));
  sb_chain_add (chain, container->demuxer, NULL);
  if (chain->error != NULL)
    return;

  pads = g_memdup2 (&(Pads){ container, func, user_data }, sizeof (Pads));
  g_object_set_data_full (G_OBJECT (chain->last), "pads", pads, g_free);
  g_signal_connect (chain->last, "pad-added", G_CALLBACK (on_pad_added), pads);
  if ((only = gst_element_get_static_pad (chain->last, "src")) != NULL)
    on_pad_added (chain->last, only, pads);
}

void
sb_chain_add_parser (SbChain *chain, const SbContainer *container, const SbCodec *codec)
{
  g_autoptr (GstPad) parsed = NULL;

  if (codec == NULL || codec->parser == NULL || g_str_equal (codec->parser, container->demuxer))
    return;

  sb_chain_add (chain, codec->parser, NULL);
  if (chain->error != NULL || !g_str_equal (codec->parser, "mpegvideoparse"))
    return;

  parsed = gst_element_get_static_pad (chain->last, "src");
  sb_repair_mpeg_video (parsed, container);
}

double
sb_container_get_time (const SbContainer *container, const GstSegment *segment, GstClockTime pts)
{
  guint64 time = 0;
  int sign = gst_segment_to_stream_time_full (segment, GST_FORMAT_TIME, pts, &time);

  /* matroskademux starts a segment at its first packet, and another when an earlier one follows. */
  if (g_str_equal (container->demuxer, "matroskademux"))
    return (double) pts / GST_SECOND;
  return sign * (double) time / GST_SECOND;
}

double
sb_track_get_time (const SbTrack *track, const GstSegment *segment, GstClockTime pts)
{
  return sb_container_get_time (&track->media->container, segment, pts) - track->media->origin -
         track->delay;
}

/* The demuxer's thread has this to itself until it posts a message. */
typedef struct
{
  SbMedia *media;
  SbPipeline *pipeline;
  GPtrArray *tracks;
  guint n_packets;
  gboolean is_done;
  GError *error;
} Discovery;

typedef struct
{
  Discovery *discovery;
  SbTrack *track;
  GstSegment segment;
} Watch;

void
sb_track_free (SbTrack *track)
{
  gst_clear_caps (&track->caps);
  gst_tag_list_unref (track->tags);
  g_array_unref (track->entries);
  g_free (track);
}

static gboolean
is_kind (GstCaps *caps, const char *prefix)
{
  return caps != NULL &&
         g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), prefix);
}

static gboolean
is_video (GstCaps *caps)
{
  return is_kind (caps, "video/") || is_kind (caps, "image/");
}

static gboolean
is_subtitles (GstCaps *caps)
{
  return is_kind (caps, "text/") || is_kind (caps, "subpicture/") ||
         is_kind (caps, "application/x-ass") || is_kind (caps, "application/x-ssa") ||
         is_kind (caps, "application/x-subtitle");
}

static void
on_event (Watch *watch, GstEvent *event)
{
  SbContainer *container = &watch->discovery->media->container;
  GstStreamFlags flags;
  GstTagList *tags;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event))
    {
    case GST_EVENT_STREAM_START:
      gst_event_parse_stream_flags (event, &flags);
      watch->track->is_default = (flags & GST_STREAM_FLAG_SELECT) != 0;
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_replace (&watch->track->caps, caps);
      if (sb_repair_counts_packets (container, caps))
        container->is_indexed = FALSE;
      break;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &watch->segment);

      /* If its clock starts late, some muxers state where it ends, and others how long it lasts. */
      if (g_str_equal (container->demuxer, "matroskademux") && watch->segment.start > LATE_START)
        container->is_indexed = FALSE;
      break;
    case GST_EVENT_TAG:
      gst_event_parse_tag (event, &tags);
      gst_tag_list_insert (gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_GLOBAL
                               ? container->tags
                               : watch->track->tags,
                           tags, GST_TAG_MERGE_KEEP);
      break;
    default:
      break;
    }
}

static gboolean
have_all_begun (GPtrArray *tracks)
{
  for (guint i = 0; i < tracks->len; i++)
    if (isnan (((SbTrack *) tracks->pdata[i])->start))
      return FALSE;
  return TRUE;
}

static void
on_packet (Watch *watch, GstBuffer *packet)
{
  Discovery *discovery = watch->discovery;
  GstClockTime pts = GST_BUFFER_PTS_IS_VALID (packet) ? packet->pts : packet->dts;

  if (isnan (watch->track->start) && GST_CLOCK_TIME_IS_VALID (pts) &&
      watch->segment.format == GST_FORMAT_TIME)
    watch->track->start =
        MAX (0, sb_container_get_time (&discovery->media->container, &watch->segment, pts));

  /* A parser sends its tags, and FLV makes its second pad, after the first packets. */
  discovery->n_packets++;
  discovery->is_done = discovery->n_packets > MAX_PACKETS ||
                       (discovery->n_packets > 50 && have_all_begun (discovery->tracks));
  if (discovery->is_done)
    gst_element_post_message (discovery->pipeline,
                              gst_message_new_application (NULL, gst_structure_new_empty ("done")));
}

static GstPadProbeReturn
on_data (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  Watch *watch = user_data;

  if (watch->discovery->is_done)
    return GST_PAD_PROBE_OK;

  if (GST_IS_EVENT (info->data))
    on_event (watch, info->data);
  else
    on_packet (watch, info->data);
  return GST_PAD_PROBE_OK;
}

static void
on_pad (GstPad *pad, guint index, gpointer user_data)
{
  Discovery *discovery = user_data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstPad) entrance = NULL;
  g_autoptr (GstPad) end = NULL;
  SbChain chain = { discovery->pipeline };
  Watch watch = { discovery };

  if (discovery->is_done || discovery->error != NULL)
    return;

  discovery->media->n_subtitle_tracks += is_subtitles (caps);
  if (caps != NULL && !is_video (caps) && !is_kind (caps, "audio/"))
    return;

  if (caps != NULL)
    sb_chain_add_parser (&chain, &discovery->media->container, sb_codec_find (caps));
  sb_chain_add (&chain, "fakesink", "async", "false", NULL);
  if (!sb_chain_finish (&chain, &discovery->error))
    return;

  watch.track = g_new (SbTrack, 1);
  *watch.track = (SbTrack){ discovery->media, index, .tags = gst_tag_list_new_empty (),
                            .start = NAN, .entries = g_array_new (FALSE, FALSE, sizeof (SbEntry)) };
  gst_caps_replace (&watch.track->caps, caps);
  g_ptr_array_add (discovery->tracks, watch.track);

  end = gst_element_get_static_pad (chain.last, "sink");
  gst_pad_add_probe (end, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_data,
                     g_memdup2 (&watch, sizeof watch), g_free);
  gst_element_set_state (chain.last, GST_STATE_PLAYING);
  gst_element_set_state (chain.first, GST_STATE_PLAYING);
  entrance = gst_element_get_static_pad (chain.first, "sink");
  gst_pad_link_full (pad, entrance, GST_PAD_LINK_CHECK_NOTHING);
}

/* H.264 in a program stream without a map is taken for MPEG-2. With GStreamer 1.26, the parser
 * then fails at the end of the file, which is whole. */
static gboolean
is_unmapped_video (const Discovery *discovery, const char *problem)
{
  if (!g_str_equal (discovery->media->container.demuxer, "mpegpsdemux") ||
      !g_str_has_prefix (problem, "No valid frames found"))
    return FALSE;

  for (guint i = 0; i < discovery->tracks->len; i++)
    {
      const SbTrack *track = discovery->tracks->pdata[i];

      if (is_video (track->caps) && isnan (track->start))
        return TRUE;
    }

  return FALSE;
}

static gboolean
run (Discovery *discovery, GError **error)
{
  g_autoptr (SbPipeline) pipeline = discovery->pipeline = gst_pipeline_new (NULL);
  SbMedia *media = discovery->media;
  SbChain chain = { pipeline };
  g_autofree char *problem = NULL;
  gint64 duration = 0;

  sb_chain_add_demuxer (&chain, &media->container, on_pad, discovery);
  if (!sb_chain_finish (&chain, error))
    return FALSE;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  problem =
      sb_pipeline_wait (pipeline, GST_MESSAGE_APPLICATION | GST_MESSAGE_EOS, GST_CLOCK_TIME_NONE);
  media->duration = media->container.duration;
  if (media->duration == 0 && gst_element_query_duration (pipeline, GST_FORMAT_TIME, &duration) &&
      duration > 0)
    media->duration = (double) duration / GST_SECOND;

  g_clear_pointer (&pipeline, sb_pipeline_free);
  if (discovery->error != NULL)
    {
      g_propagate_error (error, discovery->error);
      return FALSE;
    }

  return problem == NULL || is_unmapped_video (discovery, problem) ||
         sb_container_fail_demuxing (&media->container, problem, error);
}

gboolean
sb_media_discover (SbMedia *media, GError **error)
{
  g_autoptr (GPtrArray) tracks = g_ptr_array_new ();
  gboolean ok = run (&(Discovery){ media, .tracks = tracks }, error);

  for (guint i = 0; i < tracks->len; i++)
    {
      SbTrack *track = tracks->pdata[i];

      if (isnan (track->start) || (!is_video (track->caps) && !is_kind (track->caps, "audio/")))
        {
          media->has_unread_video |= is_video (track->caps);
          sb_track_free (track);
          continue;
        }

      track->codec = sb_codec_find (track->caps);
      g_ptr_array_add (is_video (track->caps) ? media->videos : media->sounds, track);
    }

  return ok;
}
