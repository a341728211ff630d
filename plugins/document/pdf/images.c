/* SPDX-License-Identifier: MIT */

/* Images as the pages of a PDF. */

#include "document/open.h"
#include "document/paper.h"
#include "document/pdf/drawing.h"
#include "document/pdf/file.h"
#include "document/pdf/pdf.h"
#include "document/pdf/picture.h"
#include "document/picture/jpeg.h"

#include <gio/gio.h>

/* A JPEG is decoded only to check it. */
#define PREVIEW_SIDE 256

/* For a photo in another format. Without loss it would be ten times the size. */
#define QUALITY 92

/* Where a profile names the colour space that it is for. */
#define PROFILE_SPACE_AT 16

static SbPdfBox
get_paper (SbJob *job, gboolean is_wide)
{
  SbPaperSize size = sb_get_paper_size (job, is_wide);

  return (SbPdfBox){ 0, 0, size.width_mm * 72 / 25.4, size.height_mm * 72 / 25.4 };
}

static qpdf_oh
new_color_space (qpdf_data q, int channels, const GByteArray *profile)
{
  const char *signature = channels == 1 ? "GRAY" : channels == 3 ? "RGB " : "CMYK";
  qpdf_oh space, stream;

  if (profile == NULL || profile->len < PROFILE_SPACE_AT + 4 ||
      memcmp (profile->data + PROFILE_SPACE_AT, signature, 4) != 0)
    return qpdf_oh_new_name (q, channels == 1   ? "/DeviceGray"
                                : channels == 3 ? "/DeviceRGB"
                                                : "/DeviceCMYK");

  stream = sb_pdf_new_stream (q, profile->data, profile->len, NULL);
  sb_pdf_set (q, qpdf_oh_get_dict (q, stream), "/N", "%d", channels);
  space = qpdf_oh_parse (q, "[/ICCBased]");
  qpdf_oh_append_item (q, space, stream);
  return space;
}

static qpdf_oh
describe_image (qpdf_data q, qpdf_oh image, int width, int height, qpdf_oh color_space)
{
  qpdf_oh dictionary = qpdf_oh_get_dict (q, image);

  sb_pdf_set (q, dictionary, "/Type", "/XObject");
  sb_pdf_set (q, dictionary, "/Subtype", "/Image");
  sb_pdf_set (q, dictionary, "/Width", "%d", width);
  sb_pdf_set (q, dictionary, "/Height", "%d", height);
  sb_pdf_set (q, dictionary, "/BitsPerComponent", "8");
  qpdf_oh_replace_key (q, dictionary, "/ColorSpace", color_space);
  return image;
}

static qpdf_oh
new_jpeg (qpdf_data q, const SbJpeg *jpeg)
{
  qpdf_oh image = sb_pdf_new_stream (q, jpeg->bytes->data, jpeg->bytes->len, "/DCTDecode");

  if (jpeg->is_inverted)
    sb_pdf_set (q, qpdf_oh_get_dict (q, image), "/Decode", "[1 0 1 0 1 0 1 0]");
  return describe_image (q, image, jpeg->width, jpeg->height,
                         new_color_space (q, jpeg->channels, jpeg->profile));
}

static qpdf_oh
new_deflated (qpdf_data q, GdkPixbuf *flat)
{
  g_autoptr (GByteArray) pixels = g_byte_array_new ();
  gboolean is_grey = TRUE;
  qpdf_oh image;

  sb_picture_pack (flat, FALSE, pixels);
  for (gsize i = 0; is_grey && i < pixels->len; i += 3)
    is_grey = pixels->data[i] == pixels->data[i + 1] && pixels->data[i] == pixels->data[i + 2];
  if (is_grey)
    sb_picture_pack (flat, TRUE, g_byte_array_set_size (pixels, 0));

  /* qpdf would deflate it too, but would hold every page's pixels until then. */
  image = sb_pdf_new_deflated (q, pixels->data, pixels->len);
  return describe_image (q, image, gdk_pixbuf_get_width (flat), gdk_pixbuf_get_height (flat),
                         new_color_space (q, is_grey ? 1 : 3, NULL));
}

static qpdf_oh
new_encoded (qpdf_data q, GdkPixbuf *picture, gboolean is_lossy)
{
  g_autoptr (GdkPixbuf) flat = sb_picture_flatten (picture);
  g_autoptr (GBytes) bytes =
      is_lossy ? sb_picture_encode (flat, QUALITY, SB_PICTURE_DEFAULT_DPI, NULL) : NULL;
  g_autoptr (SbJpeg) jpeg = bytes != NULL ? sb_jpeg_new (bytes) : NULL;

  return jpeg != NULL ? new_jpeg (q, jpeg) : new_deflated (q, flat);
}

/* @shown is its width over its height, once it is upright. */
static void
add_page (SbPdf *pdf, qpdf_oh image, double shown, int orientation)
{
  /* By EXIF's number, what turns the unit square upright. */
  static const cairo_matrix_t uprights[] = {
    { 1, 0, 0, 1, 0, 0 },   { -1, 0, 0, 1, 1, 0 }, { -1, 0, 0, -1, 1, 1 }, { 1, 0, 0, -1, 0, 1 },
    { 0, -1, -1, 0, 1, 1 }, { 0, -1, 1, 0, 0, 1 }, { 0, 1, 1, 0, 0, 0 },   { 0, 1, -1, 0, 1, 0 },
  };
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
  g_autoptr (SbJpeg) jpeg = sb_jpeg_new (source->bytes);
  SbPictureFacts facts;
  g_autoptr (GdkPixbuf) picture = sb_picture_load_with_facts (
      source, number, jpeg != NULL ? PREVIEW_SIDE : G_MAXINT, &facts, error);
  double shown;

  if (picture == NULL)
    return FALSE;

  shown = facts.width / (facts.height * sb_picture_get_stretch (picture));
  if (jpeg != NULL)
    add_page (pdf, new_jpeg (pdf->q, jpeg), shown, facts.orientation);
  else
    add_page (pdf, new_encoded (pdf->q, picture, facts.is_lossy), shown, 1);

  if (facts.n_frames > 1)
    sb_report_omit (pdf->report, qpdf_get_num_pages (pdf->q), "animation, but for its first frame");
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
