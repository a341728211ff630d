/* SPDX-License-Identifier: MIT */

/* The option `cells`. */

#include "document/workbook/editor.h"

/* A name that belongs to the sheet @scope wins over the workbook's. With no @scope, the workbook's
 * wins, and a sheet's counts if no other sheet has it. */
static const xmlNode *
find_name (const SbEditor *editor, const char *name, const SbTab *scope)
{
  const xmlNode *global = NULL, *local = NULL;
  guint n_local = 0;

  for (xmlNode *node = sb_editor_get_first_name (editor); node != NULL; node = sb_dom_twin (node))
    {
      guint index = sb_dom_get_number (node, "localSheetId", G_MAXUINT);

      if (!sb_names_equal (sb_dom_get (node, "name") ?: "", name))
        continue;
      if (index >= editor->tabs->len)
        global = node;
      else if ((scope == NULL || scope == editor->tabs->pdata[index]) && n_local++ == 0)
        local = node;
    }

  return scope != NULL ? local ?: global : global ?: n_local == 1 ? local : NULL;
}

/* Returns: (nullable): the address that @key stands for, if it is a defined name. */
static char *
look_up (const SbEditor *editor, const char *key)
{
  const char *mark = strrchr (key, '!');
  g_autofree char *cell =
      mark != NULL ? g_strdup_printf ("%.*s!A1", (int) (mark - key), key) : NULL;
  g_autofree char *sheet = NULL;
  const SbTab *scope = NULL;
  const xmlNode *name;

  if (cell != NULL && (!sb_address_parse (cell, &sheet, &(SbArea){ 0 }) ||
                       (scope = sb_editor_find_tab (editor, sheet)) == NULL))
    return NULL;

  name = find_name (editor, mark != NULL ? mark + 1 : key, scope);
  return name != NULL ? g_strstrip (sb_dom_dup_text (name)) : NULL;
}

static gboolean
is_merged (const xmlNode *frame, SbArea area)
{
  for (xmlNode *merge = sb_dom_child (sb_dom_child (frame, "mergeCells"), "mergeCell");
       merge != NULL; merge = sb_dom_twin (merge))
    {
      SbArea merged = sb_get_ref (merge);

      if (memcmp (&merged, &area, sizeof area) == 0)
        return TRUE;
    }

  return FALSE;
}

static SbTab *
locate (SbEditor *editor, const char *key, SbArea *area, GError **error)
{
  gboolean is_address =
      sb_address_parse (strrchr (key, '!') ? strrchr (key, '!') + 1 : key, NULL, area);
  g_autofree char *target = is_address ? NULL : look_up (editor, key);
  g_autofree char *sheet = NULL;
  const xmlNode *frame;
  SbTab *tab;

  if (!sb_address_parse (target ?: key, &sheet, area))
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "\"%s\" in cells is neither an address such as Sales!B2 nor the name of a cell. "
               "readCells lists the names.",
               key);
      return NULL;
    }
  if ((tab = sb_editor_need_tab (editor, sheet, error)) == NULL ||
      (frame = sb_tab_load_frame (tab, error)) == NULL)
    return NULL;
  if ((area->top == area->bottom && area->left == area->right) || is_merged (frame, *area))
    return tab;

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
           "\"%s\" in cells is the range %s. Give each of its cells on its own.", key,
           sb_tab_name_area (tab, *area));
  return NULL;
}

static const SbListObject *
find_table_at (const SbTab *tab, SbArea area)
{
  for (guint i = 0; i < tab->editor->tables->len; i++)
    {
      const SbListObject *table = tab->editor->tables->pdata[i];

      if (table->tab == tab && sb_area_overlaps (sb_get_ref (table->root), area))
        return table;
    }

  return NULL;
}

gboolean
sb_editor_read_cells (SbEditor *editor, SbJson cells, GError **error)
{
  SbJsonIter iter = sb_json_iter (cells);

  for (SbJson key, value; sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *address = sb_json_to_string (key);
      SbArea area = { 0 };
      SbTab *tab = locate (editor, address, &area, error);
      SbEdit edit = { area.top, area.left };

      if (tab == NULL || !sb_edit_read_value (&edit, tab, find_table_at (tab, area), value, error))
        return FALSE;
      g_array_append_val (tab->edits, edit);
    }

  return TRUE;
}
