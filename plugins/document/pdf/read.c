/* SPDX-License-Identifier: MIT */

/* The text of PDFs and images: which pages need OCR, and what to say of those that stay unread. */

#include "document/pdf/layers.h"
#include "document/pdf/ocr.h"
#include "document/pdf/pdf.h"
#include "document/pdf/picture.h"
#include "document/pdf/render.h"
#include "document/selection.h"

#include <math.h>

#define OCR_DPI 300
#define OCR_MAX_SIDE 5000
#define GLANCE_SIDE 600
#define MAX_LISTED 20

/* A scan may have a stamp as its text layer, and a small one a page number. */
#define STAMP_CHARS 200
#define STAMP_COVER 0.5
#define NUMBER_CHARS 30
#define NUMBER_COVER 0.1

/* The least difference, of 255, between ink and paper. */
#define INK_CONTRAST 12

typedef struct
{
  const SbSource *source;
  SbJson ocr;
  char *language;
  GError *unavailable; /* why there is no OCR */
  gboolean has_layer;  /* whether any page was read without it */
  GString *notes;
  GArray *unread, *empty, *doubtful; /* page numbers */
} Reader;

static Reader
reader_for (const SbSource *source)
{
  return (Reader){ source,
                   sb_json_get (source->job->options, "ocr"),
                   .notes = g_string_new (NULL),
                   .unread = g_array_new (FALSE, FALSE, sizeof (guint)),
                   .empty = g_array_new (FALSE, FALSE, sizeof (guint)),
                   .doubtful = g_array_new (FALSE, FALSE, sizeof (guint)) };
}

