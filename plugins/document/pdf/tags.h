/* SPDX-License-Identifier: MIT */

/* Tags, the tree that tells a screen reader what is a heading, a cell or a figure.
 *
 * Its leaves are pieces of a page's content, and annotations. Each has a number by which a second
 * table, the parent tree, leads back to its element. */

#pragma once

#include "document/pdf/assemble.h"

/* The tree of an input, indexed by page, so that a part of it costs only its own size. */
typedef struct SbPdfTags SbPdfTags;

/* Returns: (nullable): NULL if it has none, or more than there is memory for. @n_read counts
 * them over the inputs of a call. */
SbPdfTags *sb_pdf_tags_read (qpdf_data q, guint *n_read, SbReport *report);
void sb_pdf_tags_free (SbPdfTags *tags);

/* Copies the leaves on the pages of @transfer, with their ancestors. The pages and their
 * annotations are copied already. @ids, from sb_pdf_names_new(), gathers the elements that have an
 * ID. */
void sb_pdf_tags_copy (const SbPdfTags *tags, const SbPdfTransfer *transfer, GTree *ids);

/* Call this after the last input. */
void sb_pdf_tags_complete (qpdf_data q, GTree *ids);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPdfTags, sb_pdf_tags_free)
