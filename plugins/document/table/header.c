/* SPDX-License-Identifier: MIT */

/* Tells a table's header from the titles and remarks above it. */

#include "document/table/sheet.h"

#define MAX_TITLE_ROWS 20
#define SAMPLE_ROWS 50

static guint
count_fullest (const SbSheet *sheet)
{
  SbRow row = { 0 };
  guint fullest = 0;

  for (guint i = 0; i < SAMPLE_ROWS && sb_sheet_next_row (sheet, &row); i++)
    fullest = MAX (fullest, row.count);
  return fullest;
}

static gboolean
is_all_text (const SbRow *row)
{
  for (guint i = 0; i < row->count; i++)
    if (row->cells[i].type != SB_CELL_TEXT)
      return FALSE;

  return TRUE;
}

static gboolean
is_label (const SbCell *cell)
{
  return cell->type == SB_CELL_TEXT &&
         (g_str_has_suffix (cell->text, ":") || g_str_has_suffix (cell->text, "："));
}

static gboolean
may_be_title (const SbRow *row, const SbRow *next, guint fullest)
{
  gboolean has_gap = next->index > row->index + 1;

  /* A header whose corner is blank, as over a column of row names. */
  if (row->count + 1 == fullest && row->cells[0].column > next->cells[0].column)
    return FALSE;

  return row->count * 2 <= fullest || (row->count == 2 && fullest > 2 && has_gap) ||
         (row->count == 2 && is_label (&row->cells[0]));
}

guint
sb_sheet_find_header (const SbSheet *sheet)
{
  guint fullest = count_fullest (sheet);
  gboolean are_lone = TRUE;
  SbRow row = { 0 };
  guint header;

  if (!sb_sheet_next_row (sheet, &row))
    return 0;

  header = row.index;
  for (guint i = 0; i < MAX_TITLE_ROWS; i++)
    {
      SbRow next = row;
      gboolean is_set_off;

      if (!sb_sheet_next_row (sheet, &next) || !may_be_title (&row, &next, fullest))
        break;

      /* A header may hold years or dates, but then only a plain title shows that it is one. */
      are_lone &= row.count == 1;
      is_set_off = are_lone && (fullest > 2 || next.index > row.index + 1);
      if (next.count > 1 && (is_all_text (&next) || is_set_off))
        header = next.index;
      row = next;
    }

  return header;
}
