/* SPDX-License-Identifier: MIT */

/* One run of LibreOffice, in a folder that is removed afterwards. */

#pragma once

#include "document/source.h"

/* Converts @content, which is in @source's format, to the format of @extension. If it
 * @recalculates, every formula of a workbook is calculated first. */
GBytes *sb_soffice_convert (const SbSource *source, GBytes *content, const char *extension,
                            gboolean recalculates, GError **error);

/* Returns: the XLSX or ODS @source in the same format, with every formula calculated anew. Fails
 * with SB_ERROR_NOT_FOUND if LibreOffice is not installed. */
GBytes *sb_soffice_recalculate (const SbSource *source, GError **error);

/* Whether the LibreOffice that converts @source has its equation editor. */
gboolean sb_soffice_has_equations (const SbSource *source);
