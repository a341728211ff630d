/* SPDX-License-Identifier: MIT */

/* Drawing into a PDF: cairo makes one of its own, whose pages become form XObjects. All the
 * pages share one subset of each font. */

#pragma once

#include "document/pdf/objects.h"

#include <pango/pangocairo.h>

typedef struct
{
  cairo_t *cr;
  GByteArray *bytes;
  qpdf_data q;
} SbDrawing;

/* It must outlive the writing of a PDF that imports from it. */
SbDrawing *sb_drawing_new (void);
void sb_drawing_free (SbDrawing *drawing);

/* Starts a page, which cairo_show_page() ends. */
void sb_drawing_begin (SbDrawing *drawing, double width, double height);

/* Of plain text, in points. */
PangoLayout *sb_drawing_new_layout (SbDrawing *drawing, const char *text);
void sb_drawing_set_font (PangoLayout *layout, const char *font, double size);

/* Fails if no font has one of the characters. */
gboolean sb_drawing_check_glyphs (PangoLayout *layout, GError **error);

/* Ends the drawing, and gives its page at @index as an XObject of @q. */
qpdf_oh sb_drawing_import (SbDrawing *drawing, guint index, qpdf_data q);

/* Appends to @operators those that draw @xobject on @page. */
void sb_pdf_place (qpdf_data q, qpdf_oh page, qpdf_oh xobject, const cairo_matrix_t *matrix,
                   GString *operators);

/* Runs @operators after the page's own, in the state that the page began with. */
void sb_pdf_overlay (qpdf_data q, qpdf_oh page, const GString *operators);

/* Runs @operators before the page's own. They must leave the state as they found it. */
void sb_pdf_underlay (qpdf_data q, qpdf_oh page, const GString *operators);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDrawing, sb_drawing_free)
