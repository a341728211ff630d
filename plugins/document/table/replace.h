/* SPDX-License-Identifier: MIT */

/* Saves a new XLSX, unless the one that it would replace holds more. */

#pragma once

#include "document/table/sheet.h"

/* Writes @workbook as the call's one output, for which @name is a suggestion. @book is what it was
 * made of, or NULL if LibreOffice made it. */
gboolean sb_workbook_save (SbJob *job, const char *name, GBytes *workbook, const SbBook *book,
                           GError **error);
