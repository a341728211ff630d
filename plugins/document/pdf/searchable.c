/* SPDX-License-Identifier: MIT */

/* ocrPdf. Only OCR runs in other threads: poppler and qpdf stay in this one. */

#include "document/layout/glyphs.h"
#include "document/layout/text-layer.h"
#include "document/open.h"
#include "document/pdf/file.h"
#include "document/pdf/hidden-text.h"
#include "document/pdf/layers.h"
#include "document/pdf/ocr-queue.h"
#include "document/pdf/pdf.h"
#include "document/pdf/render.h"
#include "document/pdf/scanned.h"
#include "document/selection.h"

#include <math.h>

/* Text that is this much larger than a word, as a watermark is, only lies across it. */
#define OTHER_SIZE 3

typedef enum
{
  PICKED = 1 << 0,
  READ = 1 << 1,
  DOUBTFUL = 1 << 2,
  SKIPPED = 1 << 3,
  GARBLED = 1 << 4,
  EMPTY = 1 << 5,
} Outcome;

typedef struct
{
  SbPdf *pdf;
  SbViewer *viewer;
  SbHiddenFont *font;
  char *language;
  guint8 *outcomes;  /* by page number */
  SbOcrQueue *queue; /* of Task */
  guint n_picked, n_done;
} Work;

typedef struct
{
  Work *work;
  guint number;
  GArray *glyphs; /* the page's own text */
  double dpi;
} Task;

static void
task_free (gpointer task)
{
  g_clear_pointer (&((Task *) task)->glyphs, g_array_unref);
  g_free (task);
}

static void
work_clear (Work *work)
{
  g_clear_pointer (&work->queue, sb_ocr_queue_free);
  g_clear_pointer (&work->font, sb_hidden_font_free);
  g_clear_object (&work->viewer);
  g_free (work->language);
  g_free (work->outcomes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

static void
settle (Work *work, guint number, guint outcome)
{
  work->outcomes[number] = outcome;
  sb_host->progress (work->pdf->source->job->call, ++work->n_done, work->n_picked);
}

/* Whether the page has @word as text already, as it may have a stamp. */
static gboolean
is_typed (const GArray *glyphs, const SbWord *word, const cairo_matrix_t *to_view)
{
  double x = sb_area_x (word->area), y = sb_area_y (word->area);
  double size = sb_area_height (word->area) * hypot (to_view->xy, to_view->yy);

  cairo_matrix_transform_point (to_view, &x, &y);
  for (guint i = 0; i < glyphs->len; i++)
    {
      SbArea area = g_array_index (glyphs, SbGlyph, i).area;

      if (sb_area_holds (area, (SbArea){ (float) x, (float) y, (float) x, (float) y }) &&
          MAX (sb_area_width (area), sb_area_height (area)) < size * OTHER_SIZE)
        return TRUE;
    }

  return FALSE;
}

/* A photo gives nonsense, so of a doubtful page only the sure words count. */
static guint
add_reading (Work *work, const Task *task, const SbReading *reading)
{
  GArray *words = reading->print->words;
  guint count = 0;
  cairo_matrix_t to_view;

  cairo_matrix_init_scale (&to_view, 72 / task->dpi, 72 / task->dpi);
  cairo_matrix_multiply (&to_view, &reading->to_picture, &to_view);
  for (guint i = 0; i < words->len; i++)
    {
      const SbWord *word = &g_array_index (words, SbWord, i);

      if (!(reading->is_doubtful && word->style & SB_STYLE_DOUBTFUL) &&
          !is_typed (task->glyphs, word, &to_view))
        g_array_index (words, SbWord, count++) = *word;
    }
  if (count == 0)
    return reading->is_doubtful ? EMPTY : SKIPPED;

  g_array_set_size (words, count);
  reading->print->is_partial = reading->is_doubtful;
  sb_hidden_text_add (work->font, qpdf_get_page_n (work->pdf->q, task->number - 1), reading->print,
                      to_view);
  return reading->is_doubtful ? READ | DOUBTFUL : READ;
}

static gboolean
on_reading (gpointer page, const SbReading *reading, const GError *problem, GError **error)
{
  const Task *task = page;

  if (reading == NULL)
    return sb_fail (error, problem->code, "%s To leave out page %u, give pages.", problem->message,
                    task->number);

  settle (task->work, task->number, add_reading (task->work, task, reading));
  return TRUE;
}

/* What is typed into a field or a note may change, and is no part of the scan. Only poppler's copy
 * of the page loses them. */
static void
hide_typing (PopplerPage *page)
{
  GList *annotations = poppler_page_get_annot_mapping (page);

  for (GList *link = annotations; link != NULL; link = link->next)
    {
      PopplerAnnot *annotation = ((PopplerAnnotMapping *) link->data)->annot;
      PopplerAnnotType type = poppler_annot_get_annot_type (annotation);

      if (type == POPPLER_ANNOT_WIDGET || type == POPPLER_ANNOT_FREE_TEXT)
        poppler_annot_set_flags (annotation, POPPLER_ANNOT_FLAG_HIDDEN);
    }

  poppler_page_free_annot_mapping (annotations);
}

static gboolean
start_task (Work *work, PopplerPage *page, guint number, GError **error)
{
  qpdf_data q = work->pdf->q;
  double unit = sb_pdf_number (q, sb_pdf_get (q, qpdf_get_page_n (q, number - 1), "/UserUnit"));
  double dpi = sb_page_choose_dpi (page, unit);
  g_autoptr (GdkPixbuf) picture = sb_ocr_queue_render (work->queue, page, dpi, error);
  Task task = { work, number, .dpi = dpi };

  if (picture == NULL)
    return FALSE;

  task.glyphs = sb_text_layer_read (page, FALSE);
  return sb_ocr_queue_add (work->queue, picture, work->language, g_memdup2 (&task, sizeof task),
                           error);
}

static gboolean
has_had_ocr (PopplerPage *page)
{
  GList *runs = poppler_page_get_text_attributes (page);
  gboolean has_font = FALSE;

  for (GList *link = runs; link != NULL; link = link->next)
    {
      const char *font = ((PopplerTextAttributes *) link->data)->font_name;

      has_font |= font != NULL && g_str_has_suffix (font, SB_HIDDEN_FONT_NAME);
    }

  poppler_page_free_text_attributes (runs);
  return has_font;
}

/* Returns 0 for a page that needs OCR. */
static guint
judge (PopplerPage *page)
{
  g_autoptr (SbPrint) layer = sb_print_new ();

  sb_glyphs_read (page, FALSE, layer);
  if (has_had_ocr (page))
    return SKIPPED;
  if (sb_layer_is_garbled (layer))
    return sb_layer_is_stamp (layer) && sb_page_is_picture (page) ? 0 : SKIPPED | GARBLED;
  if (!sb_layer_is_ample (layer) && sb_page_looks_scanned (page, layer))
    return 0;

  return layer->words->len > 0 ? SKIPPED : EMPTY;
}

static gboolean
visit_page (Work *work, guint number, GError **error)
{
  const SbSource *source = work->pdf->source;
  g_autoptr (SbViewerPage) page = sb_viewer_get_page (source, work->viewer, number, error);
  guint outcome;

  if (page == NULL)
    return FALSE;

  hide_typing (page);
  if ((outcome = judge (page)) != 0)
    {
      settle (work, number, outcome);
      return TRUE;
    }

  if (work->language == NULL)
    work->language = sb_ocr_find_language (source, error);
  return work->language != NULL && start_task (work, page, number, error);
}

static gboolean
visit_pages (Work *work, GError **error)
{
  g_autoptr (GArray) numbers = sb_select_pages (work->pdf->source, work->pdf->n_pages, error);

  if (numbers == NULL)
    return FALSE;

  for (guint i = 0; i < numbers->len; i++)
    {
      guint8 *outcome = &work->outcomes[g_array_index (numbers, guint, i)];

      work->n_picked += *outcome != PICKED;
      *outcome = PICKED;
    }

  for (guint number = 1; number <= work->pdf->n_pages; number++)
    if (work->outcomes[number] == PICKED && !visit_page (work, number, error))
      return FALSE;

  return sb_ocr_queue_finish (work->queue, error);
}

/* Remarks on the pages that have @outcome, and lists them under @key unless that is NULL. */
static void
tell (const Work *work, Outcome outcome, const char *key, const char *before, const char *after)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint));
  GString *data = work->pdf->source->job->data;

  for (guint number = 1; number <= work->pdf->n_pages; number++)
    if (work->outcomes[number] & outcome)
      g_array_append_val (numbers, number);

  sb_remark_pages (work->pdf->report, work->pdf->source, numbers, before, after);
  if (key == NULL)
    return;

  sb_json_open (data, key, '[');
  for (guint i = 0; i < numbers->len; i++)
    sb_json_add_int (data, NULL, g_array_index (numbers, guint, i));
  sb_json_close (data, ']');
}

