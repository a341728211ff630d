/* SPDX-License-Identifier: MIT */

/* The blocks as WordprocessingML, whose schema fixes the order of properties. */

#include "document/markup/docx.h"

#define EMUS_PER_POINT 12700
#define MAX_COLUMN_CHARACTERS 100
#define PICTURE_NAMESPACE "http://schemas.openxmlformats.org/drawingml/2006/picture"

/* Word has no nesting, so each paragraph states what it is inside. */
typedef struct
{
  const char *style;
  int indent_twips;
  int list_depth;
  guint numbering;     /* for the first paragraph of an item */
  const SbBlock *item; /* likewise */
  gboolean starts_page;
  double width; /* in points */
} Place;

static void write_blocks (SbDocx *docx, const SbBlock *parent, Place *place);

static void
set (SbDocx *docx, const char *property, const char *value)
{
  sb_docx_add (docx, property, "w:val", value, NULL);
}

static void
write_drawing (SbDocx *docx, const SbFigure *figure, double room)
{
  double ratio = (double) figure->picture->rows / figure->picture->columns;
  double tallest = docx->paper->height - 2 * docx->paper->margin - 80;
  double width = MIN (figure->width, MIN (room, tallest / ratio)) * EMUS_PER_POINT;
  const char *cx = SB_DIGITS (width), *cy = SB_DIGITS (width * ratio);
  const char *id = SB_DIGITS (++docx->n_drawings);
  g_autofree char *name = g_strdup_printf ("image%u", figure->picture->number);

  sb_docx_open (docx, "w:drawing", NULL);
  sb_docx_open (docx, "wp:inline", "distT", "0", "distB", "0", "distL", "0", "distR", "0", NULL);
  sb_docx_add (docx, "wp:extent", "cx", cx, "cy", cy, NULL);
  sb_docx_add (docx, "wp:docPr", "id", id, "name", name, "descr", figure->alt, NULL);
  sb_docx_open (docx, "a:graphic", NULL);
  sb_docx_open (docx, "a:graphicData", "uri", PICTURE_NAMESPACE, NULL);
  sb_docx_open (docx, "pic:pic", "xmlns:pic", PICTURE_NAMESPACE, NULL);

  sb_docx_open (docx, "pic:nvPicPr", NULL);
  sb_docx_add (docx, "pic:cNvPr", "id", id, "name", name, NULL);
  sb_docx_add (docx, "pic:cNvPicPr", NULL);
  sb_docx_close (docx, 1);

  sb_docx_open (docx, "pic:blipFill", NULL);
  sb_docx_add (docx, "a:blip", "r:embed", name, NULL);
  sb_docx_open (docx, "a:stretch", NULL);
  sb_docx_add (docx, "a:fillRect", NULL);
  sb_docx_close (docx, 2);

  sb_docx_open (docx, "pic:spPr", NULL);
  sb_docx_open (docx, "a:xfrm", NULL);
  sb_docx_add (docx, "a:off", "x", "0", "y", "0", NULL);
  sb_docx_add (docx, "a:ext", "cx", cx, "cy", cy, NULL);
  sb_docx_close (docx, 1);
  sb_docx_add (docx, "a:prstGeom", "prst", "rect", NULL);
  sb_docx_close (docx, 6);
}

static void
write_characters (SbDocx *docx, const char *text, gsize length)
{
  g_autofree char *copy = g_strndup (text, length);

  for (const char *p = copy; *p != '\0'; p += MAX (length, 1))
    if ((length = strcspn (p, "\t\n")) == 0)
      sb_docx_add (docx, *p == '\t' ? "w:tab" : "w:br", NULL);
    else
      {
        g_autofree char *piece = g_strndup (p, length);

        sb_docx_open (docx, "w:t", "xml:space", "preserve", NULL);
        xmlTextWriterWriteString (docx->xml, (const xmlChar *) piece);
        sb_docx_close (docx, 1);
      }
}

