/* SPDX-License-Identifier: MIT */

/* What is printed on a PDF's page: its words by poppler, its rules and annotations by qpdf. */

#pragma once

#include "document/layout/print.h"

#include <poppler.h>

/* Several threads may share one. */
typedef struct SbLayoutReader SbLayoutReader;

SbLayoutReader *sb_layout_reader_new (const SbDocument *document);
void sb_layout_reader_free (SbLayoutReader *reader);

SbPrint *sb_layout_read_page (SbLayoutReader *reader, PopplerPage *page);

/* Whether the file has an XFA form, whose content may be on no page. */
gboolean sb_layout_has_xfa (SbLayoutReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLayoutReader, sb_layout_reader_free)
