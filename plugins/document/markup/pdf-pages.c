/* SPDX-License-Identifier: MIT */

/* Fills pages with strips, and gives them their links and outline. */

#include <cairo-pdf.h>

#include "base/bounds.h"
#include "document/markup/pdf.h"
#include "document/pdf/fonts.h"

/* A PDF is held up to this size, so that its fonts can be trimmed. Beyond it they matter little. */
#define HELD_BYTES (16 * SB_MIB)
#define N_LEVELS 6

struct SbPager
{
  SbSetter *setter;
  SbPaper paper;
  sunaba_output *output;
  GByteArray *unsent;
  gboolean has_sent;
  cairo_surface_t *surface;
  cairo_t *cairo;

  GPtrArray *waiting; /* strips that stay together */
  gboolean must_break;
  int page;
  double y;                  /* below the top margin */
  int outline[N_LEVELS + 1]; /* the parent for a heading below each level */
};

static void
send_bytes (SbPager *pager)
{
  sb_host->write_output (pager->output, pager->unsent->data, pager->unsent->len, -1);
  g_byte_array_set_size (pager->unsent, 0);
  pager->has_sent = TRUE;
}

static void
send_rest (SbPager *pager)
{
  g_autoptr (GBytes) drawn = g_bytes_new_static (pager->unsent->data, pager->unsent->len);
  g_autoptr (GBytes) trimmed =
      pager->has_sent ? NULL : sb_pdf_trim_fonts (pager->setter->document->source, drawn);

  if (trimmed == NULL)
    send_bytes (pager);
  else
    sb_host->write_output (pager->output, g_bytes_get_data (trimmed, NULL),
                           g_bytes_get_size (trimmed), -1);
}

static cairo_status_t
write_bytes (void *closure, const unsigned char *data, unsigned int length)
{
  SbPager *pager = closure;

  if (g_byte_array_append (pager->unsent, data, length)->len >= HELD_BYTES)
    send_bytes (pager);
  return CAIRO_STATUS_SUCCESS;
}

SbPager *
sb_pager_new (SbSetter *setter, const SbPaper *paper)
{
  const SbDocument *document = setter->document;
  g_autofree char *name = sb_name_after (document->source->path, "pdf");
  SbPager *pager = g_new (SbPager, 1);

  *pager = (SbPager){ setter,
                      *paper,
                      sb_host->create_output (document->source->job->call, name),
                      g_byte_array_new (),
                      .page = 1,
                      .waiting = g_ptr_array_new_with_free_func (sb_strip_unref) };
  pager->surface =
      cairo_pdf_surface_create_for_stream (write_bytes, pager, paper->width, paper->height);
  pager->cairo = cairo_create (pager->surface);

  if (document->title != NULL)
    cairo_pdf_surface_set_metadata (pager->surface, CAIRO_PDF_METADATA_TITLE, document->title);
  if (document->author != NULL)
    cairo_pdf_surface_set_metadata (pager->surface, CAIRO_PDF_METADATA_AUTHOR, document->author);
  return pager;
}

static void
add_tag (SbPager *pager, const char *tag, const char *attributes)
{
  cairo_tag_begin (pager->cairo, tag, attributes);
  cairo_tag_end (pager->cairo, tag);
}

/* A link has no quote or backslash to end its attribute with. A relative one leads nowhere. */
static void
draw_link (SbPager *pager, const SbMark *mark)
{
  const SbBlock *target = sb_document_find_target (pager->setter->document, mark->subject);
  g_autoptr (GString) attributes = g_string_new (NULL);

  g_string_printf (attributes, "rect=[%.2f %.2f %.2f %.2f] ", mark->x, mark->y, mark->width,
                   mark->height);
  if (target != NULL)
    g_string_append_printf (attributes, "dest='a%u'", target->anchor);
  else if (g_uri_peek_scheme (mark->subject) != NULL)
    g_string_append_printf (attributes, "uri='%s'", (const char *) mark->subject);
  else
    return;

  /* Cairo 1.16 refers to an object that it never writes if links are the only structure. */
  cairo_tag_begin (pager->cairo, "Span", NULL);
  add_tag (pager, CAIRO_TAG_LINK, attributes->str);
  cairo_tag_end (pager->cairo, "Span");
}

