/* SPDX-License-Identifier: MIT */

/* What OCR knows of a scan beside its words: the rules, and where it is unsure. ocrPdf notes that
 * in the form that has the words, so that the page later reads as well as the scan did. The notes
 * have only places, so no text outlives a redaction in them. */

#pragma once

#include "document/layout/print.h"
#include "document/pdf/objects.h"

#include <cairo.h>

/* @unsure has an SbArea for each such word. All is in the coordinates of @form. */
void sb_scan_notes_write (qpdf_data q, qpdf_oh form, const SbPrint *print, const GArray *unsure);

/* A quick look at the bytes of a PDF. */
gboolean sb_scan_notes_may_be_in (GBytes *file);

/* Adds the notes of @form, if it has any, to @print. Returns how many there were. */
guint sb_scan_notes_read (qpdf_data q, qpdf_oh form, const cairo_matrix_t *to_view, SbPrint *print);

/* Moves the words of a tilted scan into straight columns, once @print is upright. */
void sb_scan_notes_straighten (SbPrint *print);
