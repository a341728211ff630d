/* SPDX-License-Identifier: MIT */

/* Breaks a block's text into lines. Formats reach Pango as attributes, never as document. */

#include "document/markup/pdf.h"

/* Pango takes time by the square of a paragraph's length, so it sees this much at once. */
#define WINDOW_BYTES 3000

/* Room on a page for a heading above the tallest image. */
#define HEADING_ROOM 110

/* The part of a block that one layout holds. */
typedef struct
{
  SbSetter *setter;
  const SbBlock *block;
  const SbFace *face;
  double width;
  guint start, end;
  guint span; /* the first that may reach past start */
} Window;

static const char *
choose_region (const char *language)
{
  if (g_str_has_prefix (language, "zh"))
    return g_regex_match_simple ("-(TW|HK|MO|Hant)", language, G_REGEX_CASELESS, 0) ? "TC" : "SC";
  return g_str_has_prefix (language, "ko") ? "KR" : "JP";
}

void
sb_setter_init (SbSetter *setter, const SbDocument *document, double page_height)
{
  const char *language = document->language != NULL ? document->language : "en";
  const char *region = choose_region (language);
  cairo_font_options_t *options = cairo_font_options_create ();

  *setter = (SbSetter){
    document,
    pango_font_map_create_context (pango_cairo_font_map_get_default ()),
    g_strdup_printf ("Noto Sans,Liberation Sans,%sNoto Sans CJK %s,IPAexGothic,sans-serif",
                     g_str_has_prefix (language, "ja") ? "" : "DejaVu Sans,", region),
    g_strdup_printf ("DejaVu Sans Mono,Noto Sans Mono CJK %s,IPAexGothic,monospace", region),
    page_height - HEADING_ROOM,
  };

  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
  pango_cairo_context_set_font_options (setter->context, options);
  cairo_font_options_destroy (options);
  pango_context_set_round_glyph_positions (setter->context, FALSE);
  pango_context_set_language (setter->context, pango_language_from_string (language));
}

void
sb_setter_clear (SbSetter *setter)
{
  g_object_unref (setter->context);
  g_free (setter->sans);
  g_free (setter->monospace);
}

