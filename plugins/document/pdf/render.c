/* SPDX-License-Identifier: MIT */

#include "document/pdf/render.h"

#include "document/open.h"
#include "document/pdf/file.h"
#include "document/pdf/pdf.h"
#include "document/pdf/picture.h"
#include "document/selection.h"

#include <math.h>

#define MAX_SIDE 32767 /* cairo's */
#define MAX_MEGAPIXELS 150
#define JPEG_QUALITY 90

static gint has_complained;
static gint has_met_garbage;

static void
on_complaint (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  g_atomic_int_set (&has_complained, TRUE);

  /* Bytes that were overwritten may still decode, so that qpdf finds nothing wrong. */
  if (strstr (message, "Unknown operator") != NULL || strstr (message, "flate stream") != NULL)
    g_atomic_int_set (&has_met_garbage, TRUE);
}

/* qpdf tells the causes apart. */
static void
explain (const SbSource *source, GError **error)
{
  g_autoptr (SbPdf) pdf = sb_pdf_open (source, NULL, error);

  if (pdf != NULL && sb_pdf_check (pdf, TRUE, error))
    sb_source_fail (source, error, "a damaged PDF that cannot be shown. Get a new copy of it.");
}

static PopplerDocument *
load (GBytes *bytes)
{
  PopplerDocument *document = poppler_document_new_from_bytes (bytes, NULL, NULL);

  if (document != NULL)
    g_object_set_data_full (G_OBJECT (document), "bytes", g_bytes_ref (bytes),
                            (GDestroyNotify) g_bytes_unref);
  return document;
}

PopplerDocument *
sb_viewer_duplicate (PopplerDocument *document)
{
  return load (g_object_get_data (G_OBJECT (document), "bytes"));
}

/* poppler never gets a password: it crashes on one that is wrong, and on one beyond Latin-1. */
static PopplerDocument *
load_decrypted (const SbSource *source, GError **error)
{
  g_autoptr (SbPdf) pdf = sb_pdf_open (source, NULL, error);
  g_autoptr (GBytes) plain = NULL;
  PopplerDocument *document;
  const guint8 *data;
  gsize length;

  if (pdf == NULL)
    return NULL;

  qpdf_set_preserve_encryption (sb_pdf_writer (pdf), FALSE);
  if ((data = sb_pdf_write (pdf, &length, error)) == NULL)
    return NULL;

  plain = g_bytes_new (data, length);
  if ((document = load (plain)) == NULL)
    explain (source, error);
  return document;
}

/* poppler lists its folders of encodings anew whenever no document is open, which takes longer than
 * a page does. So an empty one stays open. */
static void
keep_poppler_warm (void)
{
  static const char empty[] = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
                              "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
                              "3 0 obj<</Type/Page/Parent 2 0 R>>endobj\ntrailer<</Root 1 0 R>>\n";
  static PopplerDocument *document;
  g_autoptr (GBytes) bytes = g_bytes_new_static (empty, sizeof empty - 1);

  if (document == NULL)
    document = load (bytes);
}

PopplerDocument *
sb_viewer_open (const SbSource *source, GError **error)
{
  static guint handler;
  PopplerDocument *document = NULL;

  if (handler == 0)
    handler = g_log_set_handler ("Poppler", G_LOG_LEVEL_INFO, on_complaint, NULL);

  keep_poppler_warm ();
  g_atomic_int_set (&has_complained, FALSE);
  g_atomic_int_set (&has_met_garbage, FALSE);
  if (source->format == SB_FORMAT_PDF)
    document = load (source->bytes);
  if (document != NULL && poppler_document_get_n_pages (document) <= 0)
    g_clear_object (&document);

  return document != NULL ? document : load_decrypted (source, error);
}

PopplerPage *
sb_viewer_get_page (const SbSource *source, PopplerDocument *document, guint number, GError **error)
{
  PopplerPage *page = poppler_document_get_page (document, (int) number - 1);

  if (page == NULL)
    explain (source, error);
  return page;
}

gboolean
sb_viewer_check (const SbSource *source, gboolean is_suspect, GString *notes, GError **error)
{
  g_autoptr (SbPdf) pdf = NULL;
  g_autofree char *note = NULL;

  if (!is_suspect && !g_atomic_int_get (&has_complained) && !sb_pdf_is_cut_short (source))
    return TRUE;
  if ((pdf = sb_pdf_open (source, NULL, error)) == NULL || !sb_pdf_check (pdf, TRUE, error))
    return FALSE;

  if (g_atomic_int_get (&has_met_garbage))
    g_string_append_printf (notes, "%s is damaged, and some of its content may be missing. ",
                            source->path);
  else if ((note = sb_pdf_repair_note (pdf)) != NULL)
    g_string_append_printf (notes, "%s ", note);
  return TRUE;
}

