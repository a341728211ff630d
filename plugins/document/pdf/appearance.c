/* SPDX-License-Identifier: MIT */

/* What a field looks like. It is drawn here, since a form's own fonts seldom have more than
 * Latin letters, and a viewer shows an appearance as it is. */

#include "document/pdf/form.h"

#define PADDING 2.0
#define AUTO_SIZE 12.0
#define MIN_SIZE 3.0

typedef struct
{
  qpdf_data q;
  qpdf_oh widget;
  const SbField *field;
  double width, height; /* upright */
  const char *font;
  double size;
  double color[4];
  int n_colors;
} Look;

static qpdf_oh
get_style (qpdf_data q, qpdf_oh widget, const char *key)
{
  qpdf_oh own = sb_pdf_inherit (q, widget, key);

  return qpdf_oh_is_null (q, own)
             ? sb_pdf_get (q, sb_pdf_get (q, qpdf_get_root (q), "/AcroForm"), key)
             : own;
}

static int
get_turns (qpdf_data q, qpdf_oh widget)
{
  return (sb_pdf_get_int (q, sb_pdf_get (q, widget, "/MK"), "/R") / 90 % 4 + 4) % 4;
}

static const char *
choose_font (qpdf_data q, const char *key)
{
  qpdf_oh resources = sb_pdf_get (q, sb_pdf_get (q, qpdf_get_root (q), "/AcroForm"), "/DR");
  qpdf_oh font = sb_pdf_get (q, sb_pdf_get (q, resources, "/Font"), key);
  g_autofree char *name = sb_pdf_text (q, sb_pdf_get (q, font, "/BaseFont"));

  if (name != NULL && strstr (name, "Courier") != NULL)
    return "Courier,Monospace";
  if (name != NULL && (strstr (name, "Times") != NULL || strstr (name, "Mincho") != NULL))
    return "Times,Serif";

  return "Helvetica,Sans";
}

/* /DA is a few operators, as in "/Helv 10 Tf 0 0 1 rg". */
static void
read_style (Look *look)
{
  g_autofree char *style = sb_pdf_text (look->q, get_style (look->q, look->widget, "/DA"));
  g_auto (GStrv) words = g_regex_split_simple ("\\s+", style != NULL ? style : "", 0, 0);

  look->font = choose_font (look->q, "/Helv");
  for (int i = 0; words[i] != NULL; i++)
    {
      int n_colors = g_str_equal (words[i], "g")    ? 1
                     : g_str_equal (words[i], "rg") ? 3
                     : g_str_equal (words[i], "k")  ? 4
                                                    : 0;

      if (i >= 2 && g_str_equal (words[i], "Tf"))
        {
          look->font = choose_font (look->q, words[i - 2]);
          look->size = g_ascii_strtod (words[i - 1], NULL);
        }
      else if (n_colors > 0 && i >= n_colors)
        for (look->n_colors = 0; look->n_colors < n_colors; look->n_colors++)
          look->color[look->n_colors] = g_ascii_strtod (words[i - n_colors + look->n_colors], NULL);
    }

  if (!(look->size > 0))
    look->size = AUTO_SIZE;
  look->size = CLAMP (MIN (look->size, look->height), MIN_SIZE, 1000);
}

static void
set_color (cairo_t *cr, const double *c, int count)
{
  if (count == 4)
    cairo_set_source_rgb (cr, (1 - c[0]) * (1 - c[3]), (1 - c[1]) * (1 - c[3]),
                          (1 - c[2]) * (1 - c[3]));
  else if (count == 3)
    cairo_set_source_rgb (cr, c[0], c[1], c[2]);
  else
    cairo_set_source_rgb (cr, c[0], c[0], c[0]);
}

static gboolean
use_frame_color (const Look *look, cairo_t *cr, const char *key)
{
  qpdf_oh array = sb_pdf_get (look->q, sb_pdf_get (look->q, look->widget, "/MK"), key);
  double color[4];

  for (int i = 0; i < 4; i++)
    color[i] = sb_pdf_number (look->q, sb_pdf_item (look->q, array, i));
  set_color (cr, color, sb_pdf_length (look->q, array));
  return sb_pdf_length (look->q, array) > 0;
}

