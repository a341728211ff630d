/* SPDX-License-Identifier: MIT */

/* Images as the pages of a PDF. */

#include "document/paper.h"
#include "document/pdf/drawing.h"
#include "document/pdf/file.h"
#include "document/pdf/pdf.h"
#include "document/pdf/picture.h"

#include <gio/gio.h>

/* A JPEG is decoded only to check it and to learn its orientation. */
#define PREVIEW_SIDE 256

typedef struct
{
  int width, height, channels;
  gboolean is_inverted;
} Frame;

static SbPdfBox
get_paper (SbJob *job, gboolean is_wide)
{
  SbPaperSize size = sb_get_paper_size (job, is_wide);

  return (SbPdfBox){ 0, 0, size.width_mm * 72 / 25.4, size.height_mm * 72 / 25.4 };
}

/* FALSE for a kind of JPEG that a PDF cannot hold. */
static gboolean
read_jpeg_frame (GBytes *jpeg, Frame *frame)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (jpeg, &size);
  gboolean is_adobe = FALSE;

  for (gsize at = 2; at + 10 <= size && data[at] == 0xff;
       at += 2 + (data[at + 2] << 8 | data[at + 3]))
    {
      const guint8 *body = data + at + 4;

      is_adobe |= data[at + 1] == 0xee && memcmp (body, "Adobe", 5) == 0;
      if (data[at + 1] >= 0xc0 && data[at + 1] <= 0xc2)
        {
          *frame = (Frame){ body[3] << 8 | body[4], body[1] << 8 | body[2], body[5],
                            is_adobe && body[5] == 4 };
          return body[0] == 8;
        }
    }

  return FALSE;
}

static qpdf_oh
new_deflated (qpdf_data q, GdkPixbuf *flat, Frame *frame)
{
  g_autoptr (GByteArray) pixels = g_byte_array_new ();
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, -1);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) stream = g_converter_output_stream_new (memory, G_CONVERTER (zlib));
  gboolean is_grey = TRUE;

  sb_picture_pack (flat, FALSE, pixels);
  for (gsize i = 0; is_grey && i < pixels->len; i += 3)
    is_grey = pixels->data[i] == pixels->data[i + 1] && pixels->data[i] == pixels->data[i + 2];
  if (is_grey)
    sb_picture_pack (flat, TRUE, g_byte_array_set_size (pixels, 0));

  /* qpdf would deflate it too, but would hold every page's pixels until then. */
  g_output_stream_write_all (stream, pixels->data, pixels->len, NULL, NULL, NULL);
  g_output_stream_close (stream, NULL, NULL);

  *frame = (Frame){ gdk_pixbuf_get_width (flat), gdk_pixbuf_get_height (flat), is_grey ? 1 : 3 };
  return sb_pdf_new_stream (q, g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (memory)),
                            g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (memory)),
                            "/FlateDecode");
}

static qpdf_oh
new_color_space (qpdf_data q, GdkPixbuf *picture, int channels)
{
  const char *encoded = gdk_pixbuf_get_option (picture, "icc-profile");
  gsize size = 0;
  g_autofree guchar *profile = encoded != NULL ? g_base64_decode (encoded, &size) : NULL;
  qpdf_oh space, stream;

  if (channels != 3)
    return qpdf_oh_new_name (q, channels == 1 ? "/DeviceGray" : "/DeviceCMYK");
  if (size < 20 || memcmp (profile + 16, "RGB ", 4) != 0)
    return qpdf_oh_new_name (q, "/DeviceRGB");

  stream = sb_pdf_new_stream (q, profile, size, NULL);
  sb_pdf_set (q, qpdf_oh_get_dict (q, stream), "/N", "3");
  space = qpdf_oh_parse (q, "[/ICCBased]");
  qpdf_oh_append_item (q, space, stream);
  return space;
}

static void
describe_image (qpdf_data q, qpdf_oh image, const Frame *frame, GdkPixbuf *picture)
{
  qpdf_oh dictionary = qpdf_oh_get_dict (q, image);

  sb_pdf_set (q, dictionary, "/Type", "/XObject");
  sb_pdf_set (q, dictionary, "/Subtype", "/Image");
  sb_pdf_set (q, dictionary, "/Width", "%d", frame->width);
  sb_pdf_set (q, dictionary, "/Height", "%d", frame->height);
  sb_pdf_set (q, dictionary, "/BitsPerComponent", "8");
  qpdf_oh_replace_key (q, dictionary, "/ColorSpace", new_color_space (q, picture, frame->channels));
  if (frame->is_inverted)
    sb_pdf_set (q, dictionary, "/Decode", "[1 0 1 0 1 0 1 0]");
}

