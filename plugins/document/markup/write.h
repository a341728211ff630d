/* SPDX-License-Identifier: MIT */

/* The tree in each format. */

#pragma once

#include "document/markup/tree.h"

char *sb_markup_write_text (const SbMarkup *markup);
char *sb_markup_write_markdown (const SbMarkup *markup);
char *sb_markup_write_html (const SbMarkup *markup);
GBytes *sb_markup_write_docx (const SbMarkup *markup, const SbPaper *paper, GError **error);

/* Streams to the call's output. */
gboolean sb_markup_save_pdf (const SbMarkup *markup, const SbPaper *paper, GError **error);

/* The HTML element of one SbStyle. */
const char *sb_markup_style_tag (SbStyle style);

/* A file of resources.xml. */
const char *sb_markup_get_resource_text (const char *name);
