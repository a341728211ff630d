/* SPDX-License-Identifier: MIT */

/* Refuses the edits that Excel itself would not allow, or that nobody would see. */

#include "document/workbook/editor.h"

static int
compare_edits (gconstpointer first, gconstpointer second)
{
  const SbEdit *a = first, *b = second;

  return a->row != b->row ? (int) a->row - (int) b->row : (int) a->column - (int) b->column;
}

static guint
seek_edit (const SbTab *tab, guint row, guint column)
{
  guint low = 0, high = tab->edits->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (compare_edits (&g_array_index (tab->edits, SbEdit, middle), &(SbEdit){ row, column }) < 0)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

/* The next edit in @area: the first if @after is NULL. */
static const SbEdit *
next_edit (const SbTab *tab, SbArea area, const SbEdit *after)
{
  const SbEdit *edits = (const SbEdit *) tab->edits->data;

  for (gsize i = after != NULL ? (gsize) (after - edits) + 1 : seek_edit (tab, area.top, area.left);
       i < tab->edits->len && edits[i].row <= area.bottom; i++)
    if (edits[i].column >= area.left && edits[i].column <= area.right)
      return &edits[i];

  return NULL;
}

gboolean
sb_tab_has_edit (const SbTab *tab, guint row, guint column)
{
  return next_edit (tab, (SbArea){ row, column, row, column }, NULL) != NULL;
}

static gboolean G_GNUC_PRINTF (4, 5)
    refuse (const SbTab *tab, const SbEdit *edit, GError **error, const char *format, ...)
{
  g_autofree char *reason = NULL;
  va_list arguments;

  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s %s",
                  sb_tab_name_cell (tab, edit->row, edit->column), reason);
}

static gboolean
check_edit (SbTab *tab, const SbEdit *edit, const SbEdit *previous, GError **error)
{
  if (previous != NULL && compare_edits (edit, previous) == 0)
    return refuse (tab, edit, error, "is given two values. Give it one.");
  if (edit->row > SB_SHEET_MAX_ROWS)
    return refuse (tab, edit, error, "is past Excel's last row. Append fewer rows.");
  if (edit->value.kind != SB_VALUE_FORMULA ||
      (sb_editor_check_formula (tab->editor, edit->value.text, error) &&
       (!edit->value.is_array || sb_editor_allow_spills (tab->editor, error))))
    return TRUE;

  g_prefix_error (error, "%s: ", sb_tab_name_cell (tab, edit->row, edit->column));
  return FALSE;
}

static gboolean
check_merge (const SbTab *tab, SbArea area, GError **error)
{
  for (const SbEdit *edit = NULL; (edit = next_edit (tab, area, edit)) != NULL;)
    if (edit->value.kind != SB_VALUE_EMPTY && (edit->row != area.top || edit->column != area.left))
      return refuse (tab, edit, error,
                     "is merged into %s, where a value would be hidden. Give it to the first cell.",
                     sb_tab_name_area (tab, area));

  return TRUE;
}

/* The table has its own copy of what its totals row holds. */
static void
record_total (const SbListObject *table, const SbEdit *edit)
{
  xmlNode *column = sb_dom_child (sb_dom_child (table->root, "tableColumns"), "tableColumn");

  for (guint i = sb_get_ref (table->root).left; i < edit->column; i++)
    column = sb_dom_twin (column);
  if (column == NULL)
    return;

  xmlUnsetProp (column, BAD_CAST "totalsRowFunction");
  xmlUnsetProp (column, BAD_CAST "totalsRowLabel");
  sb_dom_remove (sb_dom_child (column, "totalsRowFormula"));
  if (edit->value.kind == SB_VALUE_TEXT)
    {
      g_autofree char *label = sb_excel_escape_text (edit->value.text);

      sb_dom_set (column, "totalsRowLabel", label);
    }
  else if (edit->value.kind == SB_VALUE_FORMULA)
    {
      sb_dom_set (column, "totalsRowFunction", "custom");
      sb_dom_set_text (sb_dom_add (column, "totalsRowFormula",
                                   (const char *[]){ "xmlColumnPr", "extLst", NULL }),
                       edit->value.text);
    }
  sb_rewrite_touch (column);
}

static gboolean
check_table (const SbListObject *table, GError **error)
{
  SbArea area = sb_get_ref (table->root), body = sb_table_get_body (table);

  for (const SbEdit *edit = NULL; (edit = next_edit (table->tab, area, edit)) != NULL;)
    {
      guint index = edit->column - area.left;

      /* That marks the one row of a table as not yet used. */
      if (xmlUnsetProp (table->root, BAD_CAST "insertRow") == 0)
        sb_rewrite_touch (table->root);
      if (edit->row > body.bottom)
        record_total (table, edit);
      else if (edit->row < body.top &&
               (edit->value.kind != SB_VALUE_TEXT || index >= table->columns->len ||
                !g_str_equal (edit->value.text, table->columns->pdata[index])))
        return refuse (table->tab, edit, error,
                       "is a heading of the table %s, by which formulas and pivot tables know the "
                       "column. The user can rename it in Excel.",
                       table->name);
    }

  return TRUE;
}