static void
draw_anchor (SbPager *pager, const SbMark *mark)
{
  const SbBlock *block = mark->subject;
  g_autofree char *place =
      g_strdup_printf ("name='a%u' x=%.2f y=%.2f", block->anchor, mark->x, mark->y);
  g_autofree char *link = g_strdup_printf ("dest='a%u'", block->anchor);
  g_autofree char *label = sb_block_dup_label (block);
  int entry;

  add_tag (pager, CAIRO_TAG_DEST, place);
  if (block->kind != SB_BLOCK_HEADING || *label == '\0')
    return;

  entry =
      cairo_pdf_surface_add_outline (pager->surface, pager->outline[block->number - 1], label, link,
                                     block->number == 1 ? CAIRO_PDF_OUTLINE_FLAG_OPEN : 0);
  for (int level = block->number; level <= N_LEVELS; level++)
    pager->outline[level] = entry;
}

static void
draw_mark (SbPager *pager, const SbMark *mark)
{
  cairo_t *cairo = pager->cairo;
  double top = MAX (mark->y, pager->paper.margin);

  cairo_set_source_rgb (cairo, (mark->color >> 16) / 255.0, (mark->color >> 8 & 0xff) / 255.0,
                        (mark->color & 0xff) / 255.0);
  switch (mark->kind)
    {
    case SB_MARK_FILL:
      /* A quote's bar reaches up through a gap, which a page's first strip has lost. */
      cairo_rectangle (cairo, mark->x, top, mark->width, mark->y + mark->height - top);
      cairo_fill (cairo);
      break;
    case SB_MARK_LINE:
      sb_draw_line (cairo, mark);
      break;
    case SB_MARK_PICTURE:
      sb_draw_picture (cairo, mark);
      break;
    case SB_MARK_LINK:
      draw_link (pager, mark);
      break;
    case SB_MARK_ANCHOR:
      draw_anchor (pager, mark);
      break;
    }
}

static void
draw_strip (SbPager *pager, const SbStrip *strip, gboolean is_repeat)
{
  if (pager->y > 0)
    pager->y += strip->gap;

  for (guint i = 0; i < strip->marks->len; i++)
    {
      SbMark mark = g_array_index (strip->marks, SbMark, i);

      mark.x += pager->paper.margin;
      mark.y += pager->paper.margin + pager->y;
      if (!is_repeat || mark.kind != SB_MARK_ANCHOR)
        draw_mark (pager, &mark);
    }

  pager->y += strip->height;
}

static void
end_page (SbPager *pager)
{
  g_autofree char *text = g_strdup_printf ("%d", pager->page++);
  SbMark number = sb_setter_label (pager->setter, text, &(SbFace){ 9, 1, SB_INK_MUTED });

  number.x = (pager->paper.width - number.width) / 2;
  number.y = pager->paper.height - pager->paper.margin / 2;
  draw_mark (pager, &number);
  g_object_unref (number.layout);

  cairo_show_page (pager->cairo);
  pager->y = 0;
}

static void
place_waiting (SbPager *pager)
{
  double room = pager->paper.height - 2 * pager->paper.margin;
  double total = 0;

  for (guint i = 0; i < pager->waiting->len; i++)
    {
      const SbStrip *strip = pager->waiting->pdata[i];

      total += strip->gap + strip->height;
    }

  for (guint i = 0; i < pager->waiting->len; i++)
    {
      const SbStrip *strip = pager->waiting->pdata[i];
      double needed = i == 0 && total <= room ? total : strip->gap + strip->height;

      if (pager->y > 0 && (pager->must_break || pager->y + needed > room))
        {
          end_page (pager);
          for (guint j = 0; strip->header != NULL && j < strip->header->len; j++)
            draw_strip (pager, strip->header->pdata[j], TRUE);
        }
      pager->must_break = FALSE;
      draw_strip (pager, strip, FALSE);
    }

  g_ptr_array_set_size (pager->waiting, 0);
}

void
sb_pager_add (SbPager *pager, SbStrip *strip)
{
  g_ptr_array_add (pager->waiting, strip);
  if (!strip->keeps)
    place_waiting (pager);
}

void
sb_pager_break (SbPager *pager)
{
  place_waiting (pager);
  pager->must_break = TRUE;
}

cairo_status_t
sb_pager_finish (SbPager *pager)
{
  cairo_status_t status;

  place_waiting (pager);
  if (pager->page > 1)
    end_page (pager);

  status = cairo_status (pager->cairo);
  cairo_destroy (pager->cairo);
  cairo_surface_finish (pager->surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (pager->surface);
  send_rest (pager);

  cairo_surface_destroy (pager->surface);
  g_byte_array_unref (pager->unsent);
  g_ptr_array_unref (pager->waiting);
  g_free (pager);
  return status;
}
