/* SPDX-License-Identifier: MIT */

/* The text of PDFs and images, with OCR where it is needed, and what to say of unread pages. */

#include "document/layout/arrange.h"
#include "document/layout/hyphens.h"
#include "document/layout/prose.h"
#include "document/model/views.h"
#include "document/pdf/layers.h"
#include "document/pdf/ocr-queue.h"
#include "document/pdf/pdf.h"
#include "document/pdf/picture.h"
#include "document/pdf/render.h"
#include "document/pdf/scanned.h"
#include "document/selection.h"

#include <math.h>

typedef struct
{
  SbDocument *document;
  const SbSource *source;
  SbJson ocr;
  char *language;
  GError *unavailable; /* why there is no OCR */
  gboolean has_layer;  /* whether any page was read without it */
  gboolean has_marks;  /* whether any word is marked as doubtful */
  GString *notes;
  GArray *unread, *empty, *doubtful; /* page numbers */
  SbOcrQueue *queue;                 /* of Scan */
  guint n_done;                      /* pages */
} Reader;

/* A page that OCR is reading. */
typedef struct
{
  Reader *reader;
  SbBlock *page;
  SbPrint *layer; /* its own text, or NULL */
} Scan;

static SbReadingFunc on_reading;

static Reader
reader_for (SbDocument *document)
{
  return (Reader){ document,
                   document->source,
                   sb_json_get (document->source->job->options, "ocr"),
                   .notes = g_string_new (NULL),
                   .unread = g_array_new (FALSE, FALSE, sizeof (guint)),
                   .empty = g_array_new (FALSE, FALSE, sizeof (guint)),
                   .doubtful = g_array_new (FALSE, FALSE, sizeof (guint)),
                   .queue = sb_ocr_queue_new (on_reading, g_free) };
}

