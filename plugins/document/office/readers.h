/* SPDX-License-Identifier: MIT */

/* The two families of packages. */

#pragma once

#include "document/office/part.h"
#include "document/read.h"

typedef gboolean SbPackageReader (SbDocument *document, SbPackage *package, GError **error);

SbPackageReader sb_docx_read, sb_pptx_read, sb_odf_read;
