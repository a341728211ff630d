/* SPDX-License-Identifier: MIT */

/* CSV, TSV, XLSX and ODS. */

#pragma once

#include "document/read.h"

SbReader sb_sheets_read;
SbConverter sb_table_convert;
SbDocumentMethod sb_method_read_table, sb_method_read_cells, sb_method_write_table;

/* Whether @source is an XLSX or ODS whose formulas must be calculated before it is shown. If
 * LibreOffice cannot calculate some, it remarks on them in @report, and may replace @content with a
 * copy that does without them. */
gboolean sb_workbook_prepare (const SbSource *source, GBytes **content, SbReport *report);
