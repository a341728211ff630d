/* SPDX-License-Identifier: MIT */

/* The two families of packages. */

#pragma once

#include "document/package.h"
#include "document/read.h"

typedef gboolean SbPackageReader (SbDocument *document, SbPackage *package, GError **error);

SbPackageReader sb_docx_read, sb_pptx_read, sb_odf_read;

/* The name of an Office file's document, workbook or presentation. */
char *sb_ooxml_find_main_part (const SbSource *source, SbPackage *package, GError **error);
