/* SPDX-License-Identifier: MIT */

/* Markdown or plain text, laid out with its pictures. */

#pragma once

#include "document/model/tree.h"

char *sb_markup_write_html (const SbDocument *document);
GBytes *sb_markup_write_docx (const SbDocument *document, const SbPaper *paper, GError **error);

/* Streams to the call's output. */
gboolean sb_markup_save_pdf (const SbDocument *document, const SbPaper *paper, GError **error);

/* A file of resources.xml. */
const char *sb_markup_get_resource_text (const char *name);
