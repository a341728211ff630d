/* SPDX-License-Identifier: MIT */

/* Markdown is read by way of HTML, so that the HTML inside it needs no second reader. */

#pragma once

#include <gumbo.h>

#include "document/markup/style-sheet.h"
#include "document/model/tree.h"

/* Finds the sheet that a page links to. The result may be NULL, and stays the loader's. */
typedef struct
{
  SbStyleSheet *(*load) (const char *url, gpointer user_data);
  gpointer user_data;
} SbSheetLoader;

gboolean sb_markup_read_markdown (SbDocument *document, GError **error);

/* @loader may be NULL. */
gboolean sb_markup_read_html (SbDocument *document, const char *html, const SbSheetLoader *loader,
                              GError **error);

/* Returns: (nullable): the encoding that pages and mail mean by @label, which may be NULL. */
char *sb_markup_resolve_charset (const char *label);

/* An HTML file as UTF-8. */
char *sb_markup_decode_html (const SbSource *source, GError **error);

/* The tree is shallow enough to recurse on. It points into @html, which must outlast it. */
GumboOutput *sb_markup_parse_html (const SbSource *source, const char *html, GError **error);
void sb_markup_free_html (GumboOutput *output);

/* @picture is NULL, without an error, for an image that is left out. @url must be interned. */
gboolean sb_markup_load_picture (SbDocument *document, const char *url, const SbPicture **picture,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GumboOutput, sb_markup_free_html)
