/* SPDX-License-Identifier: MIT */

/* What every step asks of an open workbook: its sheets and tables, and a place for notes. */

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

void
sb_tab_free (SbTab *tab)
{
  g_clear_pointer (&tab->relations, g_ptr_array_unref);
  g_clear_pointer (&tab->frame, xmlFreeDoc);
  g_array_unref (tab->edits);
  g_ptr_array_unref (tab->growths);
  g_ptr_array_unref (tab->marks);
  g_clear_pointer (&tab->runs, g_array_unref);
  g_free (tab);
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
