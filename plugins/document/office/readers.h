/* SPDX-License-Identifier: MIT */

/* The two families of packages. */

#pragma once

#include "document/package.h"
#include "document/text.h"

typedef gboolean SbPackageReader (const SbSource *source, SbPackage *package, GPtrArray *pages,
                                  GError **error);

SbPackageReader sb_docx_read_text, sb_pptx_read_text, sb_odf_read_text;

/* The name of an Office file's document, workbook or presentation. */
char *sb_ooxml_find_main_part (const SbSource *source, SbPackage *package, GError **error);
