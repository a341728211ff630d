/* SPDX-License-Identifier: MIT */

/* Writes the charts of a sheet. */

#include "document/table/chart-cache.h"
#include "document/table/chart-lines.h"
#include "document/table/formats.h"

#define SCALE 1.25 /* of libxlsxwriter's 480 by 288 pixels */
#define ROWS_PER_CHART 19
#define COLUMNS_PER_CHART 10

/* The accents of libxlsxwriter's theme. */
static const lxw_color_t palette[] = { 0x4f81bd, 0xc0504d, 0x9bbb59, 0x8064a2, 0x4bacc6, 0xf79646 };

static const SbChartKind kinds[] = {
  { "column", LXW_CHART_COLUMN, LXW_CHART_COLUMN_STACKED },
  { "bar", LXW_CHART_BAR, LXW_CHART_BAR_STACKED },
  { "line", LXW_CHART_LINE, LXW_CHART_LINE_STACKED },
  { "area", LXW_CHART_AREA, LXW_CHART_AREA_STACKED },
  { "pie", LXW_CHART_PIE, .is_round = TRUE },
  { "doughnut", LXW_CHART_DOUGHNUT, .is_round = TRUE },
  { "scatter", LXW_CHART_SCATTER },
  { "radar", LXW_CHART_RADAR },
};

/* libxlsxwriter would not quote a sheet called Q1 or 2024. */
static char *
spell_line (const SbLine *line)
{
  const SbArea *area = &line->area;
  g_autofree char *address = NULL;
  char cells[LXW_MAX_CELL_RANGE_LENGTH];

  if (line->sheet == NULL)
    return NULL;

  address = sb_address_format (line->sheet->name, *area);
  lxw_rowcol_to_range_abs (cells, area->top - 1, area->left - 1, area->bottom - 1, area->right - 1);
  return g_strdup_printf ("=%.*s!%s", (int) (strrchr (address, '!') - address), address, cells);
}

static void
draw_series (const SbChart *self, lxw_chart *chart, guint index, gboolean is_cached)
{
  const SbLine *line = &g_array_index (self->series, SbLine, index);
  SbLine label = sb_line_find_label (line);
  g_autofree char *categories = spell_line (&self->categories), *values = spell_line (line);
  g_autofree char *name = spell_line (&label);
  lxw_chart_series *series = chart_add_series (chart, categories, values);

  chart_series_set_name (series, name);
  if (is_cached)
    {
      sb_line_cache (line, FALSE, series->values);
      sb_line_cache (&self->categories, self->kind->plain != LXW_CHART_SCATTER, series->categories);
      sb_line_cache (&label, TRUE, series->title.range);
    }

  /* LibreOffice would give all markers one colour. */
  if (self->kind->plain == LXW_CHART_SCATTER)
    {
      chart_series_set_marker_type (series, LXW_CHART_MARKER_CIRCLE);
      chart_series_set_marker_fill (series,
                                    &(lxw_chart_fill){ palette[index % G_N_ELEMENTS (palette)] });
    }
}

/* LibreOffice does not take the cells' own, and would show a date as 45292. */
static void
format_axis (lxw_chart_axis *axis, const SbLine *line)
{
  const SbCell *cell = line->sheet != NULL ? sb_line_find_cell (line, &(guint){ 0 }) : NULL;
  g_autoptr (GArray) columns = cell != NULL ? sb_sheet_list_columns (line->sheet, NULL) : NULL;

  if (columns != NULL && cell->type != SB_CELL_TEXT)
    chart_axis_set_num_format (axis, sb_sheet_get_display (line->sheet, cell) ?: g_array_index (columns, SbColumn, cell->column).code ?: sb_cell_get_date_code (cell));
}

/* libxlsxwriter takes text that starts with "=" for a formula. */
static char *
get_title (const SbChart *self, const char *key)
{
  g_autofree char *text = sb_json_get_string (self->options, key);
  g_autofree char *plain = text != NULL ? sb_chart_clean_text (text) : NULL;

  return plain != NULL && *plain != '\0' ? g_strconcat (*plain == '=' ? "\u200b" : "", plain, NULL)
                                         : NULL;
}

