/* SPDX-License-Identifier: MIT */

/* What a page needs of the file that it leaves. */

#include "document/pdf/assemble.h"

/* Whatever looks like a name counts: one too many only keeps a resource. */
static GHashTable *
find_names (GBytes *content)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gsize size;
  const char *data = g_bytes_get_data (content, &size);

  for (gsize i = 0; i < size;)
    if (data[i++] == '/')
      {
        GString *name = g_string_new ("/");

        for (; i < size && strchr (" \t\r\n\f/[]<>(){}%", data[i]) == NULL; i++)
          if (data[i] == '#' && i + 2 < size && g_ascii_isxdigit (data[i + 1]) &&
              g_ascii_isxdigit (data[i + 2]))
            {
              g_string_append_c (name, g_ascii_xdigit_value (data[i + 1]) * 16 +
                                           g_ascii_xdigit_value (data[i + 2]));
              i += 2;
            }
          else
            g_string_append_c (name, data[i]);

        g_hash_table_add (names, g_string_free (name, FALSE));
      }

  return names;
}

/* Returns 0 if one of them has no resources of its own, and so may use any of the page's. */
static qpdf_oh
pick_named (qpdf_data q, qpdf_oh all, GHashTable *names)
{
  qpdf_oh picked = qpdf_oh_new_dictionary (q);
  GHashTableIter iter;
  gpointer name;

  for (g_hash_table_iter_init (&iter, names); g_hash_table_iter_next (&iter, &name, NULL);)
    {
      qpdf_oh item = sb_pdf_get (q, all, name);

      if ((sb_pdf_is (q, item, "/Subtype", "/Form") || sb_pdf_is (q, item, "/Subtype", "/Type3")) &&
          !sb_pdf_has (q, item, "/Resources"))
        return 0;
      if (!qpdf_oh_is_null (q, item))
        qpdf_oh_replace_key (q, picked, name, item);
    }

  return picked;
}

void
sb_pdf_prune_resources (qpdf_data q, qpdf_oh page)
{
  static const char *const large[] = { "/Font", "/Pattern", "/XObject", NULL };
  qpdf_oh resources = sb_pdf_get (q, page, "/Resources");
  qpdf_oh pruned = qpdf_oh_new_dictionary (q);
  g_auto (GStrv) kinds = sb_pdf_keys (q, resources);
  g_autoptr (GBytes) content = sb_pdf_get_content (q, page);
  g_autoptr (GHashTable) names = content != NULL ? find_names (content) : NULL;

  if (content == NULL)
    return;

  for (char **kind = kinds; *kind != NULL; kind++)
    {
      qpdf_oh items = sb_pdf_get (q, resources, *kind);

      if (g_strv_contains (large, *kind) && (items = pick_named (q, items, names)) == 0)
        return;
      qpdf_oh_replace_key (q, pruned, *kind, items);
    }

  qpdf_oh_replace_key (q, page, "/Resources", pruned);
}

void
sb_pdf_copy_list (const SbPdfTransfer *transfer, qpdf_oh original, qpdf_oh copy, const char *key)
{
  qpdf_oh items = sb_pdf_get (transfer->from, original, key);
  qpdf_oh list = sb_pdf_ensure_array (transfer->to, copy, key);

  for (int i = 0; i < sb_pdf_length (transfer->from, items); i++)
    qpdf_oh_append_item (
        transfer->to, list,
        sb_pdf_copy (transfer->to, transfer->from, sb_pdf_item (transfer->from, items, i)));
}

/* A file may hide all layers but some. The result shows all but some. */
static void
hide_unlisted (const SbPdfTransfer *transfer, qpdf_oh properties, qpdf_oh hidden)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh all = sb_pdf_get (from, properties, "/OCGs");
  qpdf_oh shown = sb_pdf_get (from, sb_pdf_get (from, properties, "/D"), "/ON");
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (int i = 0; i < sb_pdf_length (from, shown); i++)
    sb_pdf_visit (from, seen, sb_pdf_item (from, shown, i));
  for (int i = 0; i < sb_pdf_length (from, all); i++)
    if (sb_pdf_visit (from, seen, sb_pdf_item (from, all, i)))
      qpdf_oh_append_item (to, hidden, sb_pdf_copy (to, from, sb_pdf_item (from, all, i)));
}

/* Without this, a hidden layer would show. */
void
sb_pdf_copy_layers (const SbPdfTransfer *transfer)
{
  qpdf_data from = transfer->from, to = transfer->to;
  qpdf_oh original = sb_pdf_get (from, qpdf_get_root (from), "/OCProperties");
  qpdf_oh copy;

  if (qpdf_oh_is_null (from, original))
    return;

  copy = sb_pdf_ensure_dictionary (to, qpdf_get_root (to), "/OCProperties");
  sb_pdf_copy_list (transfer, original, copy, "/OCGs");

  copy = sb_pdf_ensure_dictionary (to, copy, "/D");
  if (sb_pdf_is (from, sb_pdf_get (from, original, "/D"), "/BaseState", "/OFF"))
    hide_unlisted (transfer, original, sb_pdf_ensure_array (to, copy, "/OFF"));

  original = sb_pdf_get (from, original, "/D");
  sb_pdf_copy_list (transfer, original, copy, "/OFF");
  sb_pdf_copy_list (transfer, original, copy, "/Order");
  sb_pdf_copy_list (transfer, original, copy, "/AS");
  sb_pdf_copy_list (transfer, original, copy, "/RBGroups");
  sb_pdf_copy_list (transfer, original, copy, "/Locked");
}
