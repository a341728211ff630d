/* SPDX-License-Identifier: MIT */

/* A PDF as qpdf holds it, and the verdict on a locked or damaged one. */

#pragma once

#include "document/model/report.h"
#include "document/pdf/objects.h"
#include "document/source.h"

typedef struct
{
  qpdf_data q;
  const SbSource *source; /* borrowed; a new PDF is named after it */
  SbReport *report;       /* what its result lacks */
  guint n_pages;          /* when it was opened */
  gboolean needs_password;
  gboolean is_repaired;
  gboolean is_writing;
} SbPdf;

/* Uses the option `password`. @is_locked, which may be NULL, tells whether that was the failure. */
SbPdf *sb_pdf_open (const SbSource *source, gboolean *is_locked, GError **error);

/* Opens the option `input`, and sets @source, which must outlive the result. */
SbPdf *sb_pdf_open_input (SbJob *job, SbSource **source, GError **error);

SbPdf *sb_pdf_new (const SbSource *source);

/* One without pages that has the metadata and the encryption of @model. */
SbPdf *sb_pdf_new_like (const SbPdf *model);
void sb_pdf_free (SbPdf *pdf);

/* qpdf reads lazily, so call this after the work: if it met damage meanwhile, or if
 * @is_suspect, every page is checked. */
gboolean sb_pdf_check (SbPdf *pdf, gboolean is_suspect, GError **error);

/* What to tell the user of a file that is whole after repair, or NULL. */
char *sb_pdf_repair_note (const SbPdf *pdf);

/* The same as sb_pdf_check(), with the note added to @report. */
gboolean sb_pdf_check_into (SbPdf *pdf, SbReport *report, GError **error);

/* The same for a call that writes no PDF, with the note as its message. */
gboolean sb_pdf_finish (SbPdf *pdf, GError **error);

gboolean sb_pdf_is_cut_short (const SbSource *source);

/* Reports the signatures that an edit would break. sb_pdf_open_input() has done so. */
void sb_pdf_report_signatures (SbPdf *pdf, SbReport *report);

/* For the functions of qpdf that say how to write. */
qpdf_data sb_pdf_writer (SbPdf *pdf);

/* The bytes belong to @pdf. */
const guint8 *sb_pdf_write (SbPdf *pdf, gsize *length, GError **error);

/* Writes the call's one output, and the report. */
gboolean sb_pdf_save (SbPdf *pdf, GError **error);

/* Starts an output such as "report-07.png", padded so that the names sort. */
sunaba_output *sb_pdf_create_numbered (const SbSource *source, guint number, guint last,
                                       const char *extension);

/* The pages, as qpdf_oh, that the option `pages` picks, each once. */
GArray *sb_pdf_select (SbPdf *pdf, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPdf, sb_pdf_free)
