/* SPDX-License-Identifier: MIT */

#include "document/pdf/layout.h"

#include "document/layout/annotations.h"
#include "document/layout/glyphs.h"
#include "document/layout/scan-notes.h"
#include "document/layout/strokes.h"
#include "document/pdf/file.h"

struct SbLayoutReader
{
  const SbSource *source;
  SbPurpose purpose;
  gboolean needs_strokes;
  GMutex lock; /* of the rest */
  gboolean has_tried;
  SbPdf *pdf;
};

SbLayoutReader *
sb_layout_reader_new (const SbDocument *document)
{
  SbLayoutReader *reader = g_new0 (SbLayoutReader, 1);

  reader->source = document->source;
  reader->purpose = document->purpose;
  reader->needs_strokes =
      document->purpose != SB_FOR_SEARCH || sb_scan_notes_may_be_in (document->source->bytes);
  g_mutex_init (&reader->lock);
  return reader;
}

void
sb_layout_reader_free (SbLayoutReader *reader)
{
  g_clear_pointer (&reader->pdf, sb_pdf_free);
  g_mutex_clear (&reader->lock);
  g_free (reader);
}

static gboolean
has_annotations (PopplerPage *page)
{
  GList *annotations = poppler_page_get_annot_mapping (page);
  gboolean has_any = FALSE;

  for (GList *link = annotations; link != NULL; link = link->next)
    has_any |= poppler_annot_get_annot_type (((PopplerAnnotMapping *) link->data)->annot) !=
               POPPLER_ANNOT_LINK;

  poppler_page_free_annot_mapping (annotations);
  return has_any;
}

static void
read_objects (SbLayoutReader *reader, guint index, SbPrint *print)
{
  qpdf_oh page;

  if (!reader->has_tried)
    reader->pdf = sb_pdf_open (reader->source, NULL, NULL);
  reader->has_tried = TRUE;

  /* Damage is for sb_viewer_check() to judge. */
  if (reader->pdf == NULL || index >= reader->pdf->n_pages)
    {
      g_ptr_array_add (print->omitted, (char *) "page's rules and annotations");
      return;
    }

  page = qpdf_get_page_n (reader->pdf->q, index);
  if (reader->needs_strokes)
    sb_strokes_read (reader->pdf->q, page, print);
  sb_annotations_read (reader->pdf->q, page, print);
  qpdf_oh_release_all (reader->pdf->q);
}

/* A search needs neither rules nor links, so most files are indexed without qpdf. It does need the
 * marks in the notes of a scan. */
SbPrint *
sb_layout_read_page (SbLayoutReader *reader, PopplerPage *page)
{
  SbPrint *print = sb_print_new ();

  if (reader->needs_strokes || has_annotations (page))
    {
      g_mutex_lock (&reader->lock);
      read_objects (reader, poppler_page_get_index (page), print);
      g_mutex_unlock (&reader->lock);
    }
  sb_glyphs_read (page, reader->purpose >= SB_FOR_MARKDOWN, print);
  sb_scan_notes_straighten (print);
  return print;
}

gboolean
sb_layout_has_xfa (SbLayoutReader *reader)
{
  qpdf_data q = reader->pdf != NULL ? reader->pdf->q : NULL;

  return q != NULL && sb_pdf_has (q, sb_pdf_get (q, qpdf_get_root (q), "/AcroForm"), "/XFA");
}
