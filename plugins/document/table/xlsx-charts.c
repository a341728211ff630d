/* SPDX-License-Identifier: MIT */

/* Writes the charts of a sheet. They refer to their cells, and keep no copy of the figures. */

#include "document/table/formats.h"
#include "document/table/writer.h"

#define MAX_SERIES 255 /* Excel's */
#define SCALE 1.25     /* of libxlsxwriter's 480 by 288 pixels */
#define ROWS_PER_CHART 19
#define MAX_TOTAL_ROWS 4

static const struct
{
  const char *name;
  guint8 plain, stacked;
  gboolean is_round;
} kinds[] = {
  { "column", LXW_CHART_COLUMN, LXW_CHART_COLUMN_STACKED },
  { "bar", LXW_CHART_BAR, LXW_CHART_BAR_STACKED },
  { "line", LXW_CHART_LINE, LXW_CHART_LINE_STACKED },
  { "area", LXW_CHART_AREA, LXW_CHART_AREA_STACKED },
  { "pie", LXW_CHART_PIE, .is_round = TRUE },
  { "doughnut", LXW_CHART_DOUGHNUT, .is_round = TRUE },
  { "scatter", LXW_CHART_SCATTER },
  { "radar", LXW_CHART_RADAR },
};

/* Cells in one row or one column. */
typedef struct
{
  const SbSheet *sheet;
  SbArea area;
} Line;

typedef struct
{
  SbBook *book;
  SbJson options;
  gsize kind;
  const SbSheet *sheet; /* that has the data */
  SbArea body;          /* of that: without titles, header and totals */
  gboolean has_totals;
  gboolean uses_body;
  Line categories; /* with no sheet, they are 1, 2, 3 */
  GArray *series;  /* of Line */
} Chart;

/* Whether @cell adds up, or averages, its own column from the row @top on. */
static gboolean
is_total (const SbCell *cell, guint top)
{
  if (cell->type != SB_CELL_FORMULA ||
      !g_regex_match_simple ("\\b(SUM|SUBTOTAL|AVERAGE|AGGREGATE)\\(", cell->text, 0, 0))
    return FALSE;

  for (SbLexeme lexeme = { .end = cell->text }; sb_formula_next (&lexeme);)
    if (lexeme.kind == SB_LEXEME_REFERENCE && lexeme.is_range && lexeme.body == lexeme.start &&
        lexeme.from.column == cell->column + 1U && lexeme.to.column == cell->column + 1U &&
        lexeme.from.row <= top)
      return TRUE;

  return FALSE;
}

static gboolean
has_total (const SbSheet *sheet, guint start, guint end, guint top)
{
  for (guint i = start; i < end; i++)
    if (is_total (&g_array_index (sheet->cells, SbCell, i), top))
      return TRUE;

  return FALSE;
}

/* The body ends above the first of the last few rows that has a total: tax may follow a subtotal.
 */
static void
find_body (Chart *self)
{
  const SbSheet *sheet = self->sheet;
  const SbCell *cells = (const SbCell *) sheet->cells->data;
  SbRow header = sb_sheet_get_header (sheet);
  guint end = sheet->cells->len;

  self->body = (SbArea){ header.index + 1 + (header.count > 0), 1, sheet->height, sheet->width };
  for (guint i = 0; i < MAX_TOTAL_ROWS && end > 0 && cells[end - 1].row >= self->body.top; i++)
    {
      guint start = sb_sheet_seek (sheet, cells[end - 1].row, 0);

      if (start > 0 && cells[start - 1].row + 1U >= self->body.top &&
          has_total (sheet, start, end, self->body.top))
        self->body.bottom = cells[start - 1].row + 1U;
      end = start;
    }
  self->has_totals = self->body.bottom < sheet->height;
}

static Line
get_column (Chart *self, guint column)
{
  self->uses_body = TRUE;
  return (Line){ self->sheet, { self->body.top, column + 1, self->body.bottom, column + 1 } };
}

/* Steps @index through the cells of @line. */
static const SbCell *
find_cell (const Line *line, guint *index)
{
  const SbArea *area = &line->area;

  return sb_sheet_find_filled (
      line->sheet, &(SbFormula){ area->top - 1, area->left - 1, area->bottom - 1, area->right - 1 },
      index);
}

static gboolean
has_figures (const Line *line, gboolean takes_dates)
{
  const SbCell *cell;

  for (guint i = 0; (cell = find_cell (line, &i)) != NULL; i++)
    if (cell->type == SB_CELL_NUMBER || cell->type == SB_CELL_FORMULA ||
        (takes_dates && cell->type == SB_CELL_DATE))
      return TRUE;

  return FALSE;
}

