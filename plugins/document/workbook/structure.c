/* SPDX-License-Identifier: MIT */

/* Opens a workbook, and reads which sheets, tables, pivot tables and charts it has. */

#include "document/table/xlsx.h"
#include "document/workbook/editor.h"

static void
table_free (gpointer data)
{
  g_ptr_array_unref (((SbListObject *) data)->columns);
  g_free (data);
}

static void
add_table (SbTab *tab, xmlNode *root)
{
  SbListObject table = {
    tab,
    root,
    sb_dom_get (root, "displayName") ?: sb_dom_get (root, "name") ?: "",
    g_ptr_array_new_with_free_func (g_free),
  };

  for (xmlNode *column = sb_dom_child (sb_dom_child (root, "tableColumns"), "tableColumn");
       column != NULL; column = sb_dom_twin (column))
    g_ptr_array_add (table.columns, sb_xlsx_unescape (sb_dom_get (column, "name") ?: ""));
  g_ptr_array_add (tab->editor->tables, g_memdup2 (&table, sizeof table));
}

static gboolean
add_pivot (SbTab *tab, xmlNode *root, const char *part, GError **error)
{
  SbEditor *self = tab->editor;
  g_autoptr (GPtrArray) relations = sb_package_list_relations (self->package, part, error);
  SbPivot pivot = { tab, sb_dom_child (root, "location") };
  const char *cache;

  if (relations == NULL)
    return FALSE;

  cache = sb_relations_find_type (relations, "pivotCacheDefinition");
  if (cache != NULL && (pivot.cache = sb_rewrite_load (self->rewrite, cache, error)) == NULL)
    return FALSE;

  g_ptr_array_add (self->pivots, g_memdup2 (&pivot, sizeof pivot));
  return TRUE;
}

static gboolean
add_charts (SbEditor *self, const char *drawing, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (self->package, drawing, error);

  for (guint i = 0; relations != NULL && i < relations->len; i++)
    {
      const SbRelation *relation = relations->pdata[i];
      xmlNode *root;

      if (!g_str_equal (relation->type, "chart") && !g_str_equal (relation->type, "chartEx"))
        continue;
      if ((root = sb_rewrite_load (self->rewrite, relation->part, error)) == NULL)
        return FALSE;
      if (!g_ptr_array_find (self->charts, root, NULL))
        g_ptr_array_add (self->charts, root);
    }

  return relations != NULL;
}

static gboolean
add_related (SbTab *tab, const SbRelation *relation, GError **error)
{
  gboolean is_table = g_str_equal (relation->type, "table");
  xmlNode *root;

  if (g_str_equal (relation->type, "drawing"))
    return add_charts (tab->editor, relation->part, error);
  if (!is_table && !g_str_equal (relation->type, "pivotTable"))
    return TRUE;
  if ((root = sb_rewrite_load (tab->editor->rewrite, relation->part, error)) == NULL)
    return FALSE;

  if (is_table)
    add_table (tab, root);
  return is_table || add_pivot (tab, root, relation->part, error);
}

static const SbRelation *
find_relation (const SbEditor *self, const char *id)
{
  for (guint i = 0; i < self->relations->len; i++)
    if (g_strcmp0 (((const SbRelation *) self->relations->pdata[i])->id, id) == 0)
      return self->relations->pdata[i];

  return NULL;
}

static gboolean
read_sheet (SbEditor *self, const xmlNode *node, GError **error)
{
  const SbRelation *relation = find_relation (self, sb_dom_get (node, "id"));
  SbTab *tab = sb_editor_add_tab (self, sb_dom_get (node, "name") ?: "",
                                  relation != NULL ? relation->part : NULL);

  /* Old macro modules are listed with no part. */
  tab->is_hidden = !g_str_equal (sb_dom_get (node, "state") ?: "visible", "visible");
  if (relation == NULL)
    return tab->is_hidden ||
           sb_source_fail (self->source, error,
                           "damaged: one of its sheets is missing. Get it again.");

  tab->has_cells = g_str_equal (relation->type, "worksheet");
  tab->relations = sb_package_list_relations (self->package, tab->part, error);
  for (guint i = 0; tab->relations != NULL && i < tab->relations->len; i++)
    if (!add_related (tab, tab->relations->pdata[i], error))
      return FALSE;

  return tab->relations != NULL;
}

static gboolean
read_workbook (SbEditor *self, GError **error)
{
  g_autoptr (GPtrArray) roots = sb_package_list_relations (self->package, "", error);

  if (roots == NULL)
    return FALSE;

  self->part = sb_editor_keep (
      self, g_strdup (sb_relations_find_type (roots, "officeDocument") ?: "xl/workbook.xml"));
  if ((self->root = sb_rewrite_load (self->rewrite, self->part, error)) == NULL ||
      (self->relations = sb_package_list_relations (self->package, self->part, error)) == NULL)
    return FALSE;
  if (sb_relations_find_type (self->relations, "revisionHeaders") != NULL)
    return sb_source_fail (self->source, error,
                           "a shared workbook that tracks its changes, and this edit would be "
                           "missing from them. The user can unshare it in Excel.");

  self->is_1904 = sb_dom_get_flag (sb_dom_child (self->root, "workbookPr"), "date1904", FALSE);
  for (xmlNode *sheet = sb_dom_child (sb_dom_child (self->root, "sheets"), "sheet"); sheet != NULL;
       sheet = sb_dom_twin (sheet))
    if (!read_sheet (self, sheet, error))
      return FALSE;

  return (self->tabs->len > 0 && self->root->ns != NULL) ||
         sb_source_fail (self->source, error, "damaged: it has no sheets. Get it again.");
}

SbEditor *
sb_editor_new (const SbSource *source, GError **error)
{
  g_autoptr (SbEditor) self = g_new (SbEditor, 1);

  *self = (SbEditor){
    .source = source,
    .package = sb_package_open (source, error),
    .tabs = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_tab_free),
    .tabs_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .tables = g_ptr_array_new_with_free_func (table_free),
    .pivots = g_ptr_array_new_with_free_func (g_free),
    .growths = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_growth_free),
    .charts = g_ptr_array_new (),
    .styles = sb_book_styles_new (self),
    .stale_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .strings = g_string_chunk_new (4096),
    .notes = g_string_new (NULL),
    .noted = g_hash_table_new (NULL, NULL),
  };
  if (self->package != NULL)
    self->rewrite = sb_rewrite_new (source, self->package, error);
  return self->rewrite != NULL && read_workbook (self, error) ? g_steal_pointer (&self) : NULL;
}

void
sb_editor_free (SbEditor *self)
{
  g_ptr_array_unref (self->tabs);
  g_hash_table_unref (self->tabs_by_name);
  g_ptr_array_unref (self->tables);
  g_ptr_array_unref (self->pivots);
  g_ptr_array_unref (self->growths);
  g_ptr_array_unref (self->charts);
  sb_book_styles_free (self->styles);
  g_hash_table_unref (self->stale_names);
  g_clear_pointer (&self->range_names, g_hash_table_unref);
  g_string_chunk_free (self->strings);
  g_string_free (self->notes, TRUE);
  g_hash_table_unref (self->noted);
  g_clear_pointer (&self->relations, g_ptr_array_unref);
  g_clear_pointer (&self->rewrite, sb_rewrite_free);
  g_clear_pointer (&self->package, sb_package_free);
  g_free (self);
}
