/* SPDX-License-Identifier: MIT */

/* The option `cells`. */

#include "document/workbook/editor.h"

/* A call may have thousands of keys, so what they are looked up in is indexed. */
typedef struct
{
  SbEditor *editor;
  GHashTable *names;  /* in lower case → a GPtrArray of those that are so called */
  GHashTable *merges; /* SbTab → a set of addresses, once it has been needed */
} Locator;

static GHashTable *
index_names (const SbEditor *editor)
{
  GHashTable *names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  for (xmlNode *node = sb_editor_get_first_name (editor); node != NULL; node = sb_dom_twin (node))
    {
      g_autofree char *key = g_utf8_strdown (sb_dom_get (node, "name") ?: "", -1);

      if (!g_hash_table_contains (names, key))
        g_hash_table_insert (names, g_strdup (key), g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (names, key), node);
    }

  return names;
}

/* A name that belongs to the sheet @scope wins over the workbook's. With no @scope, the workbook's
 * wins, and a sheet's counts if no other sheet has it. */
static const xmlNode *
find_name (const Locator *self, const char *name, const SbTab *scope)
{
  g_autofree char *key = g_utf8_strdown (name, -1);
  const GPtrArray *nodes = g_hash_table_lookup (self->names, key);
  const SbEditor *editor = self->editor;
  const xmlNode *global = NULL, *local = NULL;
  guint n_local = 0;

  for (guint i = 0; nodes != NULL && i < nodes->len; i++)
    {
      const xmlNode *node = nodes->pdata[i];
      guint index = sb_dom_get_number (node, "localSheetId", G_MAXUINT);

      if (index >= editor->tabs->len)
        global = node;
      else if ((scope == NULL || scope == editor->tabs->pdata[index]) && n_local++ == 0)
        local = node;
    }

  return scope != NULL ? local ?: global : global ?: n_local == 1 ? local : NULL;
}

/* Returns: (nullable): the address that @key stands for, if it is a defined name. */
static char *
look_up (const Locator *self, const char *key)
{
  const char *mark = strrchr (key, '!');
  g_autofree char *cell =
      mark != NULL ? g_strdup_printf ("%.*s!A1", (int) (mark - key), key) : NULL;
  g_autofree char *sheet = NULL;
  const SbTab *scope = NULL;
  const xmlNode *name;

  if (cell != NULL && (!sb_address_parse (cell, &sheet, &(SbArea){ 0 }) ||
                       (scope = sb_editor_find_tab (self->editor, sheet)) == NULL))
    return NULL;

  name = find_name (self, mark != NULL ? mark + 1 : key, scope);
  return name != NULL ? g_strstrip (sb_dom_dup_text (name)) : NULL;
}

static GHashTable *
index_merges (const SbTab *tab)
{
  GHashTable *merges = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const xmlNode *list = sb_dom_child (xmlDocGetRootElement (tab->frame), "mergeCells");

  for (xmlNode *node = sb_dom_child (list, "mergeCell"); node != NULL; node = sb_dom_twin (node))
    g_hash_table_add (merges, sb_address_format (NULL, sb_get_ref (node)));

  return merges;
}

static gboolean
is_merged (const Locator *self, SbTab *tab, SbArea area)
{
  g_autofree char *address = sb_address_format (NULL, area);

  if (!g_hash_table_contains (self->merges, tab))
    g_hash_table_insert (self->merges, tab, index_merges (tab));

  return g_hash_table_contains (g_hash_table_lookup (self->merges, tab), address);
}

static SbTab *
locate (const Locator *self, const char *key, SbArea *area, GError **error)
{
  gboolean is_address =
      sb_address_parse (strrchr (key, '!') ? strrchr (key, '!') + 1 : key, NULL, area);
  g_autofree char *target = is_address ? NULL : look_up (self, key);
  g_autofree char *sheet = NULL;
  SbTab *tab;

  if (!sb_address_parse (target ?: key, &sheet, area))
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "\"%s\" in cells is neither an address such as Sales!B2 nor the name of a cell. "
               "readCells lists the names.",
               key);
      return NULL;
    }
  if ((tab = sb_editor_need_tab (self->editor, sheet, error)) == NULL ||
      sb_tab_load_frame (tab, error) == NULL)
    return NULL;
  if ((area->top == area->bottom && area->left == area->right) || is_merged (self, tab, *area))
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
  g_autoptr (GHashTable) names = index_names (editor);
  g_autoptr (GHashTable) merges =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref);
  Locator locator = { editor, names, merges };
  SbJsonIter iter = sb_json_iter (cells);

  for (SbJson key, value; sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *address = sb_json_to_string (key);
      SbArea area = { 0 };
      SbTab *tab = locate (&locator, address, &area, error);
      SbEdit edit = { area.top, area.left };

      if (tab == NULL || !sb_edit_read_value (&edit, tab, find_table_at (tab, area), value, error))
        return FALSE;
      g_array_append_val (tab->edits, edit);
    }

  return TRUE;
}