static guint
count_points (const Line *line)
{
  return (line->area.bottom - line->area.top + 1) * (line->area.right - line->area.left + 1);
}

static gboolean
read_range (Chart *self, const char *text, const char *sheet_name, Line *line, GError **error)
{
  line->sheet =
      sheet_name != NULL ? sb_book_find_sheet (self->book, sheet_name, error) : self->sheet;
  if (line->sheet == NULL)
    return FALSE;

  return ((line->area.top == line->area.bottom || line->area.left == line->area.right) &&
          line->area.bottom < SB_SHEET_MAX_ROWS && line->area.right < SB_SHEET_MAX_COLUMNS) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is not part of one row or one column. Give a range such as \"B2:B9\", and "
                  "for several series, a list of them.",
                  text);
}

/* A header comes first, since Q1 is an address too. */
static gboolean
read_line (Chart *self, SbJson value, Line *line, GError **error)
{
  g_autofree char *text = sb_json_to_string (value), *sheet_name = NULL;
  g_autoptr (GError) problem = NULL;
  guint column = 0;

  if (text == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "values is a header, a letter or a range, or a list of those. The figures "
                    "themselves go in rows.");
  if (sb_sheet_find_column (self->sheet, text, &column, &problem))
    {
      *line = get_column (self, column);
      return TRUE;
    }
  if (strpbrk (text, ":!") != NULL && sb_address_parse (text, &sheet_name, &line->area))
    return read_range (self, text, sheet_name, line, error);

  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static gboolean
add_series (Chart *self, SbJson value, GError **error)
{
  Line line = { NULL };
  const SbCell *first;

  if (!read_line (self, value, &line, error))
    return FALSE;

  /* A column that is empty today is no mistake. */
  first = find_cell (&line, &(guint){ 0 });
  if (first != NULL && !has_figures (&line, TRUE))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%.*s has no numbers to draw. Give its cells as numbers, not as text.",
                    (int) value.length, value.text);

  g_array_append_val (self->series, line);
  return TRUE;
}

static void
add_all_columns (Chart *self)
{
  for (guint column = 0; column < self->sheet->width; column++)
    {
      Line line = get_column (self, column);

      if (has_figures (&line, FALSE) && !(kinds[self->kind].is_round && self->series->len > 0) &&
          !(self->categories.sheet == line.sheet && self->categories.area.left == column + 1))
        g_array_append_val (self->series, line);
    }
}

static gboolean
read_series (Chart *self, SbJson values, GError **error)
{
  SbJson value;

  if (values.text == NULL)
    add_all_columns (self);
  else if (sb_json_type (values) != SB_JSON_ARRAY)
    return add_series (self, values, error);

  for (SbJsonIter iter = sb_json_iter (values); sb_json_next (&iter, NULL, &value);)
    if (!add_series (self, value, error))
      return FALSE;

  return TRUE;
}

/* They are in the first column, beside the values. */
static void
choose_categories (Chart *self)
{
  Line line = g_array_index (self->series, Line, 0);

  if (line.area.left > 1 && line.area.left == line.area.right)
    self->categories = (Line){ line.sheet, { line.area.top, 1, line.area.bottom, 1 } };
}

static gboolean
check_lines (const Chart *self, GError **error)
{
  const Line *categories = self->categories.sheet != NULL ? &self->categories : NULL;
  guint most = kinds[self->kind].plain == LXW_CHART_PIE ? 1 : MAX_SERIES;

  if (self->series->len > most)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A %s chart takes at most %u series. Give fewer values.",
                    kinds[self->kind].name, most);
  if (kinds[self->kind].plain == LXW_CHART_SCATTER &&
      (categories == NULL || !has_figures (categories, TRUE)))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A scatter chart needs numbers or dates as its categories, for the x axis.");

  for (guint i = 0; categories != NULL && i < self->series->len; i++)
    if (count_points (&g_array_index (self->series, Line, i)) != count_points (categories))
      return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                      "It has %u categories and %u values. Give ranges of the same length.",
                      count_points (categories),
                      count_points (&g_array_index (self->series, Line, i)));

  return TRUE;
}

static gboolean
read_lines (Chart *self, GError **error)
{
  SbJson categories, values;

  sb_json_unpack (self->options, "categories", &categories, "values", &values, NULL);
  find_body (self);
  if (categories.text != NULL && !read_line (self, categories, &self->categories, error))
    return FALSE;
  if (categories.text == NULL && values.text == NULL && self->sheet->width > 1)
    self->categories = get_column (self, 0);
  if (!read_series (self, values, error))
    return FALSE;
  if (self->series->len == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "It has no column of numbers to draw. Give values.");

  if (self->categories.sheet == NULL)
    choose_categories (self);
  return check_lines (self, error);
}