static void
tell_outcomes (const Work *work)
{
  tell (work, READ, "read", "Added text to", "");
  tell (work, DOUBTFUL, NULL, "OCR was unsure of much of",
        "Those words are left out. Start again from the original with its language, or use a "
        "sharper scan.");
  tell (work, SKIPPED, "skipped", "There was text already on", "It is left as it was.");
  tell (work, GARBLED, NULL, "A search will not find the text on",
        "Its font does not say what the characters are. extractText reads it with OCR.");
  tell (work, EMPTY, "empty", "OCR recognised no text on",
        "It may be blank, only a picture, or in a language that you have to give.");
}

/* Without new text the file is copied, and so a signature stays valid. */
static gboolean
save (Work *work, GError **error)
{
  SbPdf *pdf = work->pdf;
  GBytes *bytes = pdf->source->bytes;

  if (work->font->characters->len == 0)
    {
      sb_report_remark (pdf->report, "The file is unchanged.");
      sb_source_save_as (pdf->source, "pdf", g_bytes_get_data (bytes, NULL),
                         g_bytes_get_size (bytes));
      sb_report_write (pdf->report, pdf->source->job->data);
      return TRUE;
    }

  sb_hidden_font_finish (work->font);
  sb_pdf_report_signatures (pdf, pdf->report);
  qpdf_set_stream_data_mode (sb_pdf_writer (pdf), qpdf_s_preserve);
  return sb_pdf_save (pdf, error);
}

gboolean
sb_method_ocr_pdf (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source =
      sb_source_open (job, sb_host->get_string (job->call, "input"), error);
  g_autoptr (SbPdf) pdf = source != NULL ? sb_pdf_open (source, NULL, error) : NULL;
  g_auto (Work) work = { pdf, pdf != NULL ? sb_viewer_open (source, error) : NULL };
  g_autoptr (GString) damage = g_string_new (NULL);

  if (work.viewer == NULL)
    return FALSE;

  work.font = sb_hidden_font_new (pdf->q);
  work.outcomes = g_new0 (guint8, pdf->n_pages + 1);
  work.queue = sb_ocr_queue_new (on_reading, task_free);
  if (!visit_pages (&work, error) || !sb_viewer_check (source, FALSE, damage, error))
    return FALSE;

  tell_outcomes (&work);
  sb_report_remark (pdf->report, "%s", damage->str);
  return save (&work, error);
}