static void
reader_clear (Reader *reader)
{
  g_free (reader->language);
  g_clear_error (&reader->unavailable);
  g_string_free (reader->notes, TRUE);
  g_array_unref (reader->unread);
  g_array_unref (reader->empty);
  g_array_unref (reader->doubtful);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* If not, the page is noted as unread. */
static gboolean
can_recognize (Reader *reader, guint number)
{
  gboolean is_off = sb_json_type (reader->ocr) == SB_JSON_BOOLEAN && !sb_json_is_true (reader->ocr);

  if (!is_off && reader->language == NULL && reader->unavailable == NULL)
    reader->language = sb_ocr_find_language (reader->source, &reader->unavailable);
  if (reader->language == NULL)
    g_array_append_val (reader->unread, number);
  return reader->language != NULL;
}

static char *
recognize (Reader *reader, guint number, GdkPixbuf *flat, GError **error)
{
  gboolean is_doubtful;
  char *text = sb_ocr_read (flat, reader->language, &is_doubtful, error);

  if (text != NULL && is_doubtful)
    g_array_append_val (*text == '\0' ? reader->empty : reader->doubtful, number);
  return text;
}

static void
note_pages (Reader *reader, GArray *numbers, const char *before, const char *after)
{
  if (numbers->len == 0)
    return;

  g_string_append_printf (reader->notes, "%s page%s ", before, numbers->len > 1 ? "s" : "");
  for (guint i = 0; i < MIN (numbers->len, MAX_LISTED); i++)
    g_string_append_printf (reader->notes, "%s%u", i > 0 ? ", " : "",
                            g_array_index (numbers, guint, i));
  if (numbers->len > MAX_LISTED)
    g_string_append_printf (reader->notes, " and %u more", numbers->len - MAX_LISTED);
  g_string_append_printf (reader->notes, " of %s. %s ", reader->source->path, after);
}

/* A picture on the cover should not keep a whole book from being read. */
static gboolean
finish (Reader *reader, SbDocument *document, GError **error)
{
  if (reader->unavailable != NULL &&
      (!reader->has_layer || !g_error_matches (reader->unavailable, SB_ERROR, SB_ERROR_NOT_FOUND)))
    {
      g_propagate_error (error, g_steal_pointer (&reader->unavailable));
      return FALSE;
    }

  note_pages (reader, reader->empty, "OCR recognised no text on", "It may be only a picture.");
  note_pages (reader, reader->doubtful, "OCR may have misread much of",
              "Give its language, or use a sharper scan.");
  note_pages (reader, reader->unread, "A scan or picture was left unread on",
              reader->unavailable != NULL ? reader->unavailable->message
                                          : "Leave out ocr: false to read it.");
  sb_report_remark (document->report, "%s", reader->notes->str);
  return TRUE;
}

/* The share of the page that images cover. */
static double
measure_cover (PopplerPage *page)
{
  GList *images = poppler_page_get_image_mapping (page);
  double width, height, area = 0;

  for (GList *link = images; link != NULL; link = link->next)
    {
      const PopplerRectangle *box = &((PopplerImageMapping *) link->data)->area;

      area += fabs ((box->x2 - box->x1) * (box->y2 - box->y1));
    }

  poppler_page_free_image_mapping (images);
  poppler_page_get_size (page, &width, &height);
  return area / (width * height);
}

static GdkPixbuf *
render_within (PopplerPage *page, int max_side, GError **error)
{
  double width, height;

  poppler_page_get_size (page, &width, &height);
  return sb_viewer_render (page, MIN (OCR_DPI, max_side * 72 / MAX (width, height)), error);
}

/* Letters may be drawn as outlines, so a page without text or images must be looked at. */
static gboolean
has_ink (PopplerPage *page)
{
  g_autoptr (GdkPixbuf) glance = render_within (page, GLANCE_SIDE, NULL);
  g_autoptr (GByteArray) grey = g_byte_array_new ();

  if (glance == NULL)
    return TRUE;

  sb_picture_pack (glance, TRUE, grey);
  for (guint i = 0; i < grey->len; i++)
    if (ABS (grey->data[i] - grey->data[0]) >= INK_CONTRAST)
      return TRUE;

  return FALSE;
}

static gboolean
looks_scanned (PopplerPage *page, const char *layer)
{
  guint count = 0;

  for (const char *next = layer; *next != '\0' && count < STAMP_CHARS;
       next = g_utf8_next_char (next))
    count += g_unichar_isgraph (g_utf8_get_char (next)) && g_utf8_get_char (next) != 0xfffd;

  if (count >= STAMP_CHARS)
    return FALSE;

  return measure_cover (page) >= (count < NUMBER_CHARS ? NUMBER_COVER : STAMP_COVER) ||
         (count == 0 && has_ink (page));
}

/* The layer is exact where OCR is not, so what OCR missed of it is kept. */
static char *
add_missed (const char *recognized, const char *layer)
{
  g_auto (GStrv) parts = g_strsplit_set (layer, "\n\t", -1);
  GString *text = g_string_new (recognized);

  for (char **part = parts; *part != NULL; part++)
    if (strstr (recognized, *part) == NULL)
      g_string_append (g_string_append (text, text->len > 0 ? "\n" : ""), *part);

  return g_string_free (text, FALSE);
}

static void
add_page (SbDocument *document, guint number, char *text, gboolean is_ocr)
{
  SbBlock *page = sb_document_add_page (document, number);

  page->is_ocr = is_ocr;
  g_string_assign (sb_block_add (page, SB_BLOCK_PLAIN)->text, text);
  g_free (text);
}

static gboolean
read_page (Reader *reader, PopplerPage *page, const char *layer, SbDocument *document,
           GError **error)
{
  guint number = poppler_page_get_index (page) + 1;
  gboolean needs_ocr = sb_json_is_true (reader->ocr) || looks_scanned (page, layer);
  g_autoptr (GdkPixbuf) picture = NULL;
  g_autofree char *text = NULL;

  reader->has_layer |= !needs_ocr && *layer != '\0';
  if (!needs_ocr || !can_recognize (reader, number))
    {
      add_page (document, number, g_strdup (layer), FALSE);
      return TRUE;
    }

  if ((picture = render_within (page, OCR_MAX_SIDE, error)) == NULL ||
      (text = recognize (reader, number, picture, error)) == NULL)
    return FALSE;

  add_page (document, number, add_missed (text, layer), TRUE);
  return TRUE;
}

static void
report_progress (const SbSource *source, guint done, guint total)
{
  /* A search reports its files. */
  if (!g_str_equal (source->job->method, "search"))
    sb_host->progress (source->job->call, done, total);
}

gboolean
sb_pdf_read (SbDocument *document, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = reader_for (source);
  g_autoptr (SbViewer) viewer = sb_viewer_open (source, error);
  g_autoptr (GArray) numbers = NULL;
  g_auto (GStrv) layers = NULL;
  gboolean has_empty = FALSE;

  if (viewer == NULL ||
      (numbers = sb_select_pages (source, poppler_document_get_n_pages (viewer), error)) == NULL)
    return FALSE;
  if (!sb_json_is_true (reader.ocr))
    layers = sb_layers_read (viewer, numbers);

  for (guint i = 0; i < numbers->len; i++)
    {
      g_autoptr (SbViewerPage) page =
          sb_viewer_get_page (source, viewer, g_array_index (numbers, guint, i), error);

      if (page == NULL ||
          !read_page (&reader, page, layers != NULL ? layers[i] : "", document, error))
        return FALSE;
      has_empty |= sb_block_child (sb_block_child (document->body, i), 0)->text->len == 0;
      report_progress (source, i + 1, numbers->len);
    }

  return sb_viewer_check (source, has_empty, reader.notes, error) &&
         finish (&reader, document, error);
}

static char *
read_picture (Reader *reader, guint number, GError **error)
{
  g_autoptr (GdkPixbuf) picture = sb_picture_load (reader->source, number, OCR_MAX_SIDE, error);
  g_autoptr (GdkPixbuf) flat = picture != NULL ? sb_picture_flatten (picture) : NULL;
  g_autoptr (GdkPixbuf) square = NULL;
  double stretch;

  if (flat == NULL)
    return NULL;

  stretch = sb_picture_get_stretch (picture);
  if (stretch != 1)
    square = gdk_pixbuf_scale_simple (flat, gdk_pixbuf_get_width (flat),
                                      (int) ceil (gdk_pixbuf_get_height (flat) * stretch),
                                      GDK_INTERP_BILINEAR);
  return recognize (reader, number, square != NULL ? square : flat, error);
}

gboolean
sb_image_read (SbDocument *document, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = reader_for (source);
  g_autoptr (GArray) numbers = sb_select_pages (source, sb_picture_count (source), error);

  if (numbers == NULL)
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    {
      guint number = g_array_index (numbers, guint, i);
      gboolean is_ocr = can_recognize (&reader, number);
      char *text = is_ocr ? read_picture (&reader, number, error) : g_strdup ("");

      if (text == NULL)
        return FALSE;
      add_page (document, number, text, is_ocr);
      report_progress (source, i + 1, numbers->len);
    }

  return finish (&reader, document, error);
}