/* Its filters stand above it, and then comes an empty row. */
static const SbEdit *
find_edit_in_pivot (const SbPivot *pivot)
{
  SbArea area = sb_get_ref (pivot->location);
  guint n_filters = sb_dom_get_number (pivot->location, "rowPageCount", 0);
  SbArea filters = { MAX (area.top, n_filters + 2) - n_filters - 1, area.left, area.top,
                     area.left + 1 };

  return next_edit (pivot->tab, area, NULL)
             ?: n_filters > 0 ? next_edit (pivot->tab, filters, NULL)
                              : NULL;
}

static gboolean
check_objects (const SbTab *tab, GError **error)
{
  const SbEditor *editor = tab->editor;

  for (guint i = 0; i < editor->tables->len; i++)
    if (((SbListObject *) editor->tables->pdata[i])->tab == tab &&
        !check_table (editor->tables->pdata[i], error))
      return FALSE;

  for (guint i = 0; i < editor->pivots->len; i++)
    {
      const SbPivot *pivot = editor->pivots->pdata[i];
      const SbEdit *edit = pivot->tab == tab ? find_edit_in_pivot (pivot) : NULL;

      if (edit != NULL)
        return refuse (tab, edit, error,
                       "is in a pivot table, which Excel fills by itself. Change its source.");
    }

  return TRUE;
}

gboolean
sb_tab_is_protected (const SbTab *tab)
{
  return tab->frame != NULL &&
         sb_dom_get_flag (sb_dom_child (xmlDocGetRootElement (tab->frame), "sheetProtection"),
                          "sheet", FALSE);
}

gboolean
sb_tab_fail_protected (const SbTab *tab, SbArea area, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is locked, and its sheet is protected. The user can unprotect the sheet.",
                  sb_tab_name_area (tab, area));
}

/* Rows whose cells are not locked may be filled, but the sheet keeps its shape. */
static gboolean
check_shape (const SbTab *tab, GError **error)
{
  for (guint i = 0; i < tab->growths->len && sb_tab_is_protected (tab); i++)
    if (((SbGrowth *) tab->growths->pdata[i])->n_inserted > 0)
      return sb_tab_fail_protected (tab, sb_growth_get_area (tab->growths->pdata[i]), error);

  return TRUE;
}

gboolean
sb_tab_check_edits (SbTab *tab, GError **error)
{
  const SbEdit *edits = (const SbEdit *) tab->edits->data;

  if (tab->edits->len == 0 && tab->growths->len == 0)
    return TRUE;

  g_array_sort (tab->edits, compare_edits);
  for (guint i = 0; i < tab->edits->len; i++)
    if (!check_edit (tab, &edits[i], i > 0 ? &edits[i - 1] : NULL, error))
      return FALSE;

  for (xmlNode *merge = sb_dom_child (
           sb_dom_child (xmlDocGetRootElement (tab->frame), "mergeCells"), "mergeCell");
       merge != NULL; merge = sb_dom_twin (merge))
    if (!check_merge (tab, sb_get_ref (merge), error))
      return FALSE;

  return check_objects (tab, error) && check_shape (tab, error) &&
         sb_book_styles_load (tab->editor->styles, error);
}

gboolean
sb_tab_check_array (const SbTab *tab, const SbRawCell *cell, guint row, GError **error)
{
  SbArea area = cell->area;
  const SbEdit *first = next_edit (tab, area, NULL);
  guint64 count = 0;

  if (first == NULL)
    return TRUE;

  for (const SbEdit *edit = first; edit != NULL; edit = next_edit (tab, area, edit))
    count++;
  return count == (guint64) (area.bottom - area.top + 1) * (area.right - area.left + 1) ||
         (cell->metadata > 0 && first->row == row && first->column == cell->column) ||
         refuse (tab, first, error, "is part of %s, which one formula fills. Change %s.",
                 sb_tab_name_area (tab, area),
                 cell->metadata > 0 ? "its first cell" : "all of its cells, or none");
}

static gboolean
is_split_by (SbArea area, const SbGrowth *growth)
{
  return growth->n_inserted > 0 && area.top <= growth->end && growth->end < area.bottom;
}

static gboolean
fail_in_the_way (const SbGrowth *growth, SbArea area, const char *what, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The new rows after row %u would cut into %s at %s. The user can move it.",
                  growth->last, what, sb_tab_name_area (growth->tab, area));
}

gboolean
sb_tab_check_unsplit (const SbTab *tab, SbArea area, const char *what, GError **error)
{
  for (guint i = 0; i < tab->growths->len; i++)
    if (is_split_by (area, tab->growths->pdata[i]))
      return fail_in_the_way (tab->growths->pdata[i], area, what, error);

  return TRUE;
}

gboolean
sb_table_check_room (const SbListObject *table, GError **error)
{
  SbArea area = sb_get_ref (table->root);

  for (guint i = 0; i < table->tab->growths->len; i++)
    {
      const SbGrowth *growth = table->tab->growths->pdata[i];

      if (growth->table != table &&
          (is_split_by (area, growth) ||
           sb_area_overlaps (sb_tab_move_area (table->tab, area), sb_growth_get_area (growth))))
        return fail_in_the_way (growth, area, "another table", error);
    }

  return TRUE;
}
