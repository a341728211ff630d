/* SPDX-License-Identifier: MIT */

#include "common/media/file-source.h"

#include <errno.h>
#include <gst/base/gstbasesrc.h>
#include <unistd.h>

G_DECLARE_FINAL_TYPE (SbFileSource, sb_file_source, SB, FILE_SOURCE, GstBaseSrc)

struct _SbFileSource
{
  GstBaseSrc parent_instance;
  const SbContainer *container;
};

G_DEFINE_FINAL_TYPE (SbFileSource, sb_file_source, GST_TYPE_BASE_SRC)

static gboolean
is_seekable (GstBaseSrc *source)
{
  return TRUE;
}

static gboolean
get_size (GstBaseSrc *source, guint64 *size)
{
  const SbContainer *container = SB_FILE_SOURCE (source)->container;

  *size = container->end - container->start;
  return TRUE;
}

static GstFlowReturn
fill (GstBaseSrc *source, guint64 offset, guint length, GstBuffer *buffer)
{
  const SbContainer *container = SB_FILE_SOURCE (source)->container;
  goffset start = container->start + (goffset) offset;
  GstMapInfo map;
  gssize n_read;

  gst_buffer_map (buffer, &map, GST_MAP_WRITE);
  n_read = pread (container->fd, map.data, length, start);
  if (n_read < 0)
    GST_ELEMENT_ERROR (source, RESOURCE, READ, ("%s", g_strerror (errno)), (NULL));
  for (goffset at = container->blank; container->blank > 0 && at < container->blank + 4; at++)
    if (at >= start && at < start + n_read)
      map.data[at - start] = 0;

  gst_buffer_unmap (buffer, &map);
  if (n_read < 0)
    return GST_FLOW_ERROR;

  gst_buffer_set_size (buffer, n_read);
  GST_BUFFER_OFFSET (buffer) = offset;
  GST_BUFFER_OFFSET_END (buffer) = offset + n_read;
  return n_read > 0 || length == 0 ? GST_FLOW_OK : GST_FLOW_EOS;
}

static void
sb_file_source_class_init (SbFileSourceClass *klass)
{
  static GstStaticPadTemplate pad =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &pad);
  GST_BASE_SRC_CLASS (klass)->is_seekable = is_seekable;
  GST_BASE_SRC_CLASS (klass)->get_size = get_size;
  GST_BASE_SRC_CLASS (klass)->fill = fill;
}

static void
sb_file_source_init (SbFileSource *self)
{
}

GstElement *
sb_file_source_new (const SbContainer *container)
{
  SbFileSource *self = g_object_new (sb_file_source_get_type (), NULL);

  self->container = container;
  return GST_ELEMENT (self);
}
