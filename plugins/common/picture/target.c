/* SPDX-License-Identifier: MIT */

#include "common/picture/target.h"

typedef struct
{
  sunaba_output *output;
  gint64 offset;
  gint64 length;
} Sink;

static gint64
on_write (VipsTargetCustom *target, const void *bytes, gint64 length, Sink *sink)
{
  sb_host->write_output (sink->output, bytes, length, sink->offset);
  sink->offset += length;
  sink->length = MAX (sink->length, sink->offset);
  return length;
}

static gint64
on_seek (VipsTargetCustom *target, gint64 offset, int whence, Sink *sink)
{
  sink->offset = offset + (whence == SEEK_CUR   ? sink->offset
                           : whence == SEEK_END ? sink->length
                                                : 0);
  return sink->offset;
}

static void
sink_free (gpointer data)
{
  g_autofree Sink *sink = data;

  sb_host->close_output (sink->output, 0);
}

VipsTarget *
sb_target_new (SbJob *job, const char *name)
{
  VipsTarget *target = VIPS_TARGET (vips_target_custom_new ());
  Sink *sink = g_new0 (Sink, 1);

  sink->output = sb_host->create_output (job->call, name);
  g_signal_connect (target, "write", G_CALLBACK (on_write), sink);
  g_signal_connect (target, "seek", G_CALLBACK (on_seek), sink);
  g_object_set_data_full (G_OBJECT (target), "sink", sink, sink_free);
  return target;
}