static void
write_format (SbDocx *docx, guint style, gboolean is_link)
{
  if (style == 0 && !is_link)
    return;

  sb_docx_open (docx, "w:rPr", NULL);
  if (is_link || style & SB_STYLE_CODE)
    set (docx, "w:rStyle", is_link ? "Hyperlink" : "InlineCode");
  if (style & SB_STYLE_BOLD)
    sb_docx_add (docx, "w:b", NULL);
  if (style & SB_STYLE_ITALIC)
    sb_docx_add (docx, "w:i", NULL);
  if (style & SB_STYLE_STRUCK)
    sb_docx_add (docx, "w:strike", NULL);
  if (style & SB_STYLE_UNDERLINED)
    set (docx, "w:u", "single");
  if (style & (SB_STYLE_RAISED | SB_STYLE_LOWERED))
    set (docx, "w:vertAlign", style & SB_STYLE_RAISED ? "superscript" : "subscript");
  sb_docx_close (docx, 1);
}

static gboolean
open_link (SbDocx *docx, const char *link)
{
  const SbBlock *target = sb_document_find_target (docx->document, link);
  g_autofree char *name = target != NULL ? g_strdup_printf ("_Ref%u", target->anchor)
                                         : g_strdup_printf ("link%u", docx->links->len);

  if (target == NULL && g_uri_peek_scheme (link) == NULL)
    return FALSE;

  if (target == NULL)
    g_ptr_array_add (docx->links, (gpointer) link);
  sb_docx_open (docx, "w:hyperlink", target != NULL ? "w:anchor" : "r:id", name, NULL);
  return TRUE;
}

static void
write_span (SbDocx *docx, const char *text, const SbSpan *span, double room)
{
  gboolean is_link = span->link != NULL && open_link (docx, span->link);

  sb_docx_open (docx, "w:r", NULL);
  write_format (docx, span->style, is_link);
  if (span->figure != NULL)
    write_drawing (docx, span->figure, room);
  else
    write_characters (docx, text + span->start, span->end - span->start);
  sb_docx_close (docx, 1 + is_link);
}

static void
open_paragraph (SbDocx *docx, const char *style, SbAlign align, Place *place)
{
  gboolean has_box = place->item != NULL && place->item->is_task;

  sb_docx_open (docx, "w:p", NULL);
  sb_docx_open (docx, "w:pPr", NULL);
  set (docx, "w:pStyle", style);
  if (place->starts_page)
    sb_docx_add (docx, "w:pageBreakBefore", NULL);
  if (has_box && g_str_equal (place->style, "ListBullet"))
    sb_docx_add (docx, "w:ind", "w:left", SB_DIGITS (place->indent_twips), "w:hanging", "360",
                 NULL);
  else if (place->item != NULL)
    {
      sb_docx_open (docx, "w:numPr", NULL);
      set (docx, "w:ilvl", SB_DIGITS (MIN (place->list_depth, SB_DOCX_LEVELS) - 1));
      set (docx, "w:numId", SB_DIGITS (place->numbering));
      sb_docx_close (docx, 1);
    }
  else if (place->indent_twips > 0)
    sb_docx_add (docx, "w:ind", "w:left", SB_DIGITS (place->indent_twips), NULL);
  if (align != SB_ALIGN_LEFT)
    set (docx, "w:jc", align == SB_ALIGN_CENTER ? "center" : "right");
  sb_docx_close (docx, 1);

  if (has_box)
    write_span (docx, place->item->is_done ? "☒\t" : "☐\t", &(SbSpan){ 0, strlen ("☐\t") }, 0);
  place->item = NULL;
  place->starts_page = FALSE;
}

static void
write_empty (SbDocx *docx, const char *style, Place *place)
{
  open_paragraph (docx, style, SB_ALIGN_LEFT, place);
  sb_docx_close (docx, 1);
}

