/* SPDX-License-Identifier: MIT */

/* Links and bookmarks. */

#include "document/pdf/assemble.h"
#include "document/pdf/trees.h"

GHashTable *
sb_pdf_read_destinations (qpdf_data q)
{
  GHashTable *destinations = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) entries = sb_pdf_read_names (q, "/Dests");
  qpdf_oh plain = sb_pdf_get (q, qpdf_get_root (q), "/Dests");
  g_auto (GStrv) keys = sb_pdf_keys (q, plain);

  for (char **key = keys; *key != NULL; key++)
    g_hash_table_insert (destinations, sb_pdf_text (q, qpdf_oh_new_name (q, *key)),
                         GUINT_TO_POINTER (sb_pdf_get (q, plain, *key)));

  for (guint i = 0; i < entries->len; i++)
    {
      const SbPdfEntry *entry = &g_array_index (entries, SbPdfEntry, i);
      char *name = sb_pdf_text (q, entry->key);

      if (name != NULL)
        g_hash_table_insert (destinations, name, GUINT_TO_POINTER (entry->value));
    }

  return destinations;
}

/* The array that a link or a bookmark leads to, or 0 if it leads out of the file. */
static qpdf_oh
find_destination (const SbPdfTransfer *transfer, qpdf_oh link)
{
  qpdf_data q = transfer->from;
  qpdf_oh action = sb_pdf_get (q, link, "/A");
  qpdf_oh place = sb_pdf_is (q, action, "/S", "/GoTo") ? sb_pdf_get (q, action, "/D")
                                                       : sb_pdf_get (q, link, "/Dest");
  g_autofree char *name = sb_pdf_text (q, place);

  if (qpdf_oh_is_null (q, place))
    return 0;
  if (name != NULL && g_hash_table_contains (transfer->destinations, name))
    place = GPOINTER_TO_UINT (g_hash_table_lookup (transfer->destinations, name));

  return qpdf_oh_is_dictionary (q, place) ? sb_pdf_get (q, place, "/D") : place;
}

/* The copy of a destination's page, or 0. */
static qpdf_oh
find_page (const SbPdfTransfer *transfer, qpdf_oh destination)
{
  qpdf_data q = transfer->from;
  qpdf_oh page = sb_pdf_item (q, destination, 0);
  double index = qpdf_oh_is_integer (q, page) ? sb_pdf_number (q, page) : -1;

  /* Some programs give a number, against the standard. */
  if (index >= 0 && index < qpdf_get_num_pages (q))
    {
      page = qpdf_get_page_n (q, (size_t) index);
      qpdf_oh_set_array_item (q, destination, 0, page);
    }

  return GPOINTER_TO_UINT (g_hash_table_lookup (transfer->pages, sb_pdf_id (q, page)));
}

gboolean
sb_pdf_prepare_link (const SbPdfTransfer *transfer, qpdf_oh annotation)
{
  qpdf_data q = transfer->from;
  qpdf_oh destination = find_destination (transfer, annotation);
  qpdf_oh action = sb_pdf_get (q, annotation, "/A");

  if (destination == 0)
    return TRUE;
  if (find_page (transfer, destination) == 0)
    return !sb_pdf_is (q, annotation, "/Subtype", "/Link");

  if (sb_pdf_is (q, action, "/S", "/GoTo"))
    qpdf_oh_replace_key (q, action, "/D", destination);
  else
    qpdf_oh_replace_key (q, annotation, "/Dest", destination);
  return TRUE;
}

/* An item with children starts closed, which a negative count says. */
static void
append_bookmark (qpdf_data q, qpdf_oh parent, qpdf_oh item)
{
  qpdf_oh last = sb_pdf_get (q, parent, "/Last");
  int step = sb_pdf_is (q, parent, "/Type", "/Outlines") ? 1 : -1;

  if (qpdf_oh_is_null (q, last))
    qpdf_oh_replace_key (q, parent, "/First", item);
  else
    {
      qpdf_oh_replace_key (q, last, "/Next", item);
      qpdf_oh_replace_key (q, item, "/Prev", last);
    }
  qpdf_oh_replace_key (q, item, "/Parent", parent);
  qpdf_oh_replace_key (q, parent, "/Last", item);
  sb_pdf_set (q, parent, "/Count", "%d", sb_pdf_get_int (q, parent, "/Count") + step);
}

static void
copy_children (const SbPdfTransfer *transfer, qpdf_oh original, qpdf_oh parent, GHashTable *seen,
               int depth)
{
  qpdf_data from = transfer->from, to = transfer->to;

  for (qpdf_oh item = sb_pdf_get (from, original, "/First");
       depth < SB_PDF_MAX_DEPTH && qpdf_oh_is_dictionary (from, item) &&
       sb_pdf_visit (from, seen, item);
       item = sb_pdf_get (from, item, "/Next"))
    {
      g_autofree char *title = sb_pdf_text (from, sb_pdf_get (from, item, "/Title"));
      qpdf_oh copy = qpdf_make_indirect_object (to, qpdf_oh_new_dictionary (to));
      qpdf_oh destination = find_destination (transfer, item);

      qpdf_oh_replace_key (to, copy, "/Title",
                           qpdf_oh_new_unicode_string (to, title != NULL ? title : ""));
      if (destination != 0 && find_page (transfer, destination) != 0)
        qpdf_oh_replace_key (to, copy, "/Dest", sb_pdf_copy (to, from, destination));
      else if (destination == 0 && sb_pdf_has (from, item, "/A"))
        qpdf_oh_replace_key (to, copy, "/A", sb_pdf_copy (to, from, sb_pdf_get (from, item, "/A")));
      if (sb_pdf_has (from, item, "/C"))
        qpdf_oh_replace_key (to, copy, "/C", sb_pdf_copy (to, from, sb_pdf_get (from, item, "/C")));
      if (sb_pdf_has (from, item, "/F"))
        sb_pdf_set (to, copy, "/F", "%d", sb_pdf_get_int (from, item, "/F"));

      copy_children (transfer, item, copy, seen, depth + 1);
      if (sb_pdf_has (to, copy, "/Dest") || sb_pdf_has (to, copy, "/A") ||
          sb_pdf_has (to, copy, "/First"))
        append_bookmark (to, parent, copy);
    }
}

void
sb_pdf_copy_bookmarks (const SbPdfTransfer *transfer)
{
  qpdf_data from = transfer->from, to = transfer->to;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  qpdf_oh top = sb_pdf_get (to, qpdf_get_root (to), "/Outlines");

  if (qpdf_oh_is_null (to, top))
    top = qpdf_make_indirect_object (to, qpdf_oh_parse (to, "<< /Type /Outlines >>"));

  copy_children (transfer, sb_pdf_get (from, qpdf_get_root (from), "/Outlines"), top, seen, 0);
  if (sb_pdf_has (to, top, "/First"))
    qpdf_oh_replace_key (to, qpdf_get_root (to), "/Outlines", top);
}
