/* SPDX-License-Identifier: MIT */

/* What lies on top of a PDF's page: the values of its form, its links and its comments. */

#pragma once

#include "document/layout/print.h"
#include "document/pdf/objects.h"

void sb_annotations_read (qpdf_data q, qpdf_oh page, SbPrint *print);