static void
reader_clear (Reader *reader)
{
  sb_ocr_queue_free (reader->queue);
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

static gboolean
recognize (Reader *reader, SbBlock *page, SbPrint *layer, GdkPixbuf *flat, GError **error)
{
  return sb_ocr_queue_add (reader->queue, flat, reader->language,
                           g_memdup2 (&(Scan){ reader, page, layer }, sizeof (Scan)), error);
}

static void
count_done (Reader *reader)
{
  const SbJob *job = reader->source->job;

  /* A search reports its files. */
  if (!g_str_equal (job->method, "search"))
    sb_host->progress (job->call, ++reader->n_done, reader->document->body->children->len);
}

static int
compare_numbers (gconstpointer first, gconstpointer second)
{
  return (int) *(const guint *) first - (int) *(const guint *) second;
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

  g_array_sort (reader->empty, compare_numbers);
  g_array_sort (reader->doubtful, compare_numbers);
  sb_report_remark (document->report, "%s", reader->notes->str);
  sb_remark_pages (document->report, reader->source, reader->empty, "OCR recognised no text on",
                   "It may be only a picture.");
  sb_remark_pages (document->report, reader->source, reader->doubtful,
                   "OCR may have misread much of", "Give its language, or use a sharper scan.");
  sb_remark_pages (document->report, reader->source, reader->unread,
                   "A scan or picture was left unread on",
                   reader->unavailable != NULL ? reader->unavailable->message
                                               : "Leave out ocr: false to read it.");
  if (reader->has_marks)
    sb_report_remark (document->report, "%s follows each word that OCR is unsure of.",
                      SB_DOUBT_MARK);
  sb_prose_rank_headings (document);
  if (document->purpose >= SB_FOR_TABLES)
    sb_hyphens_resolve (document);
  return TRUE;
}

/* The layer is exact where OCR is not, so what OCR missed of it is kept. */
static void
add_missed (SbDocument *document, SbBlock *page, SbPrint *layer)
{
  g_autofree char *recognized = sb_view_text (page, NULL);
  SbBlock *scratch = sb_block_add (page, SB_BLOCK_BODY);
  g_autofree char *text = NULL;
  g_auto (GStrv) parts = NULL;

  sb_arrange_page (document, scratch, layer);
  text = sb_view_text (scratch, NULL);
  g_ptr_array_remove_index (page->children, page->children->len - 1);

  parts = g_strsplit_set (text, "\n\t", -1);
  for (char **part = parts; *part != NULL; part++)
    if (strstr (recognized, *part) == NULL && strstr (*part, "\ufffd") == NULL)
      sb_block_add_text (page, SB_BLOCK_PARAGRAPH, *part);
}

/* Leaves the values of a form, which are its only words in the order of reading. */
static void
drop_drawn_words (SbPrint *layer)
{
  guint count = 0;

  for (guint i = 0; i < layer->words->len; i++)
    if (g_array_index (layer->words, SbWord, i).is_logical)
      g_array_index (layer->words, SbWord, count++) = g_array_index (layer->words, SbWord, i);
  g_array_set_size (layer->words, count);
}

static gboolean
on_reading (gpointer page, const SbReading *reading, const GError *problem, GError **error)
{
  const Scan *scan = page;
  Reader *reader = scan->reader;

  if (reading == NULL)
    return sb_fail (error, problem->code, "%s With ocr: false, it is left out.", problem->message);

  if (reading->is_doubtful)
    g_array_append_val (reading->print->words->len == 0 ? reader->empty : reader->doubtful,
                        scan->page->number);
  scan->page->is_ocr = TRUE;
  sb_arrange_page (reader->document, scan->page, reading->print);
  reader->has_marks |= sb_print_has_doubts (reading->print);

  if (scan->layer != NULL && scan->layer->is_partial)
    drop_drawn_words (scan->layer);
  if (scan->layer != NULL && !sb_layer_is_garbled (scan->layer))
    add_missed (reader->document, scan->page, scan->layer);
  count_done (reader);
  return TRUE;
}

static gboolean
lacks_text (PopplerPage *page, const SbPrint *layer)
{
  if (layer->is_recognized)
    return layer->is_partial;

  return sb_layer_is_garbled (layer) || sb_page_looks_scanned (page, layer);
}

/* Reads a page that has little or no text of its own. @layer is NULL if OCR was asked for. */
static gboolean
read_sparse_page (Reader *reader, PopplerDocument *viewer, SbBlock *block, SbPrint *layer,
                  GError **error)
{
  g_autoptr (SbViewerPage) page = sb_viewer_get_page (reader->source, viewer, block->number, error);
  g_autoptr (GdkPixbuf) picture = NULL;
  gboolean needs_ocr;

  if (page == NULL)
    return FALSE;

  needs_ocr = layer == NULL || lacks_text (page, layer);
  reader->has_layer |= layer != NULL && (!needs_ocr || layer->is_partial) && layer->words->len > 0;
  if (!needs_ocr || !can_recognize (reader, block->number))
    {
      if (layer != NULL)
        sb_arrange_page (reader->document, block, layer);
      count_done (reader);
      return TRUE;
    }

  picture = sb_ocr_queue_render (reader->queue, page, sb_page_choose_dpi (page, 1), error);
  return picture != NULL && recognize (reader, block, layer, picture, error);
}

static void
report_omissions (SbDocument *document, const SbBlock *page, const SbLayer *layer)
{
  for (guint i = 0; i < layer->omitted->len; i++)
    sb_report_omit (document->report, page->number, layer->omitted->pdata[i]);
  if (page->is_ocr)
    return;

  for (guint i = 0; i < layer->n_unmapped; i++)
    sb_report_omit (document->report, page->number, "character without a Unicode mapping");
  for (guint i = 0; document->purpose >= SB_FOR_MARKDOWN && i < layer->n_pictures; i++)
    sb_report_omit (document->report, page->number, "picture");
}

/* @layers is NULL if OCR was asked for. */
static gboolean
read_pages (Reader *reader, PopplerDocument *viewer, const GArray *layers, GError **error)
{
  for (guint i = 0; i < reader->document->body->children->len; i++)
    {
      const SbLayer *layer = layers != NULL ? &g_array_index (layers, SbLayer, i) : NULL;

      if (layer != NULL && layer->is_arranged)
        {
          reader->has_layer = TRUE;
          count_done (reader);
        }
      else if (!read_sparse_page (reader, viewer, sb_block_child (reader->document->body, i),
                                  layer != NULL ? layer->print : NULL, error))
        return FALSE;
    }

  return sb_ocr_queue_finish (reader->queue, error);
}

gboolean
sb_pdf_read (SbDocument *document, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = reader_for (document);
  g_autoptr (SbViewer) viewer = sb_viewer_open (source, error);
  g_autoptr (GArray) numbers = NULL;
  g_autoptr (GArray) layers = NULL;
  gboolean has_empty = FALSE;

  if (viewer == NULL ||
      (numbers = sb_select_pages (source, poppler_document_get_n_pages (viewer), error)) == NULL)
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    sb_document_add_page (document, g_array_index (numbers, guint, i));
  if (!sb_json_is_true (reader.ocr))
    layers = sb_layers_read (document, viewer);
  for (guint i = poppler_document_get_n_attachments (viewer); i > 0; i--)
    sb_report_omit (document->report, 0, "attachment");
  if (!read_pages (&reader, viewer, layers, error))
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    {
      SbBlock *page = sb_block_child (document->body, i);
      const SbLayer *layer = layers != NULL ? &g_array_index (layers, SbLayer, i) : NULL;

      if (layer != NULL && layer->omitted != NULL)
        report_omissions (document, page, layer);
      reader.has_marks |= layer != NULL && layer->has_doubts;
      has_empty |= page->children->len == 0;
    }

  return sb_viewer_check (source, has_empty, reader.notes, error) &&
         finish (&reader, document, error);
}

static gboolean
read_picture (Reader *reader, SbBlock *page, GError **error)
{
  g_autoptr (GdkPixbuf) picture =
      sb_picture_load (reader->source, page->number, SB_OCR_MAX_SIDE, error);
  g_autoptr (GdkPixbuf) flat = picture != NULL ? sb_picture_flatten (picture) : NULL;
  g_autoptr (GdkPixbuf) square = NULL;
  double stretch;

  if (flat == NULL)
    return FALSE;

  stretch = sb_picture_get_stretch (picture);
  if (stretch != 1)
    square = gdk_pixbuf_scale_simple (flat, gdk_pixbuf_get_width (flat),
                                      (int) ceil (gdk_pixbuf_get_height (flat) * stretch),
                                      GDK_INTERP_BILINEAR);
  return recognize (reader, page, NULL, square != NULL ? square : flat, error);
}

gboolean
sb_image_read (SbDocument *document, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = reader_for (document);
  g_autoptr (GArray) numbers = sb_select_pages (source, sb_picture_count (source), error);

  if (numbers == NULL)
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    sb_document_add_page (document, g_array_index (numbers, guint, i));
  for (guint i = 0; i < numbers->len; i++)
    {
      SbBlock *page = sb_block_child (document->body, i);

      if (can_recognize (&reader, page->number) && !read_picture (&reader, page, error))
        return FALSE;
    }

  return sb_ocr_queue_finish (reader.queue, error) && finish (&reader, document, error);
}
