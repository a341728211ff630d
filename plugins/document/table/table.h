/* SPDX-License-Identifier: MIT */

/* CSV, TSV, XLSX and ODS. */

#pragma once

#include "document/read.h"

SbReader sb_sheets_read;
SbConverter sb_table_convert;
SbDocumentMethod sb_method_read_table, sb_method_write_table;

/* Whether @source is an XLSX or ODS whose formulas must be calculated before it is shown. */
gboolean sb_workbook_is_stale (const SbSource *source);
