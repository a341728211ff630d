/* SPDX-License-Identifier: MIT */

/* A workbook's sheets, tables, pivot tables and charts. */

#include "document/table/xlsx.h"
#include "document/workbook/editor.h"

const char *
sb_editor_keep (SbEditor *self, char *text)
{
  const char *kept = g_string_chunk_insert (self->strings, text);

  g_free (text);
  return kept;
}

void
sb_editor_note (SbEditor *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  gpointer first = NULL; /* the first note of this kind, until there has been another */
  va_list arguments;

  if (g_hash_table_lookup_extended (self->noted, format, NULL, &first) && first == NULL)
    return;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (first == NULL)
    {
      g_string_append_printf (self->notes, "%s%s", self->notes->len > 0 ? " " : "", text);
      g_hash_table_insert (self->noted, (gpointer) format,
                           g_string_chunk_insert (self->strings, text));
    }
  else if (!g_str_equal (first, text))
    {
      g_string_insert (self->notes,
                       strstr (self->notes->str, first) + strlen (first) - self->notes->str,
                       " There are more like it.");
      g_hash_table_insert (self->noted, (gpointer) format, NULL);
    }
}

static void
tab_free (gpointer data)
{
  SbTab *tab = data;

  g_clear_pointer (&tab->relations, g_ptr_array_unref);
  g_clear_pointer (&tab->frame, xmlFreeDoc);
  g_array_unref (tab->edits);
  g_ptr_array_unref (tab->growths);
  g_ptr_array_unref (tab->marks);
  g_clear_pointer (&tab->runs, g_array_unref);
  g_free (tab);
}

static void
table_free (gpointer data)
{
  g_ptr_array_unref (((SbListObject *) data)->columns);
  g_free (data);
}

SbTab *
sb_editor_add_tab (SbEditor *self, const char *name, const char *part)
{
  SbTab *tab = g_new (SbTab, 1);

  *tab = (SbTab){
    .editor = self,
    .name = name,
    .part = part,
    .edits = g_array_new (FALSE, FALSE, sizeof (SbEdit)),
    .growths = g_ptr_array_new (),
    .marks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
  };
  g_ptr_array_add (self->tabs, tab);
  g_hash_table_insert (self->tabs_by_name, g_utf8_strdown (name, -1), tab);
  return tab;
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
    .tabs = g_ptr_array_new_with_free_func (tab_free),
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

SbTab *
sb_editor_find_tab (const SbEditor *self, const char *name)
{
  g_autofree char *key = g_utf8_strdown (name, -1);

  return g_hash_table_lookup (self->tabs_by_name, key);
}

SbListObject *
sb_editor_find_table (const SbEditor *self, const char *name)
{
  for (guint i = 0; i < self->tables->len; i++)
    if (sb_names_equal (((SbListObject *) self->tables->pdata[i])->name, name))
      return self->tables->pdata[i];

  return NULL;
}

static SbTab *
find_only_visible (const SbEditor *self)
{
  SbTab *found = NULL;
  guint count = 0;

  for (guint i = 0; i < self->tabs->len; i++)
    {
      SbTab *tab = self->tabs->pdata[i];

      if (tab->has_cells && !tab->is_hidden && count++ == 0)
        found = tab;
    }

  return count == 1 ? found : NULL;
}

SbTab *
sb_editor_need_tab (const SbEditor *self, const char *name, GError **error)
{
  SbTab *tab = name != NULL ? sb_editor_find_tab (self, name) : find_only_visible (self);
  g_autoptr (GString) names = NULL;

  if (tab != NULL && tab->has_cells)
    return tab;

  names = g_string_new (NULL);
  for (guint i = 0; i < self->tabs->len; i++)
    if (((SbTab *) self->tabs->pdata[i])->has_cells)
      sb_json_add_string (names, NULL, ((SbTab *) self->tabs->pdata[i])->name);
  if (name == NULL)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "An address needs its sheet, as in Sales!B2, since %s has several: %s.",
             self->source->path, names->str);
  else
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "%s has no sheet of cells called \"%s\". It has %s. A new sheet and its rows go in "
             "addSheets.",
             self->source->path, name, names->str);
  return NULL;
}

xmlNode *
sb_editor_get_first_name (const SbEditor *self)
{
  return sb_dom_child (sb_dom_child (self->root, "definedNames"), "definedName");
}

SbRows *
sb_tab_open_rows (const SbTab *tab, GError **error)
{
  return sb_rows_open (tab->editor->source, tab->editor->package, tab->part, tab->xml, error);
}

static xmlDoc *
read_frame (const SbTab *tab, GError **error)
{
  g_autoptr (SbRows) rows = sb_tab_open_rows (tab, error);
  g_autoptr (GBytes) bytes = NULL;
  SbRawRow *row;
  char *xml;

  do
    if (rows == NULL || !sb_rows_next (rows, &row, error))
      return NULL;
  while (row != NULL);

  xml = g_strconcat (sb_rows_get_head (rows), SB_ROWS_MARK, sb_rows_get_tail (rows), NULL);
  bytes = g_bytes_new_take (xml, strlen (xml));
  return sb_dom_parse (tab->editor->source, tab->part, bytes, error);
}

xmlNode *
sb_tab_load_frame (SbTab *tab, GError **error)
{
  if (tab->frame == NULL)
    tab->frame = read_frame (tab, error);
  return tab->frame != NULL ? xmlDocGetRootElement (tab->frame) : NULL;
}

const char *
sb_tab_name_area (const SbTab *tab, SbArea area)
{
  return sb_editor_keep (tab->editor, sb_address_format (tab->name, area));
}

const char *
sb_tab_name_cell (const SbTab *tab, guint row, guint column)
{
  return sb_tab_name_area (tab, (SbArea){ row, column, row, column });
}

SbArea
sb_get_ref (const xmlNode *node)
{
  SbArea area;

  return sb_address_parse (sb_dom_get (node, "ref") ?: "", NULL, &area) ? area : (SbArea){ 0 };
}

void
sb_set_ref (xmlNode *node, SbArea area)
{
  g_autofree char *address = sb_address_format (NULL, area);

  sb_dom_set (node, "ref", address);
}

SbArea
sb_table_get_body (const SbListObject *table)
{
  SbArea area = sb_get_ref (table->root);

  area.top += sb_dom_get_number (table->root, "headerRowCount", 1) > 0;
  area.bottom -= area.bottom > 0 && sb_dom_get_number (table->root, "totalsRowCount", 0) > 0;
  return area;
}
