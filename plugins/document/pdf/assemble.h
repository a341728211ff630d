/* SPDX-License-Identifier: MIT */

/* Copying pages from one PDF to another, with what refers to them. */

#pragma once

#include "document/pdf/objects.h"

typedef struct
{
  qpdf_data from;
  qpdf_data to;
  GHashTable *destinations; /* of @from: by name, a qpdf_oh */
  GHashTable *pages;        /* by its id in @from, a page's qpdf_oh in @to */
} SbPdfTransfer;

/* links.c */

GHashTable *sb_pdf_read_destinations (qpdf_data q);

/* Makes a link point straight at its page, since the names of two files may clash. Returns FALSE
 * if that page is left behind. */
gboolean sb_pdf_prepare_link (const SbPdfTransfer *transfer, qpdf_oh annotation);
void sb_pdf_copy_bookmarks (const SbPdfTransfer *transfer);

/* form-copy.c */

/* Makes the fields of @widgets, which are copied already, part of the form. @names holds those of
 * the form's topmost fields. Returns whether any had to be renamed. */
gboolean sb_pdf_adopt_fields (const SbPdfTransfer *transfer, GArray *widgets, GHashTable *names);

/* resources.c */

/* Pages often share one list of all the images in a file, which would follow each of them. */
void sb_pdf_prune_resources (qpdf_data q, qpdf_oh page);
void sb_pdf_copy_layers (const SbPdfTransfer *transfer);
