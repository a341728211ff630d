/* SPDX-License-Identifier: MIT */

/* Gives a draft's rows in order, and moves those that the sheet has, with their formulas. */

#include "document/workbook/draft.h"

static void
record_formula (SbDraft *self, const SbRawCell *cell, guint row)
{
  SbDraftColumn *column = sb_draft_get_column (self, cell->column);

  g_clear_pointer (&column->formula_above, g_free);
  if (column->row + 1 == row)
    column->formula_above = g_steal_pointer (&column->formula);
  g_free (column->formula);
  column->formula = g_strdup (cell->formula);
  column->row = row;
  column->kind = cell->kind;
}

static void
move_area (SbDraft *self, SbRawCell *cell, SbRawRow *row, SbArea *area)
{
  SbArea moved = sb_tab_move_area (self->tab, *area);

  if (moved.bottom != area->bottom)
    sb_raw_cell_touch (cell, row);
  *area = moved;
}

static void
move_formula (SbDraft *self, SbRawCell *cell, SbRawRow *row, guint old_row)
{
  SbDraftColumn *column = sb_draft_get_column (self, cell->column);
  const char *old = cell->formula;

  cell->formula = sb_draft_keep (
      self, sb_holder_move (
                &(SbHolder){ self->tab->editor, SB_HOLDER_CELL, self->tab, old_row, cell->column,
                             column->old_row + 1 == old_row ? column->old_formula : NULL },
                old));
  cell->is_changed = !g_str_equal (cell->formula, old);
  if (cell->is_changed)
    sb_raw_cell_drop_value (cell, row);

  move_area (self, cell, row, &cell->area);
  move_area (self, cell, row, &cell->inputs[0]);
  move_area (self, cell, row, &cell->inputs[1]);
  g_free (column->old_formula);
  column->old_formula = g_strdup (old);
  column->old_row = old_row;
  record_formula (self, cell, row->number);
}

/* A cell leaves its group if it can no longer be made from the first one. */
static gboolean
must_leave (const SbDraft *self, const SbDraftGroup *group, const SbRawCell *cell, guint row)
{
  g_autofree char *expected = NULL;

  if (group->is_replaced || !self->tab->editor->has_growths)
    return group->is_replaced;

  expected = sb_formula_shift (group->formula, (int) (row - group->row),
                               (int) (cell->column - group->column));
  return !g_str_equal (expected, cell->formula);
}

static void
add_group (SbDraft *self, const SbRawCell *cell, const char *old_formula, guint old_row, guint row)
{
  SbDraftGroup group = { old_row,
                         row,
                         cell->column,
                         g_strdup (old_formula),
                         g_strdup (cell->formula),
                         sb_tab_has_edit (self->tab, row, cell->column) };

  g_hash_table_insert (self->groups, GUINT_TO_POINTER (cell->group),
                       g_memdup2 (&group, sizeof group));
}

static void
follow_formula (SbDraft *self, SbRawCell *cell, SbRawRow *row, guint old_row)
{
  gboolean is_shared = cell->kind == SB_FORMULA_SHARED;
  const char *written = cell->formula;
  const SbDraftGroup *group =
      is_shared && *written == '\0'
          ? g_hash_table_lookup (self->groups, GUINT_TO_POINTER (cell->group))
          : NULL;

  if (group != NULL)
    cell->formula =
        sb_draft_keep (self, sb_formula_shift (group->old_formula, (int) (old_row - group->old_row),
                                               (int) (cell->column - group->column)));
  if (self->tab->editor->has_growths)
    move_formula (self, cell, row, old_row);

  if (is_shared && *written != '\0')
    add_group (self, cell, written, old_row, row->number);
  if (is_shared && *written != '\0' && cell->area.top == 0)
    cell->area = (SbArea){ row->number, cell->column, row->number, cell->column };
  if (group != NULL)
    cell->area = (SbArea){ 0 };
  if (group != NULL && must_leave (self, group, cell, row->number))
    {
      cell->kind = SB_FORMULA_PLAIN;
      sb_raw_cell_touch (cell, row);
    }
}

static gboolean
follow_cell (SbDraft *self, SbRawCell *cell, SbRawRow *row, guint old_row, GError **error)
{
  gboolean is_block = cell->kind >= SB_FORMULA_ARRAY && cell->area.top > 0;

  if (row->number != old_row)
    sb_raw_cell_touch (cell, row);
  if (cell->kind == SB_FORMULA_NONE)
    return TRUE;
  if (is_block && !sb_tab_check_unsplit (self->tab, cell->area, "an array formula", error))
    return FALSE;

  follow_formula (self, cell, row, old_row);
  return !is_block || sb_tab_check_array (self->tab, cell, row->number, error);
}

static gboolean
follow_row (SbDraft *self, SbRawRow *row, guint number, GError **error)
{
  guint old = row->number;

  row->number = number;
  if (number != old)
    row->xml.length = 0;
  for (guint i = 0; i < row->cells->len; i++)
    if (!follow_cell (self, &g_array_index (row->cells, SbRawCell, i), row, old, error))
      return FALSE;

  return TRUE;
}

/* The next row that gets something new, or G_MAXUINT. */
static guint
find_next_new (const SbDraft *self)
{
  const SbTab *tab = self->tab;
  guint next = self->next_edit < tab->edits->len
                   ? g_array_index (tab->edits, SbEdit, self->next_edit).row
                   : G_MAXUINT;

  for (guint i = 0; i < tab->growths->len; i++)
    {
      SbArea area = sb_growth_get_area (tab->growths->pdata[i]);

      if (self->number < area.bottom)
        next = MIN (next, MAX (area.top, self->number + 1));
    }

  return next;
}

/* Formatting often goes down to the last row, and what has no more than that may fall off. */
static gboolean
drop_overflow (SbDraft *self, GError **error)
{
  while (self->pending != NULL &&
         sb_tab_move_row (self->tab, self->pending->number) > SB_SHEET_MAX_ROWS)
    {
      for (guint i = 0; i < self->pending->cells->len; i++)
        if (g_array_index (self->pending->cells, SbRawCell, i).has_value ||
            g_array_index (self->pending->cells, SbRawCell, i).kind != SB_FORMULA_NONE)
          return sb_fail (error, SB_ERROR_TOO_LARGE,
                          "The new rows would push cells of \"%s\" past Excel's last row. Put them "
                          "on another sheet.",
                          self->tab->name);
      if (!sb_rows_next (self->rows, &self->pending, error))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_draft_next (SbDraft *self, SbRawRow **row, GError **error)
{
  guint next_new = find_next_new (self), next_old;

  *row = NULL;
  if ((self->pending == NULL && !sb_rows_next (self->rows, &self->pending, error)) ||
      !drop_overflow (self, error))
    return FALSE;

  next_old = self->pending != NULL ? sb_tab_move_row (self->tab, self->pending->number) : G_MAXUINT;
  if ((self->number = MIN (next_new, next_old)) == G_MAXUINT)
    return TRUE;

  g_string_chunk_clear (self->texts);
  self->blank = (SbRawRow){ self->number, .cells = g_array_set_size (self->blank.cells, 0) };
  *row = next_old <= next_new ? g_steal_pointer (&self->pending) : &self->blank;
  return follow_row (self, *row, self->number, error) && sb_draft_apply_edits (self, *row, error);
}