static void
write_paragraph (SbDocx *docx, const SbBlock *block, const char *style, Place *place)
{
  open_paragraph (docx, style, block->align, place);
  if (block->anchor > 0)
    {
      g_autofree char *name = g_strdup_printf ("_Ref%u", block->anchor);

      sb_docx_add (docx, "w:bookmarkStart", "w:id", SB_DIGITS (block->anchor), "w:name", name,
                   NULL);
      sb_docx_add (docx, "w:bookmarkEnd", "w:id", SB_DIGITS (block->anchor), NULL);
    }

  for (guint i = 0; i < block->spans->len; i++)
    write_span (docx, block->text->str, sb_block_span (block, i),
                place->width - (double) place->indent_twips / SB_DOCX_TWIPS_PER_POINT);
  sb_docx_close (docx, 1);
}

static Place
indent (const Place *place, const char *style)
{
  Place inner = *place;

  inner.style = style;
  inner.indent_twips = MIN (place->indent_twips + SB_DOCX_INDENT_TWIPS,
                            (int) (0.6 * place->width * SB_DOCX_TWIPS_PER_POINT));
  return inner;
}

static void
write_quote (SbDocx *docx, const SbBlock *quote, Place *place)
{
  Place inner = indent (place, "Quote");

  write_blocks (docx, quote, &inner);
  place->item = inner.item;
  place->starts_page = inner.starts_page;
}

static void
write_list (SbDocx *docx, const SbBlock *list, Place *place)
{
  Place inner = indent (place, list->is_ordered ? "ListNumber" : "ListBullet");
  SbDocxList entry = { list, MIN (inner.list_depth, SB_DOCX_LEVELS - 1), inner.indent_twips };

  inner.list_depth++;
  for (guint i = 0; i < list->children->len; i++)
    {
      /* Word counts on, so a number that does not follow needs a numbering of its own. */
      entry.start = sb_list_get_number (list, i);
      if (i == 0 || entry.start != sb_list_get_number (list, i - 1) + 1)
        inner.numbering = g_array_append_val (docx->lists, entry)->len;

      inner.item = sb_block_child (list, i);
      write_blocks (docx, inner.item, &inner);
      if (inner.item != NULL)
        write_empty (docx, inner.style, &inner);
    }
  place->starts_page = inner.starts_page;
}

/* Word fits the columns anew, but other programs keep the widths that they are given. */
static double
guess_width (const SbBlock *table, guint column)
{
  guint most = 1;

  for (guint i = 0; i < table->children->len; i++)
    {
      const SbBlock *cell = sb_block_child (sb_block_child (table, i), column);
      guint count = strstr (cell->text->str, SB_IMAGE_CHARACTER) != NULL ? 20 : 0;

      for (const char *p = cell->text->str; *p != '\0'; p = g_utf8_next_char (p))
        count += 1 + g_unichar_iswide (g_utf8_get_char (p));
      most = MAX (most, count);
    }

  return 6.0 * MIN (most, MAX_COLUMN_CHARACTERS) + 14;
}

/* The widest columns give way first. */
static double *
fit_columns (const SbBlock *table, guint count, double room)
{
  double *widths = g_new0 (double, count);
  double total = 0, cap = room;

  for (guint i = 0; i < count; i++)
    total += widths[i] = guess_width (table, i);
  while (total > room)
    {
      cap *= 0.98;
      total = 0;
      for (guint i = 0; i < count; i++)
        total += widths[i] = MIN (widths[i], cap);
    }

  return widths;
}

