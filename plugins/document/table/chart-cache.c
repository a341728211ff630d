/* SPDX-License-Identifier: MIT */

/* libxlsxwriter makes such a copy only if it holds all cells in memory, and then has 0 for each
 * formula. */

#include "document/table/chart-cache.h"

#define MAX_POINTS 10000

/* A formula has no value yet. Among numbers, a date would be shown as 45292. */
static gboolean
is_known (const SbLine *line, gboolean takes_text)
{
  const SbCell *cell;

  for (guint i = 0; line->sheet != NULL && (cell = sb_line_find_cell (line, &i)) != NULL; i++)
    if (cell->type == SB_CELL_FORMULA || (cell->type == SB_CELL_DATE && !takes_text))
      return FALSE;

  return TRUE;
}

gboolean
sb_chart_can_cache (const SbChart *chart)
{
  guint n_points = 0;

  for (guint i = 0; i < chart->series->len; i++)
    {
      const SbLine *line = &g_array_index (chart->series, SbLine, i);
      SbLine label = sb_line_find_label (line);

      n_points += sb_line_count_points (line);
      if (n_points > MAX_POINTS || !is_known (line, FALSE) || !is_known (&label, TRUE))
        return FALSE;
    }

  return is_known (&chart->categories, chart->kind->plain != LXW_CHART_SCATTER);
}

char *
sb_chart_clean_text (const char *text)
{
  GString *clean = g_string_new (NULL);

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      g_string_append_unichar (clean,
                               g_unichar_iscntrl (c) || c == 0xfffe || c == 0xffff ? ' ' : c);
    }
  return g_string_free (clean, FALSE);
}

/* libxlsxwriter frees it. @cell is NULL for a gap. */
static lxw_series_data_point *
make_point (const SbCell *cell, gboolean takes_text)
{
  lxw_series_data_point *point = g_new0 (lxw_series_data_point, 1);
  g_autoptr (GString) text = g_string_new (NULL);

  if (cell != NULL && cell->type == SB_CELL_NUMBER)
    point->number = cell->number;
  else if (cell != NULL && takes_text)
    {
      sb_cell_append_text (cell, text);
      point->string = sb_chart_clean_text (text->str);
      point->is_string = LXW_TRUE;
    }
  else
    point->no_data = LXW_TRUE;
  return point;
}

void
sb_line_cache (const SbLine *line, gboolean takes_text, lxw_series_range *range)
{
  gboolean is_column = line->area.left == line->area.right;

  for (guint i = 0; line->sheet != NULL && i < sb_line_count_points (line); i++)
    {
      guint row = line->area.top + (is_column ? i : 0);
      guint column = line->area.left + (is_column ? 0 : i);
      SbLine place = { line->sheet, { row, column, row, column } };
      lxw_series_data_point *point =
          make_point (sb_line_find_cell (&place, &(guint){ 0 }), takes_text);

      STAILQ_INSERT_TAIL (range->data_cache, point, list_pointers);
      range->has_string_cache |= point->is_string;
      range->num_data_points++;
    }
}
