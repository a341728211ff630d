/* SPDX-License-Identifier: MIT */

/* Copying pages from one PDF to another, with what refers to them. */

#pragma once

#include "document/model/report.h"
#include "document/pdf/objects.h"

typedef struct
{
  qpdf_data from;
  qpdf_data to;
  GHashTable *destinations; /* of @from: by name, a qpdf_oh */
  GHashTable *pages;        /* by its id in @from, a page's qpdf_oh in @to */
  GHashTable *annotations;  /* the ids in @from of those that were copied */
  GArray *numbers;          /* of the pages in @from, from 1 */
  guint first_page;         /* where they start in @to, from 0 */
  guint number;             /* of @from among the inputs, from 1 */
  SbReport *report;
} SbPdfTransfer;

/* catalog.c */

/* Adds them to @attachments, which is from sb_pdf_names_new(). */
void sb_pdf_copy_attachments (const SbPdfTransfer *transfer, GTree *attachments);
void sb_pdf_omit_attachments (const SbPdfTransfer *transfer);

/* Gives the @ranges for sb_pdf_copy_labels(). It is empty if the pages have no labels. */
GArray *sb_pdf_read_labels (qpdf_data q);

/* Appends to @labels, the array of a number tree. */
void sb_pdf_copy_labels (const SbPdfTransfer *transfer, GArray *ranges, qpdf_oh labels);

/* How the file is shown and printed. */
void sb_pdf_copy_settings (const SbPdfTransfer *transfer);

/* Names what no transfer copies. */
void sb_pdf_report_left_behind (qpdf_data q, SbReport *report);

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

/* Appends the items of the array at @key of @original to that of @copy. */
void sb_pdf_copy_list (const SbPdfTransfer *transfer, qpdf_oh original, qpdf_oh copy,
                       const char *key);