static void
add_page (SbPdf *pdf, qpdf_oh image, double aspect, guint orientation)
{
  /* By EXIF's number, what turns the unit square upright. */
  static const cairo_matrix_t uprights[] = {
    { 1, 0, 0, 1, 0, 0 },   { -1, 0, 0, 1, 1, 0 }, { -1, 0, 0, -1, 1, 1 }, { 1, 0, 0, -1, 0, 1 },
    { 0, -1, -1, 0, 1, 1 }, { 0, -1, 1, 0, 0, 1 }, { 0, 1, 1, 0, 0, 0 },   { 0, 1, -1, 0, 1, 0 },
  };
  double shown = orientation >= 5 ? 1 / aspect : aspect;
  SbPdfBox paper = get_paper (pdf->source->job, shown > 1);
  double width = MIN (paper.width, paper.height * shown), height = width / shown;
  cairo_matrix_t matrix = {
    width, 0, 0, height, (paper.width - width) / 2, (paper.height - height) / 2
  };
  qpdf_data q = pdf->q;
  qpdf_oh page = qpdf_make_indirect_object (q, qpdf_oh_parse (q, "<< /Type /Page >>"));
  g_autoptr (GString) operators = g_string_new (NULL);

  cairo_matrix_multiply (&matrix, &uprights[orientation - 1], &matrix);
  sb_pdf_place (q, page, image, &matrix, operators);
  sb_pdf_set (q, page, "/MediaBox", "[0 0 %.2f %.2f]", paper.width, paper.height);
  qpdf_oh_replace_key (q, page, "/Contents",
                       sb_pdf_new_stream (q, operators->str, operators->len, NULL));
  qpdf_add_page (q, q, page, FALSE);
}

static gboolean
add_picture (SbPdf *pdf, const SbSource *source, guint number, GError **error)
{
  Frame frame;
  gboolean is_kept = sb_picture_is_jpeg (source) && read_jpeg_frame (source->bytes, &frame);
  g_autoptr (GdkPixbuf) picture =
      sb_picture_load (source, number, is_kept ? PREVIEW_SIDE : G_MAXINT, error);
  g_autoptr (GdkPixbuf) flat = NULL;
  guint64 orientation = 1;
  qpdf_oh image;

  if (picture == NULL)
    return FALSE;

  if (is_kept)
    {
      const char *exif = gdk_pixbuf_get_option (picture, "orientation");

      g_ascii_string_to_unsigned (exif != NULL ? exif : "", 10, 1, 8, &orientation, NULL);
      image = sb_pdf_new_stream (pdf->q, g_bytes_get_data (source->bytes, NULL),
                                 g_bytes_get_size (source->bytes), "/DCTDecode");
    }
  else
    {
      flat = sb_picture_flatten (picture);
      image = new_deflated (pdf->q, flat, &frame);
    }

  describe_image (pdf->q, image, &frame, picture);
  add_page (pdf, image, frame.width / (frame.height * sb_picture_get_stretch (picture)),
            orientation);
  return TRUE;
}

static gboolean
add_source (SbPdf *pdf, const SbSource *source, GError **error)
{
  if (source->format != SB_FORMAT_IMAGE)
    return sb_source_fail (source, error,
                           "not an image, and inputs takes only those. Convert it by itself, and "
                           "join the PDFs with mergePdf.");

  for (guint number = 1, count = sb_picture_count (source); number <= count; number++)
    if (!add_picture (pdf, source, number, error))
      return FALSE;

  return TRUE;
}

gboolean
sb_image_convert (const SbSource *source, const char *format, GError **error)
{
  g_autoptr (SbPdf) pdf = sb_pdf_new (source);

  return add_source (pdf, source, error) && sb_pdf_save (pdf, error);
}

gboolean
sb_images_convert (SbJob *job, GError **error)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_json_get (job->options, "inputs"));
  g_autoptr (SbSource) first = sb_source_open (job, paths[0], error);
  g_autoptr (SbPdf) pdf = first != NULL ? sb_pdf_new (first) : NULL;

  if (pdf == NULL || !add_source (pdf, first, error))
    return FALSE;

  for (guint i = 1, count = g_strv_length (paths); i < count; i++)
    {
      g_autoptr (SbSource) source = sb_source_open (job, paths[i], error);

      if (source == NULL || !add_source (pdf, source, error))
        return FALSE;
      sb_host->progress (job->call, i + 1, count);
    }

  return sb_pdf_save (pdf, error);
}
