/* SPDX-License-Identifier: MIT */

/* The tables of an XLSX's sheet. */

#include "document/table/xlsx.h"

static void
add_table (SbBook *book, const SbSheet *sheet, const SbNode *root)
{
  const SbNode *column = sb_node_child (sb_node_child (root, "tableColumns"), "tableColumn");
  SbName table = {
    sb_book_keep (book, sb_node_get (root, "displayName") ?: sb_node_get (root, "name") ?: ""),
    sheet,
    sb_book_keep (book, sb_node_get (root, "ref") ?: ""),
    g_ptr_array_new_with_free_func (g_free),
    sb_node_get_number (root, "headerRowCount", 1, 1) > 0,
    sb_node_get_number (root, "totalsRowCount", 0, 1) > 0,
  };

  for (; column != NULL; column = sb_node_twin (column))
    g_ptr_array_add (table.columns, sb_xlsx_unescape (sb_node_get (column, "name") ?: ""));
  g_array_append_val (book->names, table);
}

static gboolean
read_table (SbXlsx *xlsx, const SbSheet *sheet, const char *part, GError **error)
{
  g_autoptr (SbNodes) nodes = sb_nodes_new (xlsx->source, xlsx->package);
  const SbNode *root = sb_nodes_load (nodes, part, error);

  if (root != NULL)
    add_table (xlsx->book, sheet, root);
  return root != NULL;
}

gboolean
sb_xlsx_read_tables (SbXlsx *xlsx, const SbSheet *sheet, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (xlsx->package, sheet->part, error);

  for (guint i = 0; relations != NULL && i < relations->len; i++)
    {
      const SbRelation *relation = relations->pdata[i];

      if (g_str_equal (relation->type, "table") && !read_table (xlsx, sheet, relation->part, error))
        return FALSE;
    }

  return relations != NULL;
}
