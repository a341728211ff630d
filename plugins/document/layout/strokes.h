/* SPDX-License-Identifier: MIT */

/* The lines and shading that a PDF draws. poppler does not tell them, so they are read from the
 * page's content. */

#pragma once

#include "document/layout/print.h"
#include "document/pdf/objects.h"

#include <cairo.h>

/* From the coordinates in the file to those of the page as it is shown. */
cairo_matrix_t sb_strokes_get_view (qpdf_data q, qpdf_oh page);

/* Adds rules, curves and the notes of a scan to @print, and counts its pictures. Damage only ends
 * the reading. */
void sb_strokes_read (qpdf_data q, qpdf_oh page, SbPrint *print);
