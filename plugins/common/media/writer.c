/* SPDX-License-Identifier: MIT */

#include "common/media/writer.h"

#include "common/media/feed.h"
#include "common/media/output-sink.h"

SbWriter *
sb_writer_new (SbJob *job, const char *name, const char *muxer, GError **error)
{
  g_autoptr (SbWriter) writer = g_new0 (SbWriter, 1);
  SbChain chain = { writer->pipeline = gst_pipeline_new (NULL) };

  writer->output = sb_host->create_output (job->call, name);
  writer->feeds = g_ptr_array_new_with_free_func (gst_object_unref);
  if (muxer != NULL)
    sb_chain_add (&chain, muxer, NULL);
  if (g_strcmp0 (muxer, "mp4mux") == 0 || g_strcmp0 (muxer, "qtmux") == 0)
    {
      sb_chain_set_int (&chain, "movie-timescale", 48000);
      sb_chain_add_probe (&chain, GST_PAD_PROBE_TYPE_BUFFER, sb_amend_mp4, &writer->amendment);
    }

  sb_chain_append (&chain, sb_output_sink_new (writer->output));
  writer->muxer = chain.first;
  return sb_chain_finish (&chain, error) ? g_steal_pointer (&writer) : NULL;
}

void
sb_writer_free (SbWriter *writer)
{
  sb_pipeline_free (writer->pipeline);
  g_ptr_array_unref (writer->feeds);
  sb_host->close_output (writer->output, 0);
  g_free (writer);
}

SbChain
sb_writer_begin_track (SbWriter *writer, int max_buffers)
{
  SbChain chain = { writer->pipeline };

  sb_chain_add (&chain, "queue", "max-size-bytes", "0", "max-size-time", "0", "silent", "true",
                NULL);
  sb_chain_set_int (&chain, "max-size-buffers", max_buffers);
  return chain;
}

static GstPadProbeReturn
on_first_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer writer)
{
  g_atomic_int_inc (&((SbWriter *) writer)->n_begun);
  return GST_PAD_PROBE_REMOVE;
}

GstPad *
sb_writer_end_track (SbWriter *writer, SbChain *chain, GstCaps *caps, GError **error)
{
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  const char *pad = g_str_has_prefix (type, "audio/") ? "audio_%u" : "video_%u";

  sb_chain_add_probe (chain, GST_PAD_PROBE_TYPE_BUFFER, on_first_buffer, writer);
  if (!sb_chain_finish (chain, error))
    return NULL;
  if (gst_element_get_pad_template (writer->muxer, pad) == NULL)
    pad = "sink";

  gst_element_link_pads_full (chain->last, "src", writer->muxer, pad, GST_PAD_LINK_CHECK_NOTHING);
  g_ptr_array_add (writer->feeds, sb_feed_new (chain->first, caps, 1));
  return writer->feeds->pdata[writer->feeds->len - 1];
}

void
sb_writer_start (SbWriter *writer, GstTagList *tags)
{
  /* From the muxer upstream: Ogg and FLAC have their tags written by the encoder. */
  g_autoptr (GstElement) setter =
      GST_IS_TAG_SETTER (writer->muxer)
          ? gst_object_ref (writer->muxer)
          : gst_bin_get_by_interface (GST_BIN (writer->pipeline), GST_TYPE_TAG_SETTER);

  if (setter != NULL)
    gst_tag_setter_merge_tags (GST_TAG_SETTER (setter), tags, GST_TAG_MERGE_REPLACE_ALL);

  gst_tag_list_unref (tags);
  gst_element_set_state (writer->pipeline, GST_STATE_PLAYING);
}

static gboolean
fail (const char *reason, GError **error)
{
  return sb_fail (error, SB_ERROR_TOOL_ERROR,
                  "Cannot encode the result (%s). Try another format, or other settings.", reason);
}

gboolean
sb_writer_push (SbWriter *writer, GstPad *feed, GstBuffer *buffer, GError **error)
{
  GstFlowReturn flow = GST_FLOW_OK;
  g_autofree char *problem = NULL;

  if (buffer != NULL)
    flow = gst_pad_push (feed, buffer);
  else if (!GST_PAD_IS_EOS (feed))
    gst_pad_push_event (feed, gst_event_new_eos ());
  if (flow == GST_FLOW_OK)
    return TRUE;

  problem = sb_pipeline_wait (writer->pipeline, 0, 100 * GST_MSECOND);
  return fail (problem != NULL ? problem : gst_flow_get_name (flow), error);
}

gboolean
sb_writer_finish (SbWriter *writer, GError **error)
{
  g_autofree char *problem = NULL;

  for (guint i = 0; i < writer->feeds->len; i++)
    sb_writer_push (writer, writer->feeds->pdata[i], NULL, NULL);

  problem = sb_pipeline_wait (writer->pipeline, GST_MESSAGE_EOS, GST_CLOCK_TIME_NONE);
  /* If all of a track fits its queue, nobody is told that the encoder refused it. */
  if (problem == NULL && g_atomic_int_get (&writer->n_begun) < (int) writer->feeds->len)
    return fail ("an encoder refused it", error);
  return problem == NULL || fail (problem, error);
}
