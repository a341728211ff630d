/* SPDX-License-Identifier: MIT */

#include "files/kept.h"

#include <fcntl.h>
#include <unistd.h>

#include "files/state.h"

static void
remove_unless_owned (int folder_fd, const char *name, const struct stat *st, gpointer owned)
{
  if (!g_hash_table_contains (owned, name))
    unlinkat (folder_fd, name, 0);
}

static gboolean
remove_strays (SbTree *tree, GError **error)
{
  g_autoptr (GHashTable) owned = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) names = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT kept FROM changes WHERE kept IS NOT NULL"
                      " UNION ALL SELECT patch FROM changes WHERE patch IS NOT NULL",
                      ""),
      error);

  if (names == NULL)
    return FALSE;

  for (char **name = names; *name != NULL; name++)
    g_hash_table_add (owned, *name);
  sb_folder_foreach (tree->kept_fd, ".", remove_unless_owned, owned);
  tree->has_shrunk = TRUE;

  tree->may_have_strays = !sb_query_run (
      sb_store_query (tree->store,
                      "DELETE FROM patch_blocks"
                      " WHERE patch NOT IN (SELECT patch FROM changes WHERE patch IS NOT NULL)",
                      ""),
      error);
  return !tree->may_have_strays;
}

gboolean
sb_kept_prune (SbTree *tree, GError **error)
{
  tree->may_have_strays = TRUE;
  return sb_query_run (
             sb_store_query (
                 tree->store,
                 "DELETE FROM changes WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE id = task)", ""),
             error) &&
         remove_strays (tree, error);
}

#define OF_ENDED " task IN (SELECT id FROM tasks WHERE ended_ms <= ?1)"

/* The files go first: on a full disk, the database cannot be changed until they have. */
gboolean
sb_kept_purge (SbTree *tree, gint64 before_ms, GError **error)
{
  g_auto (GStrv) names = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT kept FROM changes WHERE kept IS NOT NULL AND" OF_ENDED
                      " UNION ALL SELECT patch FROM changes WHERE patch IS NOT NULL AND" OF_ENDED,
                      "i", before_ms),
      error);

  if (names == NULL)
    return FALSE;

  for (char **name = names; *name != NULL; name++)
    unlinkat (tree->kept_fd, *name, 0);

  return sb_query_run (sb_store_query (tree->store,
                                       "UPDATE changes SET kept = NULL, kept_inode = NULL,"
                                       " patch = NULL, in_place = 0"
                                       " WHERE ifnull (kept, patch) IS NOT NULL AND" OF_ENDED,
                                       "i", before_ms),
                       error) &&
         sb_kept_prune (tree, error);
}

/* Dropping a file that has another name frees nothing. */
static void
add_sole_size (int folder_fd, const char *name, const struct stat *st, gpointer total)
{
  *(guint64 *) total += st->st_nlink == 1 ? st->st_size : 0;
}

guint64
sb_kept_measure (SbTree *tree)
{
  guint64 total = 0;

  sb_folder_foreach (tree->kept_fd, ".", add_sole_size, &total);
  return total;
}

#define OF_FILE " WHERE kept_inode = ?1 AND kept_state = ?2"

gboolean
sb_kept_count_links (SbTree *tree, const struct stat *st, gint64 *count, GError **error)
{
  g_autofree char *state = sb_state_of (st);

  return sb_query_get_int (sb_store_query (tree->store, "SELECT count (*) FROM changes" OF_FILE,
                                           "is", (gint64) st->st_ino, state),
                           count, error);
}

gboolean
sb_kept_note_time (SbTree *tree, const struct stat *old, const struct stat *st, GError **error)
{
  g_autofree char *old_state = sb_state_of (old);
  g_autofree char *state = sb_state_of (st);

  return sb_query_run (sb_store_query (tree->store, "UPDATE changes SET kept_state = ?3" OF_FILE,
                                       "iss", (gint64) st->st_ino, old_state, state),
                       error);
}
