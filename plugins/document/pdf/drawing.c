/* SPDX-License-Identifier: MIT */

#include "document/pdf/drawing.h"

#include "base/error.h"

#include <cairo-pdf.h>

static cairo_status_t
collect (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

SbDrawing *
sb_drawing_new (void)
{
  SbDrawing *drawing = g_new0 (SbDrawing, 1);
  cairo_surface_t *surface;

  drawing->bytes = g_byte_array_new ();
  surface = cairo_pdf_surface_create_for_stream (collect, drawing->bytes, 1, 1);
  drawing->cr = cairo_create (surface);
  cairo_surface_destroy (surface);
  return drawing;
}

void
sb_drawing_free (SbDrawing *drawing)
{
  if (drawing->q != NULL)
    qpdf_cleanup (&drawing->q);
  cairo_destroy (drawing->cr);
  g_byte_array_unref (drawing->bytes);
  g_free (drawing);
}

void
sb_drawing_begin (SbDrawing *drawing, double width, double height)
{
  cairo_pdf_surface_set_size (cairo_get_target (drawing->cr), width, height);
}

PangoLayout *
sb_drawing_new_layout (SbDrawing *drawing, const char *text)
{
  PangoLayout *layout = pango_cairo_create_layout (drawing->cr);
  PangoContext *context = pango_layout_get_context (layout);

  /* Han characters have other shapes in Chinese. */
  pango_context_set_language (context, pango_language_from_string ("ja"));
  pango_context_set_round_glyph_positions (context, FALSE);
  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_text (layout, text, -1);
  return layout;
}

void
sb_drawing_set_font (PangoLayout *layout, const char *font, double size)
{
  PangoFontDescription *description = pango_font_description_from_string (font);

  pango_font_description_set_absolute_size (description, size * PANGO_SCALE);
  pango_layout_set_font_description (layout, description);
  pango_font_description_free (description);
}

gboolean
sb_drawing_check_glyphs (PangoLayout *layout, GError **error)
{
  g_autofree char *text = sb_excerpt (pango_layout_get_text (layout));

  return pango_layout_get_unknown_glyphs_count (layout) == 0 ||
         sb_fail (error, SB_ERROR_NOT_FOUND,
                  "No font has all the characters of \"%s\". The user can add fonts with: sudo "
                  "apt install fonts-noto-cjk fonts-noto-core",
                  text);
}

qpdf_oh
sb_drawing_import (SbDrawing *drawing, guint index, qpdf_data q)
{
  g_autoptr (GBytes) content = NULL;
  qpdf_oh page, xobject, dictionary;
  SbPdfBox box;

  if (drawing->q == NULL)
    {
      cairo_surface_finish (cairo_get_target (drawing->cr));
      drawing->q = qpdf_init ();
      qpdf_read_memory (drawing->q, "", (char *) drawing->bytes->data, drawing->bytes->len, NULL);
    }

  page = qpdf_get_page_n (drawing->q, index);
  box = sb_pdf_page_box (drawing->q, page);
  content = sb_pdf_get_content (drawing->q, page);
  xobject =
      sb_pdf_new_stream (q, g_bytes_get_data (content, NULL), g_bytes_get_size (content), NULL);

  dictionary = qpdf_oh_get_dict (q, xobject);
  sb_pdf_set (q, dictionary, "/Type", "/XObject");
  sb_pdf_set (q, dictionary, "/Subtype", "/Form");
  sb_pdf_set (q, dictionary, "/BBox", "[0 0 %f %f]", box.width, box.height);
  qpdf_oh_replace_key (q, dictionary, "/Resources",
                       sb_pdf_copy (q, drawing->q, sb_pdf_get (drawing->q, page, "/Resources")));
  return xobject;
}

void
sb_pdf_place (qpdf_data q, qpdf_oh page, qpdf_oh xobject, const cairo_matrix_t *matrix,
              GString *operators)
{
  qpdf_oh resources = sb_pdf_inherit (q, page, "/Resources");
  g_autoptr (GString) name = g_string_new (NULL);
  qpdf_oh xobjects;

  if (!qpdf_oh_is_dictionary (q, resources))
    resources = sb_pdf_ensure_dictionary (q, page, "/Resources");
  xobjects = sb_pdf_ensure_dictionary (q, resources, "/XObject");

  g_string_printf (name, "/X%d", qpdf_oh_get_object_id (q, xobject));
  while (sb_pdf_has (q, xobjects, name->str) &&
         sb_pdf_id (q, sb_pdf_get (q, xobjects, name->str)) != sb_pdf_id (q, xobject))
    g_string_append_c (name, '_');

  qpdf_oh_replace_key (q, xobjects, name->str, xobject);
  g_string_append_printf (operators, "q %f %f %f %f %f %f cm %s Do Q\n", matrix->xx, matrix->yx,
                          matrix->xy, matrix->yy, matrix->x0, matrix->y0, name->str);
}

/* Pages may share a list of contents, so this makes a new one, and returns it. */
static qpdf_oh
prepend_content (qpdf_data q, qpdf_oh page, const char *operators)
{
  qpdf_oh before = qpdf_oh_wrap_in_array (q, sb_pdf_get (q, page, "/Contents"));
  qpdf_oh contents = qpdf_oh_new_array (q);

  qpdf_oh_append_item (q, contents, sb_pdf_new_stream (q, operators, strlen (operators), NULL));
  for (int i = 0; i < sb_pdf_length (q, before); i++)
    if (qpdf_oh_is_stream (q, sb_pdf_item (q, before, i)))
      qpdf_oh_append_item (q, contents, sb_pdf_item (q, before, i));
  qpdf_oh_replace_key (q, page, "/Contents", contents);
  return contents;
}

void
sb_pdf_overlay (qpdf_data q, qpdf_oh page, const GString *operators)
{
  g_autofree char *last = g_strconcat ("\nQ\n", operators->str, NULL);
  qpdf_oh contents = prepend_content (q, page, "q\n");

  qpdf_oh_append_item (q, contents, sb_pdf_new_stream (q, last, strlen (last), NULL));
}

void
sb_pdf_underlay (qpdf_data q, qpdf_oh page, const GString *operators)
{
  prepend_content (q, page, operators->str);
}
