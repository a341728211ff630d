/* SPDX-License-Identifier: MIT */

#include "files/authors.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/path.h"
#include "files/entry.h"
#include "files/fiber.h"

typedef struct
{
  SbTree *tree;
  GHashTable *wanted; /* the files that have no author yet */
  GString *out;
} Search;

/* The journal's paths beneath @folder stand for those beneath @shown_as. */
static gboolean
search_in (Search *search, const char *folder, const char *shown_as, GError **error)
{
  /* The journal spells a path as the disk does. */
  g_autoptr (SbPlace) top = sb_tree_find (search->tree, folder, SB_TO_READ, NULL);
  const char *spelled = top != NULL ? top->path : folder;
  g_autoptr (GPtrArray) entries = sb_entries_load (
      sb_store_query (search->tree->store,
                      SB_ENTRY_QUERY
                      " WHERE path > ?1 || '/' AND path < ?1 || '0' AND after GLOB '[0-9]*'",
                      "s", spelled),
      error);
  g_autoptr (GHashTable) latest = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer path, found;

  for (guint i = 0; entries != NULL && i < entries->len; i++, sb_fiber_pause ())
    {
      SbEntry *entry = entries->pdata[i];
      g_autofree char *shown = sb_path_move (entry->path, spelled, shown_as);
      const SbEntry *other = g_hash_table_lookup (latest, shown);
      g_autoptr (SbPlace) place = g_hash_table_contains (search->wanted, shown)
                                      ? sb_entry_find (search->tree, entry)
                                      : NULL;
      g_autofree char *now = sb_state_at (place);

      if (g_str_equal (now, entry->after) && (other == NULL || other->round < entry->round))
        g_hash_table_insert (latest, g_steal_pointer (&shown), entry);
    }

  for (g_hash_table_iter_init (&iter, latest); g_hash_table_iter_next (&iter, &path, &found);)
    {
      sb_json_add_string (search->out, path, ((const SbEntry *) found)->task);
      g_hash_table_remove (search->wanted, path);
    }

  return entries != NULL;
}

/* Searches what lies both in @folder, which is really at @real, and in the part of the tree that is
 * called @part and is really at @real_part. */
static gboolean
search_overlap (Search *search, const char *folder, const char *real, const char *part,
                const char *real_part, GError **error)
{
  gboolean is_inside = sb_path_is_within (real, real_part);
  g_autofree char *journalled = NULL;
  g_autofree char *shown = NULL;

  if (!is_inside && !sb_path_is_within (real_part, real))
    return TRUE;

  journalled = g_strconcat (part, is_inside ? real + strlen (real_part) : "", NULL);
  shown = g_strconcat (folder, is_inside ? "" : real_part + strlen (real), NULL);
  return search_in (search, journalled, shown, error);
}

gboolean
sb_authors_write (SbTree *tree, const char *folder, const char *const *files, GString *out,
                  GError **error)
{
  const SbShare *share = sb_tree_find_share (tree, folder);
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *real_root = sb_resolve (tree->root_path);
  g_autofree char *real = NULL;
  Search search = { tree, wanted, out };
  gboolean ok;

  for (; *files != NULL; files++)
    g_hash_table_add (wanted, (gpointer) *files);
  if (share == NULL)
    return search_in (&search, folder, folder, error);

  /* A read-only share may show files that tasks write under another name. */
  real = g_strconcat (share->folder, sb_share_get_relative (share, folder), NULL);
  ok = search_overlap (&search, folder, real, "", real_root, error);
  for (guint i = 0; ok && i < tree->shares->len; i++)
    {
      const SbShare *other = tree->shares->pdata[i];
      g_autofree char *part = sb_path_child (SB_SHARED, other->name);

      ok = search_overlap (&search, folder, real, part, other->folder, error);
    }

  return ok;
}