static PangoLayout *
new_layout (SbSetter *setter, const SbFace *face, const char *text, int length)
{
  PangoLayout *layout = pango_layout_new (setter->context);
  g_autoptr (PangoFontDescription) font = pango_font_description_new ();

  pango_font_description_set_family (font, face->is_monospace ? setter->monospace : setter->sans);
  pango_font_description_set_absolute_size (font, face->size * PANGO_SCALE);
  pango_font_description_set_weight (font, face->is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description (layout, font);
  pango_layout_set_text (layout, text, length);
  return layout;
}

SbMark
sb_setter_label (SbSetter *setter, const char *text, const SbFace *face)
{
  PangoLayout *layout = new_layout (setter, face, text, -1);
  int width;

  pango_layout_get_size (layout, &width, NULL);
  return (SbMark){ SB_MARK_LINE, .width = pango_units_to_double (width), .color = face->color,
                   .subject = pango_layout_get_line_readonly (layout, 0), .layout = layout };
}

static SbMark
fit_figure (const Window *window, const SbFigure *figure)
{
  double ratio = (double) figure->picture->rows / figure->picture->columns;
  double width =
      MIN (figure->width, MIN (window->width, window->setter->max_figure_height / ratio));

  return (SbMark){ SB_MARK_PICTURE, .width = width, .height = width * ratio,
                   .subject = figure->picture };
}

static PangoAttribute *
new_color (PangoAttribute *(*make) (guint16, guint16, guint16), guint32 color)
{
  return make ((color >> 16) * 0x101, (color >> 8 & 0xff) * 0x101, (color & 0xff) * 0x101);
}

static void
add_attributes (const Window *window, const SbSpan *span, PangoAttrList *list)
{
  int rise = pango_units_from_double (window->face->size / 3);
  PangoAttribute *found[12];
  guint n = 0;

  if (span->style & SB_STYLE_BOLD)
    found[n++] = pango_attr_weight_new (PANGO_WEIGHT_BOLD);
  if (span->style & SB_STYLE_ITALIC)
    found[n++] = pango_attr_style_new (PANGO_STYLE_ITALIC);
  if (span->style & SB_STYLE_STRUCK)
    found[n++] = pango_attr_strikethrough_new (TRUE);
  if (span->style & SB_STYLE_UNDERLINED)
    found[n++] = pango_attr_underline_new (PANGO_UNDERLINE_SINGLE);
  if (span->style & (SB_STYLE_RAISED | SB_STYLE_LOWERED))
    found[n++] = pango_attr_rise_new (span->style & SB_STYLE_RAISED ? rise : -rise / 2);
  if (span->style & (SB_STYLE_RAISED | SB_STYLE_LOWERED | SB_STYLE_CODE))
    found[n++] =
        pango_attr_scale_new (span->style & (SB_STYLE_RAISED | SB_STYLE_LOWERED) ? 0.7 : 0.9);
  if (span->style & SB_STYLE_CODE)
    found[n++] = pango_attr_family_new (window->setter->monospace);
  if (span->link != NULL)
    found[n++] = new_color (pango_attr_foreground_new, SB_INK_LINK);
  if (span->figure != NULL)
    {
      PangoRectangle box = { .width = fit_figure (window, span->figure).width * PANGO_SCALE };

      found[n++] = pango_attr_shape_new (&box, &box);
    }

  for (guint i = 0; i < n; i++)
    {
      found[i]->start_index = MAX (span->start, window->start) - window->start;
      found[i]->end_index = span->end - window->start;
      pango_attr_list_insert (list, found[i]);
    }
}

static PangoLayout *
lay_out (Window *window)
{
  static const PangoAlignment aligns[] = { PANGO_ALIGN_LEFT, PANGO_ALIGN_CENTER,
                                           PANGO_ALIGN_RIGHT };
  const SbBlock *block = window->block;
  g_autoptr (PangoAttrList) list = pango_attr_list_new ();
  PangoLayout *layout;

  window->end = MIN (window->start + WINDOW_BYTES, block->text->len);
  while ((block->text->str[window->end] & 0xc0) == 0x80)
    window->end++;

  /* A hyphen in a wrapped address or in code would be taken for a part of it. */
  pango_attr_list_insert (list, pango_attr_insert_hyphens_new (FALSE));
  for (guint i = window->span; i < block->spans->len; i++)
    if (sb_block_span (block, i)->start >= window->end)
      break;
    else if (sb_block_span (block, i)->end > window->start)
      add_attributes (window, sb_block_span (block, i), list);

  layout = new_layout (window->setter, window->face, block->text->str + window->start,
                       (int) (window->end - window->start));
  pango_layout_set_attributes (layout, list);
  pango_layout_set_alignment (layout, aligns[block->align]);
  return layout;
}

double
sb_setter_measure (SbSetter *setter, const SbBlock *block, const SbFace *face, gboolean is_wrapped)
{
  Window window = { setter, block, face, is_wrapped ? 4 * face->size : G_MAXINT16 };
  g_autoptr (PangoLayout) layout = lay_out (&window);
  int width;

  pango_layout_set_alignment (layout, PANGO_ALIGN_LEFT);
  pango_layout_set_width (layout, is_wrapped ? pango_units_from_double (face->size) : -1);
  pango_layout_get_size (layout, &width, NULL);
  return pango_units_to_double (width);
}

static void
note_missing (SbSetter *setter, const PangoLayoutLine *line)
{
  for (const GSList *run = line->runs; run != NULL && setter->missing == 0; run = run->next)
    {
      const PangoGlyphString *glyphs = ((PangoGlyphItem *) run->data)->glyphs;

      for (int i = 0; i < glyphs->num_glyphs && setter->missing == 0; i++)
        if (glyphs->glyphs[i].glyph & PANGO_GLYPH_UNKNOWN_FLAG)
          setter->missing = glyphs->glyphs[i].glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
    }
}

/* Adds what Pango does not draw of @span, with the baseline at 0. Returns how high it reaches. */
static double
mark_span (const Window *window, const SbSpan *span, PangoLayoutLine *line, SbStrip *strip)
{
  int start = MAX ((int) span->start - (int) window->start, line->start_index);
  int end = MIN ((int) (span->end - window->start), line->start_index + line->length);
  double size = window->face->size;
  SbMark figure = span->figure != NULL ? fit_figure (window, span->figure) : (SbMark){ 0 };
  double top = MAX (figure.height, 0.9 * size);
  g_autofree int *ranges = NULL;
  int n_ranges = 0;

  if (span->link != NULL || span->figure != NULL || span->style & SB_STYLE_CODE)
    pango_layout_line_get_x_ranges (line, start, end, &ranges, &n_ranges);

  for (const int *range = ranges; n_ranges-- > 0; range += 2)
    {
      double x = pango_units_to_double (range[0]);
      double width = pango_units_to_double (range[1]) - x;

      figure.x = x;
      figure.y = -figure.height;
      if (span->figure != NULL)
        sb_strip_add (strip, figure);
      else if (span->style & SB_STYLE_CODE)
        sb_strip_fill (strip, x - 1, -top, width + 2, 1.2 * size, SB_INK_TINT);
      if (span->link != NULL)
        sb_strip_add (strip,
                      (SbMark){ SB_MARK_LINK, x, -top, width, top + size / 4, 0, span->link });
    }

  return figure.height;
}

/* Lines have one height whichever fonts they use, unless an image needs more. */
static SbStrip *
set_line (Window *window, PangoLayoutIter *iter)
{
  PangoLayoutLine *line = pango_layout_iter_get_line_readonly (iter);
  const SbFace *face = window->face;
  guint start = window->start + line->start_index;
  double below = face->size * (face->leading / 2 - 0.35);
  double above = face->size * face->leading - below;
  SbStrip *strip = sb_strip_new (0);
  PangoRectangle box;

  pango_layout_iter_get_line_extents (iter, NULL, &box);
  sb_strip_add (strip, (SbMark){ SB_MARK_LINE, pango_units_to_double (box.x), .color = face->color,
                                 .subject = line, .layout = line->layout });
  note_missing (window->setter, line);

  for (guint i = window->span; i < window->block->spans->len; i++)
    {
      const SbSpan *span = sb_block_span (window->block, i);
      double height;

      if (span->start >= start + line->length)
        break;
      if (span->end <= start)
        window->span = i + 1;
      else if ((height = mark_span (window, span, line, strip)) > above - below)
        above = MAX (above, height + below);
    }

  strip->height = above + below;
  sb_strip_shift (strip, 0, above);
  if (start == 0 && window->block->anchor > 0)
    sb_strip_add (strip, (SbMark){ SB_MARK_ANCHOR, .subject = window->block });
  return strip;
}

void
sb_setter_break_lines (SbSetter *setter, const SbBlock *block, const SbFace *face, double width,
                       SbStripFunc each, gpointer user_data)
{
  Window window = { setter, block, face, width };
  gboolean is_first = TRUE, is_last;

  do
    {
      g_autoptr (PangoLayout) layout = lay_out (&window);
      g_autoptr (PangoLayoutIter) iter = NULL;
      int count;

      pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
      pango_layout_set_width (layout, pango_units_from_double (width));
      iter = pango_layout_get_iter (layout);
      count = pango_layout_get_line_count (layout);
      is_last = window.end == block->text->len;

      /* The window's end cuts its last line short, so the next window starts with that. */
      for (int i = 0; i < count - (!is_last && count > 1); i++, pango_layout_iter_next_line (iter))
        {
          SbStrip *strip = set_line (&window, iter);

          /* Neither the first line nor the last is alone on a page. */
          strip->keeps = (is_first && count > 1) || (is_last && i == count - 2);
          is_first = FALSE;
          each (strip, user_data);
        }

      window.start = count > 1
                         ? window.start + pango_layout_iter_get_line_readonly (iter)->start_index
                         : window.end;
    }
  while (!is_last);
}
