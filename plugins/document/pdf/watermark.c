/* SPDX-License-Identifier: MIT */

#include "document/pdf/drawing.h"
#include "document/pdf/file.h"
#include "document/pdf/pdf.h"

#include <math.h>

#define FONT_SIZE 40
#define LINE_EMS 24
#define PAGE_SHARE 0.85

static gboolean
draw_text (SbDrawing *drawing, const char *text, double opacity, GError **error)
{
  g_autoptr (PangoLayout) layout = sb_drawing_new_layout (drawing, text);
  PangoRectangle ink;

  sb_drawing_set_font (layout, "Sans Bold", FONT_SIZE);
  pango_layout_set_width (layout, LINE_EMS * FONT_SIZE * PANGO_SCALE);
  pango_layout_set_alignment (layout, PANGO_ALIGN_CENTER);
  pango_layout_get_pixel_extents (layout, &ink, NULL);
  if (!g_regex_match_simple ("\\S", text, 0, 0) || ink.width == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "text has nothing that can be seen.");
  if (!sb_drawing_check_glyphs (layout, error))
    return FALSE;

  sb_drawing_begin (drawing, ink.width + 2, ink.height + 2);
  cairo_set_source_rgba (drawing->cr, 0.3, 0.3, 0.3, opacity);
  cairo_move_to (drawing->cr, 1 - ink.x, 1 - ink.y);
  pango_cairo_show_layout (drawing->cr, layout);
  cairo_show_page (drawing->cr);
  return TRUE;
}

/* Along the rising diagonal of the page as it is shown. */
static cairo_matrix_t
fit_diagonal (qpdf_data q, qpdf_oh page, SbPdfBox mark)
{
  SbPdfBox box = sb_pdf_page_box (q, page);
  int turns = (int) sb_pdf_number (q, sb_pdf_inherit (q, page, "/Rotate")) / 90;
  double width = turns % 2 == 0 ? box.width : box.height;
  double height = turns % 2 == 0 ? box.height : box.width;
  double slope = atan2 (height, width);
  double scale = PAGE_SHARE * MIN (width / (mark.width * cos (slope) + mark.height * sin (slope)),
                                   height / (mark.width * sin (slope) + mark.height * cos (slope)));
  cairo_matrix_t matrix;

  cairo_matrix_init_translate (&matrix, box.x + box.width / 2, box.y + box.height / 2);
  cairo_matrix_rotate (&matrix, turns * G_PI_2 + slope);
  cairo_matrix_scale (&matrix, scale, scale);
  cairo_matrix_translate (&matrix, -mark.width / 2, -mark.height / 2);
  return matrix;
}

gboolean
sb_method_watermark_pdf (SbJob *job, GError **error)
{
  const char *text = sb_host->get_string (job->call, "text");
  g_autoptr (SbDrawing) drawing = sb_drawing_new ();
  g_autoptr (SbSource) source = NULL;
  g_autoptr (SbPdf) pdf = sb_pdf_open_input (job, &source, error);
  g_autoptr (GArray) pages = pdf != NULL ? sb_pdf_select (pdf, error) : NULL;
  g_autofree char *actual_text = NULL;
  qpdf_oh mark;
  SbPdfBox box;

  if (pages == NULL ||
      !draw_text (drawing, text, sb_host->get_number (job->call, "opacity", 0), error))
    return FALSE;

  mark = sb_drawing_import (drawing, 0, pdf->q);
  box = sb_pdf_box (pdf->q, sb_pdf_get (pdf->q, mark, "/BBox"));
  actual_text =
      g_strdup (qpdf_oh_unparse_binary (pdf->q, qpdf_oh_new_unicode_string (pdf->q, text)));

  for (guint i = 0; i < pages->len; i++)
    {
      qpdf_oh page = g_array_index (pages, qpdf_oh, i);
      cairo_matrix_t matrix = fit_diagonal (pdf->q, page, box);
      g_autoptr (GString) operators = g_string_new (NULL);

      /* Otherwise slanted text is extracted as letters strewn among the page's lines. */
      g_string_printf (operators, "/Span << /ActualText %s >> BDC\n", actual_text);
      sb_pdf_place (pdf->q, page, mark, &matrix, operators);
      sb_pdf_overlay (pdf->q, page, g_string_append (operators, "EMC\n"));
    }

  return sb_pdf_save (pdf, error);
}