static void
draw_frame (const Look *look, cairo_t *cr)
{
  qpdf_oh border = sb_pdf_get (look->q, look->widget, "/BS");
  double line = sb_pdf_has (look->q, border, "/W")
                    ? sb_pdf_number (look->q, sb_pdf_get (look->q, border, "/W"))
                    : 1;

  if (use_frame_color (look, cr, "/BG"))
    cairo_paint (cr);
  if (line <= 0 || !use_frame_color (look, cr, "/BC"))
    return;

  if (sb_pdf_is (look->q, border, "/S", "/U"))
    {
      cairo_move_to (cr, 0, look->height - line / 2);
      cairo_rel_line_to (cr, look->width, 0);
    }
  else
    cairo_rectangle (cr, line / 2, line / 2, look->width - line, look->height - line);
  cairo_set_line_width (cr, line);
  cairo_stroke (cr);
}

/* Smaller type is better than a value that is cut off. A single line may use all the height. */
static PangoRectangle
shrink_to_fit (const Look *look, PangoLayout *layout, double width, gboolean is_multiline)
{
  double size = look->size;

  while (TRUE)
    {
      PangoRectangle ink, box;

      sb_drawing_set_font (layout, look->font, size);
      pango_layout_get_pixel_extents (layout, &ink, &box);
      if (size <= MIN_SIZE || (is_multiline ? box.height <= look->height - PADDING
                                            : box.width <= width && ink.height <= look->height))
        return box;
      size *= 0.92;
    }
}

/* @alignment is 0 for left, 1 for the middle and 2 for right. */
static gboolean
draw_text (const Look *look, SbDrawing *drawing, const char *text, double left, double width,
           int alignment, GError **error)
{
  g_autoptr (PangoLayout) layout = sb_drawing_new_layout (drawing, text);
  gboolean is_multiline = (look->field->flags & (SB_FIELD_MULTILINE | SB_FIELD_MULTIPLE)) != 0;
  PangoRectangle box;

  if (is_multiline)
    {
      pango_layout_set_width (layout, pango_units_from_double (CLAMP (width, 1, 1e5)));
      pango_layout_set_alignment (layout, alignment);
    }
  box = shrink_to_fit (look, layout, width, is_multiline);

  if (is_multiline)
    cairo_move_to (drawing->cr, left, PADDING);
  else
    cairo_move_to (drawing->cr, left + MAX (0, width - box.width) * alignment / 2,
                   (look->height - box.height) / 2);
  pango_cairo_show_layout (drawing->cr, layout);
  return sb_drawing_check_glyphs (layout, error);
}

static gboolean
draw_value (const Look *look, SbDrawing *drawing, GError **error)
{
  g_auto (GStrv) texts = sb_field_get_texts (look->q, look->field);
  g_autofree char *text = g_strjoinv ("\n", texts);
  double alignment = sb_pdf_number (look->q, get_style (look->q, look->widget, "/Q"));
  double cells = sb_pdf_number (look->q, sb_pdf_inherit (look->q, look->widget, "/MaxLen"));
  double left = 0;

  if (look->field->flags & SB_FIELD_PASSWORD)
    {
      glong length = g_utf8_strlen (text, -1);

      memset (text, '*', length);
      text[length] = '\0';
    }
  if (!(look->field->flags & (SB_FIELD_MULTILINE | SB_FIELD_MULTIPLE)))
    g_strdelimit (text, "\r\n", ' ');
  if (!(look->field->flags & SB_FIELD_COMB) || cells < 1)
    return draw_text (look, drawing, text, PADDING, look->width - 2 * PADDING,
                      (int) CLAMP (alignment, 0, 2), error);

  for (const char *next = text; *next != '\0'; next = g_utf8_next_char (next))
    {
      g_autofree char *character = g_utf8_substring (next, 0, 1);

      if (!draw_text (look, drawing, character, left, look->width / cells, 1, error))
        return FALSE;
      left += look->width / cells;
    }

  return TRUE;
}

