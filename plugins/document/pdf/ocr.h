/* SPDX-License-Identifier: MIT */

/* Text in pictures, by the program tesseract. */

#pragma once

#include "document/layout/print.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* The option `language` or the default, once it is known to be installed. What is not is
 * SB_ERROR_NOT_FOUND. */
char *sb_ocr_find_language (const SbSource *source, GError **error);

/* @flat has no alpha. @is_doubtful tells whether much of the text may be wrong. */
SbPrint *sb_ocr_read (GdkPixbuf *flat, const char *language, gboolean *is_doubtful, GError **error);
