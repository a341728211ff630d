/* SPDX-License-Identifier: MIT */

/* The text and the facts of a document of any format. */

#pragma once

#include "document/source.h"

typedef struct
{
  guint number; /* of a page, slide or sheet; 1 for a format that has none */
  char *text;
  gboolean is_ocr;
} SbPage;

/* Takes @text, which is UTF-8. */
void sb_pages_add (GPtrArray *pages, guint number, char *text, gboolean is_ocr);

/* Adds to @pages those that sb_select_pages() picks. */
typedef gboolean SbTextReader (const SbSource *source, GPtrArray *pages, GError **error);

/* Adds those of "pages", "title", "author" and "encrypted" that it has to an open object. */
typedef gboolean SbDescriber (const SbSource *source, GString *out, GError **error);

/* Writes the call's output in @format, the name of one in the manifest. */
typedef gboolean SbConverter (const SbSource *source, const char *format, GError **error);

typedef gboolean SbDocumentMethod (SbJob *job, GError **error);

/* Returns: (element-type SbPage) */
GPtrArray *sb_text_read (const SbSource *source, GError **error);
char *sb_text_join (GPtrArray *pages);

SbDocumentMethod sb_method_info, sb_method_extract_text, sb_method_convert;
