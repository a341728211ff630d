/* SPDX-License-Identifier: MIT */

/* A chart's own copy of its figures, which is what previews and extractText show. */

#pragma once

#include "document/table/chart-lines.h"

/* Whether all of its figures are known, and few enough. */
gboolean sb_chart_can_cache (const SbChart *chart);

/* Copies the cells of @line, which may have no sheet. Unless it @takes_text, text is a gap. */
void sb_line_cache (const SbLine *line, gboolean takes_text, lxw_series_range *range);

/* Returns: @text with spaces for what XML forbids, which libxlsxwriter would pass on. */
char *sb_chart_clean_text (const char *text);
