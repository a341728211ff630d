/* SPDX-License-Identifier: MIT */

#include "document/pdf/hidden-text.h"

#include "document/layout/lines.h"
#include "document/layout/scan-notes.h"
#include "document/layout/strokes.h"
#include "document/pdf/drawing.h"

#include <math.h>

/* In heights of the line. poppler goes by the gap between two words, and not by their space. */
#define MIN_SPACE 0.2F

/* The boxes of single Japanese words are far off, so this much is spread evenly over several. */
#define PIECE_EMS 6

static gboolean
is_joined (const SbWord *word, const SbWord *next)
{
  return !word->has_space && word->area.right == next->area.left &&
         word->area.top == next->area.top;
}

/* Stretches @text over @area. Here y grows downwards. */
static void
show (SbHiddenFont *font, const char *text, SbArea area, gboolean has_space, GString *out)
{
  g_autofree char *visual =
      sb_get_lean (g_utf8_get_char (text)) < 0 ? g_utf8_strreverse (text, -1) : g_strdup (text);
  g_autofree char *shown = g_strconcat (visual, has_space ? " " : "", NULL);
  double height = MAX (sb_area_height (area), 1);

  g_string_append_printf (out, "%.4f 0 0 %.2f %.2f %.2f Tm ",
                          MAX (sb_area_width (area), 0.1) / sb_hidden_font_measure (text), -height,
                          area.left, area.bottom - height * SB_HIDDEN_FONT_DESCENT);
  sb_hidden_font_encode (font, shown, out);
  g_string_append (out, " Tj\n");
}

/* Adds to @unsure where such words come to lie, when all from @word to @last fill @area with @ems.
 */
static void
place_doubts (const SbWord *word, const SbWord *last, SbArea area, double ems, GArray *unsure)
{
  float margin = sb_area_height (area) / 4;
  SbArea place = { 0, area.top + margin, area.left, area.bottom - margin };

  for (; word <= last; word++)
    {
      place.left = place.right;
      place.right += sb_area_width (area) * (float) (sb_hidden_font_measure (word->text) / ems);
      if (word->style & SB_STYLE_DOUBTFUL)
        g_array_append_val (unsure, place);
    }
}

/* Shows @word, and some of those that follow it without a space. Returns the next. */
static const SbWord *
show_piece (SbHiddenFont *font, const SbWord *word, const SbWord *end, GArray *unsure, GString *out)
{
  const SbWord *first = word;
  g_autoptr (GString) text = g_string_new (word->text);
  SbArea area = word->area;

  while (word + 1 < end && is_joined (word, word + 1) &&
         sb_hidden_font_measure (text->str) < PIECE_EMS)
    g_string_append (text, (++word)->text);

  area.right = word->area.right;
  if (word->has_space && word + 1 < end && word[1].area.left > area.left)
    area.right =
        CLAMP (word[1].area.left - sb_area_height (area) * MIN_SPACE, sb_area_x (area), area.right);
  show (font, text->str, area, word->has_space, out);
  place_doubts (first, word, area, sb_hidden_font_measure (text->str), unsure);
  return word + 1;
}

static SbArea
measure_bounds (const GArray *words)
{
  SbArea bounds = g_array_index (words, SbWord, 0).area;

  for (guint i = 1; i < words->len; i++)
    bounds = sb_area_unite (bounds, g_array_index (words, SbWord, i).area);
  return bounds;
}

static qpdf_oh
make_form (SbHiddenFont *font, const SbPrint *print, SbArea bounds)
{
  qpdf_data q = font->q;
  const GArray *words = print->words;
  g_autoptr (GArray) unsure = g_array_new (FALSE, FALSE, sizeof (SbArea));
  g_autoptr (GString) content = g_string_new ("BT 3 Tr /F 1 Tf\n");
  qpdf_oh form, dictionary, resources;

  for (const SbWord *word = (SbWord *) words->data, *end = word + words->len; word < end;)
    word = show_piece (font, word, end, unsure, content);
  g_string_append (content, "ET\n");
  form = sb_pdf_new_deflated (q, content->str, content->len);

  dictionary = qpdf_oh_get_dict (q, form);
  sb_pdf_set (q, dictionary, "/Type", "/XObject");
  sb_pdf_set (q, dictionary, "/Subtype", "/Form");
  sb_pdf_set (q, dictionary, "/BBox", "[%f %f %f %f]", bounds.left, bounds.top, bounds.right,
              bounds.bottom);
  resources = sb_pdf_ensure_dictionary (q, dictionary, "/Resources");
  qpdf_oh_replace_key (q, sb_pdf_ensure_dictionary (q, resources, "/Font"), "/F", font->object);
  sb_scan_notes_write (q, form, print, unsure);
  return form;
}

/* poppler breaks a slanted line into bits, and shuffles them with those of the next. So on a tilted
 * scan each line runs level, and crosses its picture at @middle. */
static void
level (cairo_matrix_t *matrix, double middle)
{
  gboolean runs_across = fabs (matrix->xx) > fabs (matrix->yx);
  double *slope = runs_across ? &matrix->yx : &matrix->xx;

  *(runs_across ? &matrix->y0 : &matrix->x0) += *slope * middle;
  *slope = 0;
}

/* They go under the page's content, which may end in any state. */
void
sb_hidden_text_add (SbHiddenFont *font, qpdf_oh page, const SbPrint *print, cairo_matrix_t to_view)
{
  g_autoptr (GString) operators = g_string_new (NULL);
  cairo_matrix_t matrix = sb_strokes_get_view (font->q, page);
  SbArea bounds = measure_bounds (print->words);

  level (&to_view, sb_area_x (bounds));
  cairo_matrix_invert (&matrix);
  cairo_matrix_multiply (&matrix, &to_view, &matrix);
  sb_pdf_place (font->q, page, make_form (font, print, bounds), &matrix, operators);
  sb_pdf_underlay (font->q, page, operators);
}
