/* SPDX-License-Identifier: MIT */

#include "document/table/chart-lines.h"

#include "document/table/formats.h"

#define MAX_SERIES 255 /* Excel's */
#define MAX_TOTAL_ROWS 4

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
find_body (SbChart *self)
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

static SbLine
get_column (SbChart *self, guint column)
{
  self->uses_body = TRUE;
  return (SbLine){ self->sheet, { self->body.top, column + 1, self->body.bottom, column + 1 } };
}

const SbCell *
sb_line_find_cell (const SbLine *line, guint *index)
{
  const SbArea *area = &line->area;

  return sb_sheet_find_filled (
      line->sheet, &(SbFormula){ area->top - 1, area->left - 1, area->bottom - 1, area->right - 1 },
      index);
}

static gboolean
has_figures (const SbLine *line, gboolean takes_dates)
{
  const SbCell *cell;

  for (guint i = 0; (cell = sb_line_find_cell (line, &i)) != NULL; i++)
    if (cell->type == SB_CELL_NUMBER || cell->type == SB_CELL_FORMULA ||
        (takes_dates && cell->type == SB_CELL_DATE))
      return TRUE;

  return FALSE;
}

guint
sb_line_count_points (const SbLine *line)
{
  return (line->area.bottom - line->area.top + 1) * (line->area.right - line->area.left + 1);
}

static gboolean
read_range (SbChart *self, const char *text, const char *sheet_name, SbLine *line, GError **error)
{
  line->sheet =
      sheet_name != NULL ? sb_book_find_sheet (self->book, sheet_name, error) : self->sheet;
  if (line->sheet == NULL)
    return FALSE;

  if (line->area.left == line->area.right && line->area.bottom == SB_SHEET_MAX_ROWS)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "%s is a whole column. Give only its header or letter, and sheet if it is on another.",
        text);

  return ((line->area.top == line->area.bottom || line->area.left == line->area.right) &&
          line->area.right < SB_SHEET_MAX_COLUMNS) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is not part of one row or one column. Give a range such as \"B2:B9\", and "
                  "for several series, a list of them.",
                  text);
}

/* A header comes first, since Q1 is an address too. */
static gboolean
read_line (SbChart *self, SbJson value, SbLine *line, GError **error)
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
add_series (SbChart *self, SbJson value, GError **error)
{
  SbLine line = { NULL };
  const SbCell *first;

  if (!read_line (self, value, &line, error))
    return FALSE;

  /* A column that is empty today is no mistake. */
  first = sb_line_find_cell (&line, &(guint){ 0 });
  if (first != NULL && !has_figures (&line, TRUE))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%.*s has no numbers to draw. Give its cells as numbers, not as text.",
                    (int) value.length, value.text);

  g_array_append_val (self->series, line);
  return TRUE;
}

static void
add_all_columns (SbChart *self)
{
  for (guint column = 0; column < self->sheet->width; column++)
    {
      SbLine line = get_column (self, column);

      if (has_figures (&line, FALSE) && !(self->kind->is_round && self->series->len > 0) &&
          !(self->categories.sheet == line.sheet && self->categories.area.left == column + 1))
        g_array_append_val (self->series, line);
    }
}

static gboolean
read_series (SbChart *self, SbJson values, GError **error)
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
choose_categories (SbChart *self)
{
  SbLine line = g_array_index (self->series, SbLine, 0);

  if (line.area.left > 1 && line.area.left == line.area.right)
    self->categories = (SbLine){ line.sheet, { line.area.top, 1, line.area.bottom, 1 } };
}

static gboolean
check_lines (const SbChart *self, GError **error)
{
  const SbLine *categories = self->categories.sheet != NULL ? &self->categories : NULL;
  guint most = self->kind->plain == LXW_CHART_PIE ? 1 : MAX_SERIES;

  if (self->series->len > most)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A %s chart takes at most %u series. Give fewer values.", self->kind->name,
                    most);
  if (self->kind->plain == LXW_CHART_SCATTER &&
      (categories == NULL || !has_figures (categories, TRUE)))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A scatter chart needs numbers or dates as its categories, for the x axis.");

  for (guint i = 0; categories != NULL && i < self->series->len; i++)
    if (sb_line_count_points (&g_array_index (self->series, SbLine, i)) !=
        sb_line_count_points (categories))
      return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                      "It has %u categories and %u values. Give ranges of the same length.",
                      sb_line_count_points (categories),
                      sb_line_count_points (&g_array_index (self->series, SbLine, i)));

  return TRUE;
}

/* A column is named by its header, and a row by the cell before it. */
SbLine
sb_line_find_label (const SbLine *line)
{
  SbRow header = sb_sheet_get_header (line->sheet);
  const SbArea *area = &line->area;

  if (area->left == area->right && header.count > 0 && header.index + 1 < area->top)
    return (SbLine){ line->sheet, { header.index + 1, area->left, header.index + 1, area->left } };
  if (area->left < area->right && area->left > 1)
    return (SbLine){ line->sheet, { area->top, area->left - 1, area->top, area->left - 1 } };
  return (SbLine){ NULL };
}

/* It may be a year, or the table may have no header. */
static void
note_header (const SbChart *self)
{
  SbLine label = sb_line_find_label (&g_array_index (self->series, SbLine, 0));

  if (self->uses_body && label.sheet != NULL && has_figures (&label, FALSE))
    sb_book_note (self->book, "Row %u of \"%s\" was taken as the header, and is not drawn.",
                  label.area.top, label.sheet->name);
}

gboolean
sb_chart_find_lines (SbChart *self, GError **error)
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
  if (self->series->len == 0 || (self->uses_body && self->body.bottom < self->body.top))
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "\"%s\" has no column of numbers to draw. Give values, or the sheet that has them.",
        self->sheet->name);

  if (self->categories.sheet == NULL)
    choose_categories (self);
  note_header (self);
  return check_lines (self, error);
}