static void
draw_tick (const Look *look, cairo_t *cr)
{
  cairo_move_to (cr, look->width * 0.2, look->height * 0.55);
  cairo_line_to (cr, look->width * 0.42, look->height * 0.77);
  cairo_line_to (cr, look->width * 0.8, look->height * 0.25);
  cairo_set_line_width (cr, look->height / 9);
  cairo_stroke (cr);
}

static gboolean
draw_widget (qpdf_data q, const SbField *field, qpdf_oh widget, SbDrawing *drawing, GError **error)
{
  SbPdfBox box = sb_pdf_box (q, sb_pdf_get (q, widget, "/Rect"));
  gboolean is_sideways = get_turns (q, widget) % 2 == 1;
  Look look = { q, widget, field, MAX (1, is_sideways ? box.height : box.width),
                MAX (1, is_sideways ? box.width : box.height) };

  read_style (&look);
  sb_drawing_begin (drawing, look.width, look.height);
  draw_frame (&look, drawing->cr);
  set_color (drawing->cr, look.color, look.n_colors);
  if (field->type == SB_FIELD_CHECKBOX)
    draw_tick (&look, drawing->cr);
  else if (!draw_value (&look, drawing, error))
    return FALSE;

  cairo_show_page (drawing->cr);
  return TRUE;
}

static gboolean
needs_drawing (qpdf_data q, const SbField *field, qpdf_oh widget)
{
  QPDF_BOOL is_stale = FALSE;

  if (field->type == SB_FIELD_CHECKBOX)
    return !sb_pdf_has (q, widget, "/AP") && sb_pdf_is (q, widget, "/AS", "/Yes");

  qpdf_oh_get_value_as_bool (q, get_style (q, widget, "/NeedAppearances"), &is_stale);
  return (field->type == SB_FIELD_TEXT || field->type == SB_FIELD_CHOICE) &&
         (field->is_changed || is_stale || !sb_pdf_has (q, widget, "/AP"));
}

static void
attach (qpdf_data q, qpdf_oh widget, qpdf_oh appearance)
{
  static const char *const turned[] = { "1 0 0 1", "0 1 -1 0", "-1 0 0 -1", "0 -1 1 0" };
  qpdf_oh all = qpdf_oh_new_dictionary (q);

  sb_pdf_set (q, qpdf_oh_get_dict (q, appearance), "/Matrix", "[%s 0 0]",
              turned[get_turns (q, widget)]);
  if (sb_pdf_is (q, widget, "/AS", "/Yes"))
    qpdf_oh_replace_key (q, sb_pdf_ensure_dictionary (q, all, "/N"), "/Yes", appearance);
  else
    qpdf_oh_replace_key (q, all, "/N", appearance);
  qpdf_oh_replace_key (q, widget, "/AP", all);
}

gboolean
sb_form_draw (qpdf_data q, GPtrArray *fields, SbDrawing *drawing, GError **error)
{
  g_autoptr (GArray) drawn = g_array_new (FALSE, FALSE, sizeof (qpdf_oh));

  for (guint i = 0; i < fields->len; i++)
    {
      const SbField *field = fields->pdata[i];

      for (guint j = 0; j < field->widgets->len; j++)
        {
          qpdf_oh widget = g_array_index (field->widgets, qpdf_oh, j);

          if (!needs_drawing (q, field, widget))
            continue;
          if (!draw_widget (q, field, widget, drawing, error))
            return FALSE;
          g_array_append_val (drawn, widget);
        }
    }

  for (guint i = 0; i < drawn->len; i++)
    attach (q, g_array_index (drawn, qpdf_oh, i), sb_drawing_import (drawing, i, q));
  return TRUE;
}
