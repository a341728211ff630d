/* SPDX-License-Identifier: MIT */

/* Pictures are most of a large PDF, so they are scaled down and become JPEGs. */

#include "document/pdf/file.h"
#include "document/pdf/pdf.h"
#include "document/pdf/picture.h"

/* Of a picture that fills its page. */
#define DPI 150
#define QUALITY 70
#define MIN_BYTES 16384
#define MAX_PIXELS 60e6

/* What a new JPEG may weigh, as a share of the old picture. Diagrams and screenshots, which JPEG
 * would blur, are small already and so fail the second. */
#define JPEG_SHARE 0.9
#define LOSSLESS_SHARE 0.4

/* 1 or 3 for plain grey or RGB, and 0 for a picture whose exact values matter. */
static int
count_channels (qpdf_data q, qpdf_oh image)
{
  qpdf_oh space = sb_pdf_get (q, image, "/ColorSpace");
  int channels = 0;

  if (sb_pdf_get_int (q, image, "/BitsPerComponent") != 8 || sb_pdf_has (q, image, "/Decode") ||
      sb_pdf_has (q, image, "/Mask") || sb_pdf_has (q, sb_pdf_get (q, image, "/SMask"), "/Matte"))
    return 0;

  if (qpdf_oh_is_name_and_equals (q, space, "/DeviceGray"))
    channels = 1;
  else if (qpdf_oh_is_name_and_equals (q, space, "/DeviceRGB"))
    channels = 3;
  else if (qpdf_oh_is_name_and_equals (q, sb_pdf_item (q, space, 0), "/ICCBased"))
    channels = sb_pdf_get_int (q, sb_pdf_item (q, space, 1), "/N");

  return channels == 1 || channels == 3 ? channels : 0;
}

static GdkPixbuf *
decode (qpdf_data q, qpdf_oh image, int channels)
{
  int width = sb_pdf_get_int (q, image, "/Width"), height = sb_pdf_get_int (q, image, "/Height");
  gsize pixels = (gsize) width * height;
  g_autoptr (GBytes) data = NULL;

  if (width <= 0 || height <= 0 || pixels > MAX_PIXELS ||
      (data = sb_pdf_get_data (q, image, qpdf_dl_all)) == NULL ||
      g_bytes_get_size (data) != pixels * channels)
    return NULL;

  if (channels == 1)
    {
      const guint8 *grey = g_bytes_get_data (data, NULL);
      guint8 *rgb = g_malloc (pixels * 3);

      for (gsize i = 0; i < pixels; i++)
        memset (rgb + i * 3, grey[i], 3);
      g_bytes_unref (data);
      data = g_bytes_new_take (rgb, pixels * 3);
    }

  return gdk_pixbuf_new_from_bytes (data, GDK_COLORSPACE_RGB, FALSE, 8, width, height, width * 3);
}

static void
shrink_image (qpdf_data q, qpdf_oh image, double max_side)
{
  int old_size = sb_pdf_get_int (q, image, "/Length");
  int channels = old_size >= MIN_BYTES ? count_channels (q, image) : 0;
  g_autoptr (GdkPixbuf) full = channels > 0 ? decode (q, image, channels) : NULL;
  gboolean is_jpeg = qpdf_oh_is_or_has_name (q, sb_pdf_get (q, image, "/Filter"), "/DCTDecode");
  qpdf_oh dictionary = qpdf_oh_get_dict (q, image);
  g_autoptr (GdkPixbuf) scaled = NULL;
  g_autoptr (GBytes) jpeg = NULL;
  int width, height;
  double scale;

  if (full == NULL)
    return;

  scale = MIN (1, max_side / MAX (gdk_pixbuf_get_width (full), gdk_pixbuf_get_height (full)));
  width = (int) MAX (1, gdk_pixbuf_get_width (full) * scale);
  height = (int) MAX (1, gdk_pixbuf_get_height (full) * scale);
  scaled = gdk_pixbuf_scale_simple (full, width, height, GDK_INTERP_BILINEAR);
  if (scaled == NULL || (jpeg = sb_picture_encode (scaled, QUALITY, DPI, NULL)) == NULL ||
      g_bytes_get_size (jpeg) > old_size * (is_jpeg ? JPEG_SHARE : LOSSLESS_SHARE))
    return;

  sb_pdf_set_data (q, image, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg), "/DCTDecode");
  sb_pdf_set (q, dictionary, "/Width", "%d", width);
  sb_pdf_set (q, dictionary, "/Height", "%d", height);
  if (channels == 1)
    sb_pdf_set (q, dictionary, "/ColorSpace", "/DeviceRGB");
}

static void
shrink_images (qpdf_data q, qpdf_oh resources, double max_side, GHashTable *seen, int depth)
{
  qpdf_oh xobjects = sb_pdf_get (q, resources, "/XObject");
  g_auto (GStrv) names = NULL;

  if (depth > SB_PDF_MAX_DEPTH || !sb_pdf_visit (q, seen, resources) ||
      !sb_pdf_visit (q, seen, xobjects))
    return;

  names = sb_pdf_keys (q, xobjects);
  for (char **name = names; *name != NULL; name++)
    {
      qpdf_oh xobject = sb_pdf_get (q, xobjects, *name);

      if (!qpdf_oh_is_stream (q, xobject) || !sb_pdf_visit (q, seen, xobject))
        continue;
      if (sb_pdf_is (q, xobject, "/Subtype", "/Image"))
        shrink_image (q, xobject, max_side);
      else
        shrink_images (q, sb_pdf_get (q, xobject, "/Resources"), max_side, seen, depth + 1);
    }
}

static void
shrink_pages (SbPdf *pdf)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  double longest = 842; /* A4's, so that a small page can still be enlarged */

  /* Pages may share their pictures. */
  for (guint i = 0; i < pdf->n_pages; i++)
    {
      SbPdfBox box = sb_pdf_page_box (pdf->q, qpdf_get_page_n (pdf->q, i));

      longest = MAX (longest, MAX (box.width, box.height));
    }

  for (guint i = 0; i < pdf->n_pages; i++)
    {
      shrink_images (pdf->q, sb_pdf_inherit (pdf->q, qpdf_get_page_n (pdf->q, i), "/Resources"),
                     longest * DPI / 72, seen, 0);
      sb_host->progress (pdf->source->job->call, i + 1, pdf->n_pages);
    }
}

gboolean
sb_method_compress_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);
  const guint8 *data;
  gsize size;

  if (pdf == NULL)
    return FALSE;
  if (!sb_json_is_true (sb_json_get (job->options, "lossless")))
    shrink_pages (pdf);

  qpdf_set_object_stream_mode (sb_pdf_writer (pdf), qpdf_o_generate);
  if ((data = sb_pdf_write (pdf, &size, error)) == NULL)
    return FALSE;
  if (size >= g_bytes_get_size (source->bytes))
    {
      data = g_bytes_get_data (source->bytes, &size);
      sb_json_add_string (job->data, "message", "It cannot be made smaller, and is unchanged.");
    }
  else
    sb_report_write (pdf->report, job->data);

  sb_source_save_as (source, "pdf", data, size);
  sb_json_add_int (job->data, "before", (gint64) g_bytes_get_size (source->bytes));
  sb_json_add_int (job->data, "after", (gint64) size);
  return TRUE;
}
