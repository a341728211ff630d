/* SPDX-License-Identifier: MIT */

#include "document/pdf/trees.h"

static void
read_node (qpdf_data q, qpdf_oh node, const char *kind, GArray *entries, GHashTable *seen,
           int depth)
{
  qpdf_oh pairs = sb_pdf_get (q, node, kind);
  qpdf_oh kids = sb_pdf_get (q, node, "/Kids");

  if (depth > SB_PDF_MAX_DEPTH || !sb_pdf_visit (q, seen, node))
    return;

  for (int i = 0; i + 1 < sb_pdf_length (q, pairs); i += 2)
    g_array_append_vals (
        entries, &(SbPdfEntry){ sb_pdf_item (q, pairs, i), sb_pdf_item (q, pairs, i + 1) }, 1);
  for (int i = 0; i < sb_pdf_length (q, kids); i++)
    read_node (q, sb_pdf_item (q, kids, i), kind, entries, seen, depth + 1);
}

GArray *
sb_pdf_read_tree (qpdf_data q, qpdf_oh tree, const char *kind)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (SbPdfEntry));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  read_node (q, tree, kind, entries, seen, 0);
  return entries;
}

GArray *
sb_pdf_read_names (qpdf_data q, const char *key)
{
  return sb_pdf_read_tree (q, sb_pdf_get (q, sb_pdf_get (q, qpdf_get_root (q), "/Names"), key),
                           "/Names");
}

static GBytes *
get_bytes (qpdf_data q, qpdf_oh string)
{
  size_t length = 0;
  const char *data =
      qpdf_oh_is_string (q, string) ? qpdf_oh_get_binary_string_value (q, string, &length) : "";

  return g_bytes_new (data, length);
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  return g_bytes_compare (a, b);
}

GTree *
sb_pdf_names_new (void)
{
  return g_tree_new_full (compare_names, NULL, (GDestroyNotify) g_bytes_unref, NULL);
}

gboolean
sb_pdf_names_add (GTree *names, qpdf_data q, qpdf_oh name, qpdf_oh value)
{
  g_autoptr (GBytes) key = get_bytes (q, name);

  if (g_tree_lookup_node (names, key) != NULL)
    return FALSE;

  g_tree_insert (names, g_steal_pointer (&key), GUINT_TO_POINTER (value));
  return TRUE;
}

qpdf_oh
sb_pdf_names_to_tree (GTree *names, qpdf_data q)
{
  qpdf_oh tree = qpdf_make_indirect_object (q, qpdf_oh_new_dictionary (q));
  qpdf_oh pairs = sb_pdf_ensure_array (q, tree, "/Names");

  for (GTreeNode *node = g_tree_node_first (names); node != NULL; node = g_tree_node_next (node))
    {
      gsize length;
      const char *name = g_bytes_get_data (g_tree_node_key (node), &length);

      qpdf_oh_append_item (q, pairs, qpdf_oh_new_binary_string (q, length > 0 ? name : "", length));
      qpdf_oh_append_item (q, pairs, GPOINTER_TO_UINT (g_tree_node_value (node)));
    }

  return tree;
}
