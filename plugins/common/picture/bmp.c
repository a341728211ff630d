/* SPDX-License-Identifier: MIT */

#include "common/picture/bmp.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

#define OS2_HEADER_BYTES 12

static gint64
read_int (const guchar *bytes)
{
  gint32 value;

  memcpy (&value, bytes, sizeof value);
  return GINT32_FROM_LE (value);
}

static int
fail (const char *reason)
{
  vips_error ("bmp", "%s", reason);
  return -1;
}

int
sb_bmp_measure (VipsSource *source, VipsRect *size)
{
  gint64 length = vips_source_length (source);
  const guchar *head = vips_source_sniff (source, 26);

  /* GdkPixbuf would leave the missing rows blank. */
  if (head == NULL || read_int (head + 2) > length)
    return fail ("the file is shorter than its header says");

  if (read_int (head + 14) == OS2_HEADER_BYTES)
    *size = (VipsRect){ 0, 0, head[18] | head[19] << 8, head[20] | head[21] << 8 };
  else
    *size = (VipsRect){ 0, 0, read_int (head + 18), MIN (ABS (read_int (head + 22)), G_MAXINT) };
  return vips_rect_isempty (size) ? fail ("the image has no size") : 0;
}

static GdkPixbuf *
read_pixbuf (const guchar *bytes, gsize length, GError **error)
{
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type ("bmp", error);
  GdkPixbuf *pixbuf;

  if (loader == NULL || !gdk_pixbuf_loader_write (loader, bytes, length, error) ||
      !gdk_pixbuf_loader_close (loader, error))
    return NULL;

  pixbuf = gdk_pixbuf_loader_get_pixbuf (loader);
  return pixbuf != NULL ? g_object_ref (pixbuf) : NULL;
}

int
sb_bmp_load (VipsSource *source, VipsImage **out)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkPixbuf) pixbuf = NULL;
  g_autoptr (SbImage) image = NULL;
  gsize length = 0;
  const guchar *bytes = vips_source_map (source, &length);
  guchar *row;

  if (bytes == NULL)
    return -1;
  if ((pixbuf = read_pixbuf (bytes, length, &error)) == NULL)
    return fail (error != NULL ? error->message : "the file has no pixels");

  image = vips_image_new_memory ();
  vips_image_init_fields (image, gdk_pixbuf_get_width (pixbuf), gdk_pixbuf_get_height (pixbuf),
                          gdk_pixbuf_get_n_channels (pixbuf), VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                          VIPS_INTERPRETATION_sRGB, 72 / 25.4, 72 / 25.4);
  row = gdk_pixbuf_get_pixels (pixbuf);
  for (int y = 0; y < image->Ysize; y++, row += gdk_pixbuf_get_rowstride (pixbuf))
    if (vips_image_write_line (image, y, row) != 0)
      return -1;

  *out = g_steal_pointer (&image);
  return 0;
}
