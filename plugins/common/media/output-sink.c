/* SPDX-License-Identifier: MIT */

#include "common/media/output-sink.h"

#include <gst/base/gstbasesink.h>

#include "common/host.h"

G_DECLARE_FINAL_TYPE (SbOutputSink, sb_output_sink, SB, OUTPUT_SINK, GstBaseSink)

struct _SbOutputSink
{
  GstBaseSink parent_instance;
  sunaba_output *output;
  gint64 offset;
};

G_DEFINE_FINAL_TYPE (SbOutputSink, sb_output_sink, GST_TYPE_BASE_SINK)

static GstFlowReturn
render (GstBaseSink *sink, GstBuffer *buffer)
{
  SbOutputSink *self = SB_OUTPUT_SINK (sink);
  GstMapInfo map;

  gst_buffer_map (buffer, &map, GST_MAP_READ);
  sb_host->write_output (self->output, map.data, map.size, self->offset);
  self->offset += (gint64) map.size;
  gst_buffer_unmap (buffer, &map);
  return GST_FLOW_OK;
}

static gboolean
handle_event (GstBaseSink *sink, GstEvent *event)
{
  const GstSegment *segment;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    {
      gst_event_parse_segment (event, &segment);
      if (segment->format == GST_FORMAT_BYTES)
        SB_OUTPUT_SINK (sink)->offset = (gint64) segment->start;
    }

  return GST_BASE_SINK_CLASS (sb_output_sink_parent_class)->event (sink, event);
}

static gboolean
handle_query (GstBaseSink *sink, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_SEEKING)
    return GST_BASE_SINK_CLASS (sb_output_sink_parent_class)->query (sink, query);

  gst_query_set_seeking (query, GST_FORMAT_BYTES, TRUE, 0, -1);
  return TRUE;
}

static void
sb_output_sink_class_init (SbOutputSinkClass *klass)
{
  static GstStaticPadTemplate pad =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &pad);
  GST_BASE_SINK_CLASS (klass)->render = render;
  GST_BASE_SINK_CLASS (klass)->event = handle_event;
  GST_BASE_SINK_CLASS (klass)->query = handle_query;
}

static void
sb_output_sink_init (SbOutputSink *self)
{
  gst_base_sink_set_sync (GST_BASE_SINK (self), FALSE);
  gst_base_sink_set_async_enabled (GST_BASE_SINK (self), FALSE);
}

GstElement *
sb_output_sink_new (sunaba_output *output)
{
  SbOutputSink *self = g_object_new (sb_output_sink_get_type (), NULL);

  self->output = output;
  return GST_ELEMENT (self);
}