static void
add_titles (const SbChart *self, lxw_chart *chart)
{
  g_autofree char *title = get_title (self, "title");
  g_autofree char *x_title = get_title (self, "xTitle"), *y_title = get_title (self, "yTitle");

  chart_title_set_name (chart, title);
  chart_axis_set_name (chart->x_axis, x_title);
  chart_axis_set_name (chart->y_axis, y_title);
  if (self->series->len == 1 && !self->kind->is_round && title != NULL)
    chart_legend_set_position (chart, LXW_CHART_LEGEND_NONE);
}

static gboolean
draw (const SbChart *self, lxw_workbook *workbook, lxw_worksheet *worksheet, SbArea place,
      GError **error)
{
  gboolean is_stacked = sb_option_is_true (self->options, "stacked");
  gboolean is_bar = self->kind->plain == LXW_CHART_BAR;
  guint8 type = is_stacked ? self->kind->stacked : self->kind->plain;
  g_autofree char *cell = sb_json_get_string (self->options, "cell");
  lxw_chart_options size = { .x_scale = SCALE, .y_scale = SCALE };
  gboolean is_cached = sb_chart_can_cache (self);
  lxw_chart *chart;

  if (type == LXW_CHART_NONE)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "Only a column, bar, line or area chart can be stacked.");
  if (cell != NULL && !sb_address_parse (cell, NULL, &place))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "cell must be an address, such as \"F2\".");
  if (place.top + ROWS_PER_CHART > SB_SHEET_MAX_ROWS ||
      place.left + COLUMNS_PER_CHART > SB_SHEET_MAX_COLUMNS)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "It would lie outside the sheet. Give another cell.");

  chart = workbook_add_chart (workbook, type);
  for (guint i = 0; i < self->series->len; i++)
    draw_series (self, chart, i, is_cached);
  format_axis (is_bar ? chart->y_axis : chart->x_axis, &self->categories);
  format_axis (is_bar ? chart->x_axis : chart->y_axis, &g_array_index (self->series, SbLine, 0));
  add_titles (self, chart);
  return sb_xlsx_check_status (
      worksheet_insert_chart_opt (worksheet, place.top - 1, place.left - 1, chart, &size), error);
}

static gboolean
add_chart (SbChart *self, lxw_workbook *workbook, lxw_worksheet *worksheet, SbArea place,
           GError **error)
{
  g_autofree char *name = sb_json_get_string (self->options, "sheet");
  g_autofree char *values = sb_json_dup (sb_json_get (self->options, "values"));

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sb_option_equals (self->options, "type", kinds[i].name))
      self->kind = &kinds[i];
  if (name != NULL && (self->sheet = sb_book_find_sheet (self->book, name, error)) == NULL)
    return FALSE;

  /* A report may have no rows today. */
  if (sb_sheet_lacks_rows (self->sheet) && (values == NULL || strchr (values, '!') == NULL))
    {
      sb_book_note (self->book, "A chart was left out, since \"%s\" has no rows to draw.",
                    self->sheet->name);
      return TRUE;
    }

  return sb_chart_find_lines (self, error) && draw (self, workbook, worksheet, place, error);
}

gboolean
sb_xlsx_add_charts (SbBook *book, const SbSheet *sheet, lxw_workbook *workbook,
                    lxw_worksheet *worksheet, GError **error)
{
  SbArea place = { sb_sheet_find_header (sheet) + 2, sheet->width + 2 };
  SbJsonIter iter = sb_json_iter (sheet->layout.charts);
  gboolean skips_totals = FALSE;
  SbJson options;

  for (guint i = 0; sb_json_next (&iter, NULL, &options); i++)
    {
      g_autoptr (GArray) series = g_array_new (FALSE, FALSE, sizeof (SbLine));
      SbChart chart = { book, options, kinds, sheet, .series = series };

      if (!add_chart (&chart, workbook, worksheet, place, error))
        {
          g_prefix_error (error, "charts[%u] of \"%s\": ", i, sheet->name);
          return FALSE;
        }
      skips_totals |= chart.has_totals && chart.uses_body;
      place.top += sb_json_get (options, "cell").text == NULL ? ROWS_PER_CHART : 0;
    }

  if (skips_totals)
    sb_book_note (book, "The charts of \"%s\" leave out the totals. A range can include them.",
                  sheet->name);
  return TRUE;
}
