/* SPDX-License-Identifier: MIT */

/* Text in pictures, by the program tesseract. */

#pragma once

#include "document/layout/print.h"

#include <cairo.h>
#include <gdk-pixbuf/gdk-pixbuf.h>

/* The option `language` or the default, once it is known to be installed. What is not is
 * SB_ERROR_NOT_FOUND. */
char *sb_ocr_find_language (const SbSource *source, GError **error);

typedef struct
{
  SbPrint *print;            /* upright and straight */
  cairo_matrix_t to_picture; /* from there to the picture's pixels */
  gboolean is_doubtful;      /* much of the text may be wrong */
} SbReading;

/* @flat has no alpha. Several threads may read at once. */
SbReading *sb_ocr_read (GdkPixbuf *flat, const char *language, GError **error);
void sb_reading_free (SbReading *reading);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReading, sb_reading_free)
