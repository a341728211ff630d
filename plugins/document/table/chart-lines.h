/* SPDX-License-Identifier: MIT */

/* Finds the cells that a new chart draws. */

#pragma once

#include "document/table/writer.h"

typedef struct
{
  const char *name;
  guint8 plain, stacked; /* an lxw_chart_type */
  gboolean is_round;
} SbChartKind;

/* Cells in one row or one column. */
typedef struct
{
  const SbSheet *sheet;
  SbArea area;
} SbLine;

typedef struct
{
  SbBook *book;
  SbJson options;
  const SbChartKind *kind;
  const SbSheet *sheet; /* that has the data */
  SbArea body;          /* of that: without titles, header and totals */
  gboolean has_totals;
  gboolean uses_body;
  SbLine categories; /* with no sheet, they are 1, 2, 3 */
  GArray *series;    /* of SbLine */
} SbChart;

/* Takes a chart that has its book, options, kind and sheet, and no series yet. */
gboolean sb_chart_find_lines (SbChart *self, GError **error);

/* Steps @index to the next cell of @line. */
const SbCell *sb_line_find_cell (const SbLine *line, guint *index);

guint sb_line_count_points (const SbLine *line);

/* Gives the cell that names a series, or a line with no sheet. */
SbLine sb_line_find_label (const SbLine *line);