static void
release_surface (guchar *pixels, gpointer surface)
{
  cairo_surface_destroy (surface);
}

/* Takes @surface, and repacks its pixels where they are. */
static GdkPixbuf *
convert_surface (cairo_surface_t *surface)
{
  int width = cairo_image_surface_get_width (surface);
  int height = cairo_image_surface_get_height (surface);
  guint8 *data = cairo_image_surface_get_data (surface);

  cairo_surface_flush (surface);
  for (gsize i = 0; i < (gsize) width * height; i++)
    {
      guint32 pixel;

      memcpy (&pixel, data + 4 * i, sizeof pixel);
      data[3 * i] = pixel >> 16;
      data[3 * i + 1] = pixel >> 8;
      data[3 * i + 2] = pixel;
    }

  return gdk_pixbuf_new_from_data (data, GDK_COLORSPACE_RGB, FALSE, 8, width, height, width * 3,
                                   release_surface, surface);
}

GdkPixbuf *
sb_viewer_render (PopplerPage *page, double dpi, GError **error)
{
  cairo_surface_t *surface = NULL;
  double width, height;
  cairo_t *cr;

  poppler_page_get_size (page, &width, &height);
  width = MAX (1, ceil (width * dpi / 72));
  height = MAX (1, ceil (height * dpi / 72));
  if (MAX (width, height) <= MAX_SIDE && width * height <= MAX_MEGAPIXELS * 1e6)
    surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) width, (int) height);
  if (surface == NULL || cairo_surface_status (surface) != CAIRO_STATUS_SUCCESS)
    {
      sb_fail (error, SB_ERROR_TOO_LARGE,
               "Page %d would be %.0f × %.0f pixels, which is too many. Give a lower dpi.",
               poppler_page_get_index (page) + 1, width, height);
      return NULL;
    }

  /* The paper comes last, or it would take part in blending. */
  cr = cairo_create (surface);
  cairo_scale (cr, dpi / 72, dpi / 72);
  poppler_page_render (page, cr);
  cairo_destroy (cr);

  cr = cairo_create (surface);
  cairo_set_operator (cr, CAIRO_OPERATOR_DEST_OVER);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  cairo_destroy (cr);
  return convert_surface (surface);
}

static gboolean
save_page (const SbSource *source, PopplerDocument *document, guint number, GError **error)
{
  gboolean is_jpeg = sb_json_equals (sb_json_get (source->job->options, "format"), "jpeg");
  double dpi = sb_host->get_number (source->job->call, "dpi", 0);
  g_autoptr (SbViewerPage) page = sb_viewer_get_page (source, document, number, error);
  g_autoptr (GdkPixbuf) picture = page != NULL ? sb_viewer_render (page, dpi, error) : NULL;
  g_autoptr (GBytes) bytes =
      picture != NULL ? sb_picture_encode (picture, is_jpeg ? JPEG_QUALITY : 0, dpi, error) : NULL;
  sunaba_output *output;

  if (bytes == NULL)
    return FALSE;

  output = sb_pdf_create_numbered (source, number, poppler_document_get_n_pages (document),
                                   is_jpeg ? "jpg" : "png");
  sb_host->write_output (output, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), -1);
  sb_host->close_output (output, 0);
  return TRUE;
}

gboolean
sb_method_render_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source =
      sb_source_open (job, sb_host->get_string (job->call, "input"), error);
  g_autoptr (SbViewer) document = source != NULL ? sb_viewer_open (source, error) : NULL;
  g_autoptr (GHashTable) done = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) notes = g_string_new (NULL);
  g_autoptr (GArray) numbers = NULL;

  if (document == NULL ||
      (numbers = sb_select_pages (source, poppler_document_get_n_pages (document), error)) == NULL)
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    {
      guint number = g_array_index (numbers, guint, i);

      if (g_hash_table_add (done, GUINT_TO_POINTER (number)) &&
          !save_page (source, document, number, error))
        return FALSE;
      sb_host->progress (job->call, i + 1, numbers->len);
    }

  if (!sb_viewer_check (source, FALSE, notes, error))
    return FALSE;
  if (notes->len > 0)
    sb_json_add_string (job->data, "message", g_strchomp (notes->str));
  return TRUE;
}
