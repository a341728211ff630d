/* SPDX-License-Identifier: MIT */

/* The option `appendRows`. All lists are found in the workbook as it was, and then all moves at
 * once. */

#include "document/workbook/editor.h"

static SbGrowth *
find_list (SbEditor *editor, const char *key, GError **error)
{
  SbTab *tab = sb_editor_find_tab (editor, key);
  const SbListObject *table = sb_editor_find_table (editor, key);
  g_autoptr (SbGrowth) growth = NULL;
  g_autofree char *sheet = NULL;
  SbArea corner = { 0 };

  /* A table is often called as its sheet is. */
  if (table != NULL && tab != NULL && table->tab != tab)
    table = NULL;
  if (table == NULL && tab == NULL && strchr (key, '!') != NULL)
    sb_address_parse (key, &sheet, &corner);
  if ((tab = table != NULL ? table->tab : sb_editor_need_tab (editor, sheet ?: key, error)) == NULL)
    return NULL;

  growth = sb_growth_new (tab);
  growth->table = table;
  return sb_growth_find_list (growth, corner, error) ? g_steal_pointer (&growth) : NULL;
}

static gboolean
plan (SbEditor *editor, SbJson key, SbJson rows, GError **error)
{
  g_autofree char *name = sb_json_to_string (key);
  SbGrowth *growth;

  if (sb_json_type (rows) != SB_JSON_ARRAY)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "appendRows needs a list of rows for \"%s\", as [[1, 2]] or [{Item: \"Tea\"}].",
                    name);
  if ((growth = find_list (editor, name, error)) == NULL)
    return FALSE;

  g_ptr_array_add (editor->growths, growth);
  growth->count = sb_json_count (rows);
  if (growth->end < SB_SHEET_MAX_ROWS && growth->last + growth->count > growth->end)
    growth->n_inserted = growth->last + growth->count - growth->end;
  if (growth->count > 0)
    g_ptr_array_add (growth->tab->growths, growth);
  editor->has_growths |= growth->count > 0;
  editor->has_insertions |= growth->n_inserted > 0;
  return TRUE;
}

static gboolean
check_apart (const SbGrowth *a, const SbGrowth *b, GError **error)
{
  SbArea rows = { b->last + 1, b->left, b->last + b->count, b->right };

  if (a == b || a->tab != b->tab || a->count == 0 || b->count == 0 ||
      !((a->n_inserted > 0 && b->last <= a->end && a->end < MIN (rows.bottom, b->end + 1)) ||
        sb_area_overlaps (
            rows, (SbArea){ a->first, a->left, a->last + a->count - a->n_inserted, a->right })))
    return TRUE;

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "Two entries of appendRows for \"%s\" get in each other's way. Make a call for "
                  "each.",
                  a->tab->name);
}

static gboolean
check_room (const SbEditor *editor, GError **error)
{
  const GPtrArray *growths = editor->growths;

  for (guint i = 0; i < growths->len * growths->len; i++)
    if (!check_apart (growths->pdata[i / growths->len], growths->pdata[i % growths->len], error))
      return FALSE;

  for (guint i = 0; i < editor->tables->len; i++)
    if (!sb_table_check_room (editor->tables->pdata[i], error))
      return FALSE;

  for (guint i = 0; i < editor->pivots->len; i++)
    {
      const SbPivot *pivot = editor->pivots->pdata[i];

      if (!sb_tab_check_unsplit (pivot->tab, sb_get_ref (pivot->location), "a pivot table", error))
        return FALSE;
    }

  return TRUE;
}

/* `cells` has the addresses of the workbook as it was. */
static void
move_edits (SbTab *tab)
{
  for (guint i = 0; i < tab->edits->len; i++)
    {
      SbEdit *edit = &g_array_index (tab->edits, SbEdit, i);
      SbHolder holder = { tab->editor, SB_HOLDER_CELL, tab, edit->row, edit->column };

      if (edit->value.kind == SB_VALUE_FORMULA)
        edit->value.text = sb_editor_keep (tab->editor, sb_holder_move (&holder, edit->value.text));
      edit->row = sb_tab_move_row (tab, edit->row);
    }
}

static gboolean
add_all (SbEditor *editor, SbJson lists, GError **error)
{
  SbJsonIter iter = sb_json_iter (lists);
  SbJson rows;

  sb_json_open (editor->source->job->data, "appended", '[');
  for (guint i = 0; sb_json_next (&iter, NULL, &rows); i++)
    if (!sb_growth_add_rows (editor->growths->pdata[i], rows, error))
      return FALSE;

  sb_json_close (editor->source->job->data, ']');
  return TRUE;
}

gboolean
sb_editor_append_rows (SbEditor *editor, SbJson lists, GError **error)
{
  SbJsonIter iter = sb_json_iter (lists);

  for (SbJson key, rows; sb_json_next (&iter, &key, &rows);)
    if (!plan (editor, key, rows, error))
      return FALSE;
  if (!check_room (editor, error))
    return FALSE;

  for (guint i = 0; i < editor->tabs->len; i++)
    move_edits (editor->tabs->pdata[i]);
  return add_all (editor, lists, error) &&
         (!editor->has_growths || sb_editor_move_parts (editor, error));
}