/* A column is named by its header, and a row by the cell before it. */
static void
name_series (lxw_chart_series *series, const Line *line)
{
  SbRow header = sb_sheet_get_header (line->sheet);
  const SbArea *area = &line->area;

  if (area->left == area->right && header.count > 0 && header.index + 1 < area->top)
    chart_series_set_name_range (series, line->sheet->name, header.index, area->left - 1);
  else if (area->left < area->right && area->left > 1)
    chart_series_set_name_range (series, line->sheet->name, area->top - 1, area->left - 2);
}

static void
draw_series (const Chart *self, lxw_chart *chart, const Line *line)
{
  lxw_chart_series *series = chart_add_series (chart, NULL, NULL);
  const SbArea *values = &line->area, *labels = &self->categories.area;

  chart_series_set_values (series, line->sheet->name, values->top - 1, values->left - 1,
                           values->bottom - 1, values->right - 1);
  if (self->categories.sheet != NULL)
    chart_series_set_categories (series, self->categories.sheet->name, labels->top - 1,
                                 labels->left - 1, labels->bottom - 1, labels->right - 1);
  name_series (series, line);
}

/* libxlsxwriter takes text that starts with "=" for a formula, and passes on what XML forbids. */
static char *
get_title (const Chart *self, const char *key)
{
  g_autofree char *text = sb_json_get_string (self->options, key);
  g_autoptr (GRegex) control = g_regex_new ("[\\p{Cc}\\x{fffe}\\x{ffff}]", 0, 0, NULL);
  g_autofree char *plain =
      text != NULL ? g_regex_replace_literal (control, text, -1, 0, " ", 0, NULL) : NULL;

  return plain != NULL && *plain != '\0' ? g_strconcat (*plain == '=' ? "\u200b" : "", plain, NULL)
                                         : NULL;
}

static void
add_titles (const Chart *self, lxw_chart *chart)
{
  g_autofree char *title = get_title (self, "title");
  g_autofree char *x_title = get_title (self, "xTitle"), *y_title = get_title (self, "yTitle");

  chart_title_set_name (chart, title);
  chart_axis_set_name (chart->x_axis, x_title);
  chart_axis_set_name (chart->y_axis, y_title);
  if (self->series->len == 1 && !kinds[self->kind].is_round && title != NULL)
    chart_legend_set_position (chart, LXW_CHART_LEGEND_NONE);
}

static gboolean
draw (const Chart *self, lxw_workbook *workbook, lxw_worksheet *worksheet, SbArea place,
      GError **error)
{
  gboolean is_stacked = sb_option_is_true (self->options, "stacked");
  guint8 type = is_stacked ? kinds[self->kind].stacked : kinds[self->kind].plain;
  g_autofree char *cell = sb_json_get_string (self->options, "cell");
  lxw_chart_options size = { .x_scale = SCALE, .y_scale = SCALE };
  lxw_chart *chart;

  if (type == LXW_CHART_NONE)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "Only a column, bar, line or area chart can be stacked.");
  if (cell != NULL && !sb_address_parse (cell, NULL, &place))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "cell must be an address, such as \"F2\".");

  chart = workbook_add_chart (workbook, type);
  for (guint i = 0; i < self->series->len; i++)
    draw_series (self, chart, &g_array_index (self->series, Line, i));
  add_titles (self, chart);
  return sb_xlsx_check_status (
      worksheet_insert_chart_opt (worksheet, place.top - 1, place.left - 1, chart, &size), error);
}

static gboolean
add_chart (Chart *self, lxw_workbook *workbook, lxw_worksheet *worksheet, SbArea place,
           GError **error)
{
  g_autofree char *name = sb_json_get_string (self->options, "sheet");
  g_autofree char *values = sb_json_dup (sb_json_get (self->options, "values"));

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sb_option_equals (self->options, "type", kinds[i].name))
      self->kind = i;
  if (name != NULL && (self->sheet = sb_book_find_sheet (self->book, name, error)) == NULL)
    return FALSE;

  /* A report may have no rows today. */
  if (!sb_sheet_has_body (self->sheet) && (values == NULL || strchr (values, '!') == NULL))
    {
      sb_book_note (self->book, "A chart was left out, since \"%s\" has no rows to draw.",
                    self->sheet->name);
      return TRUE;
    }

  return read_lines (self, error) && draw (self, workbook, worksheet, place, error);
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
      g_autoptr (GArray) series = g_array_new (FALSE, FALSE, sizeof (Line));
      Chart chart = { book, options, .sheet = sheet, .series = series };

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
