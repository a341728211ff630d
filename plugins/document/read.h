/* SPDX-License-Identifier: MIT */

/* A document of any format, as a tree. */

#pragma once

#include "document/model/tree.h"

/* Fills in @document from its source. Of a format with pages, it reads those that
 * sb_select_pages() picks. Content that it does not understand goes in the document's report. */
typedef gboolean SbReader (SbDocument *document, GError **error);

/* Adds those of "pages", "title", "author" and "encrypted" that it has to an open object. */
typedef gboolean SbDescriber (const SbSource *source, GString *out, GError **error);

/* Writes the call's output in @format, the name of one in the manifest. */
typedef gboolean SbConverter (const SbSource *source, const char *format, GError **error);

typedef gboolean SbDocumentMethod (SbJob *job, GError **error);

SbDocument *sb_document_read (const SbSource *source, SbPurpose purpose, GError **error);

SbDescriber sb_document_describe;