static void
write_row (SbDocx *docx, const SbBlock *row, const double *widths)
{
  sb_docx_open (docx, "w:tr", NULL);
  if (row->is_header)
    {
      sb_docx_open (docx, "w:trPr", NULL);
      sb_docx_add (docx, "w:cantSplit", NULL);
      sb_docx_add (docx, "w:tblHeader", NULL);
      sb_docx_close (docx, 1);
    }

  for (guint i = 0; i < row->children->len; i++)
    {
      sb_docx_open (docx, "w:tc", NULL);
      sb_docx_open (docx, "w:tcPr", NULL);
      sb_docx_add (docx, "w:tcW", "w:w", SB_DIGITS (widths[i] * SB_DOCX_TWIPS_PER_POINT), "w:type",
                   "dxa", NULL);
      sb_docx_close (docx, 1);
      write_paragraph (docx, sb_block_child (row, i), row->is_header ? "TableHeading" : "TableText",
                       &(Place){ .width = MAX (widths[i] - 11, 1) });
      sb_docx_close (docx, 1);
    }
  sb_docx_close (docx, 1);
}

static void
write_table (SbDocx *docx, const SbBlock *table, Place *place)
{
  const SbBlock *first = sb_block_child (table, 0);
  g_autofree double *widths =
      fit_columns (table, first->children->len,
                   place->width - (double) place->indent_twips / SB_DOCX_TWIPS_PER_POINT);

  if (place->starts_page || place->item != NULL)
    write_empty (docx, "TableGap", place);

  sb_docx_open (docx, "w:tbl", NULL);
  sb_docx_open (docx, "w:tblPr", NULL);
  set (docx, "w:tblStyle", "Table");
  sb_docx_add (docx, "w:tblW", "w:w", "0", "w:type", "auto", NULL);
  sb_docx_add (docx, "w:tblInd", "w:w", SB_DIGITS (place->indent_twips), "w:type", "dxa", NULL);
  sb_docx_add (docx, "w:tblLook", "w:val", first->is_header ? "0020" : "0000", "w:firstRow",
               first->is_header ? "1" : "0", NULL);
  sb_docx_close (docx, 1);

  sb_docx_open (docx, "w:tblGrid", NULL);
  for (guint i = 0; i < first->children->len; i++)
    sb_docx_add (docx, "w:gridCol", "w:w", SB_DIGITS (widths[i] * SB_DOCX_TWIPS_PER_POINT), NULL);
  sb_docx_close (docx, 1);

  for (guint i = 0; i < table->children->len; i++)
    write_row (docx, sb_block_child (table, i), widths);
  sb_docx_close (docx, 1);

  /* A table has no space of its own below it, and two that touch become one. */
  write_empty (docx, "TableGap", place);
}

static void
write_block (SbDocx *docx, const SbBlock *block, Place *place)
{
  gboolean continues_item = place->item == NULL && g_str_has_prefix (place->style, "List");
  char heading[] = "Heading0";

  switch (block->kind)
    {
    case SB_BLOCK_HEADING:
      heading[strlen ("Heading")] += block->number;
      write_paragraph (docx, block, heading, place);
      break;
    case SB_BLOCK_CODE:
      write_paragraph (docx, block, "Code", place);
      break;
    case SB_BLOCK_QUOTE:
      write_quote (docx, block, place);
      break;
    case SB_BLOCK_LIST:
      if (place->item != NULL)
        write_empty (docx, place->style, place);
      write_list (docx, block, place);
      break;
    case SB_BLOCK_TABLE:
      write_table (docx, block, place);
      break;
    case SB_BLOCK_RULE:
      write_empty (docx, "Rule", place);
      break;
    case SB_BLOCK_PAGE_BREAK:
      place->starts_page = TRUE;
      break;
    default:
      write_paragraph (docx, block, continues_item ? "ListContinue" : place->style, place);
    }
}

static void
write_blocks (SbDocx *docx, const SbBlock *parent, Place *place)
{
  for (guint i = 0; i < parent->children->len; i++)
    write_block (docx, sb_block_child (parent, i), place);
}

void
sb_docx_write_body (SbDocx *docx)
{
  Place place = { "BodyText", .width = docx->paper->width - 2 * docx->paper->margin };

  write_blocks (docx, docx->document->body, &place);
  if (docx->document->body->children->len == 0)
    write_empty (docx, place.style, &place);
}
