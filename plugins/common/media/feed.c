/* SPDX-License-Identifier: MIT */

#include "common/media/feed.h"

static void
store_event (GstPad *pad, GstEvent *event)
{
  gst_pad_store_sticky_event (pad, event);
  gst_event_unref (event);
}

void
sb_feed_set_segment (GstPad *feed, const GstSegment *segment)
{
  store_event (feed, gst_event_new_segment (segment));
}

GstPad *
sb_feed_new (GstElement *element, GstCaps *caps, double rate)
{
  GstPad *feed = gst_object_ref_sink (gst_pad_new (NULL, GST_PAD_SRC));
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;

  gst_pad_use_fixed_caps (feed);
  gst_pad_set_active (feed, TRUE);
  gst_pad_link_full (feed, sink, GST_PAD_LINK_CHECK_NOTHING);
  store_event (feed, gst_event_new_stream_start (GST_OBJECT_NAME (feed)));
  store_event (feed, gst_event_new_caps (caps));
  sb_feed_set_segment (feed, &segment);
  return feed;
}

static GstFlowReturn
on_result (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  g_queue_push_tail (gst_pad_get_element_private (pad), buffer);
  return GST_FLOW_OK;
}

static gboolean
on_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

SbFilter *
sb_filter_new (SbChain *chain, GstCaps *caps, double rate, GError **error)
{
  g_autoptr (SbPipeline) bin = chain->bin;
  g_autoptr (GstPad) source = NULL;
  SbFilter *filter;

  if (!sb_chain_finish (chain, error))
    return NULL;

  filter = g_new (SbFilter, 1);
  *filter = (SbFilter){ g_steal_pointer (&bin), sb_feed_new (chain->first, caps, rate),
                        gst_object_ref_sink (gst_pad_new (NULL, GST_PAD_SINK)) };
  gst_pad_set_element_private (filter->drain, &filter->results);
  gst_pad_set_chain_function (filter->drain, on_result);
  gst_pad_set_event_function (filter->drain, on_event);
  gst_pad_set_active (filter->drain, TRUE);

  source = gst_element_get_static_pad (chain->last, "src");
  gst_pad_link_full (source, filter->drain, GST_PAD_LINK_CHECK_NOTHING);
  gst_element_set_state (filter->bin, GST_STATE_PLAYING);
  return filter;
}

void
sb_filter_free (SbFilter *filter)
{
  g_queue_clear_full (&filter->results, (GDestroyNotify) gst_mini_object_unref);
  sb_pipeline_free (filter->bin);
  gst_object_unref (filter->feed);
  gst_object_unref (filter->drain);
  g_free (filter);
}

gboolean
sb_filter_push (SbFilter *filter, GstBuffer *buffer, GError **error)
{
  GstFlowReturn flow = gst_pad_push (filter->feed, buffer);

  return flow == GST_FLOW_OK ||
         sb_fail (error, SB_ERROR_INTERNAL, "A filter failed (%s).", gst_flow_get_name (flow));
}
