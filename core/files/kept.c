/* SPDX-License-Identifier: MIT */

#include "files/kept.h"

#include <fcntl.h>
#include <unistd.h>

#include "files/fiber.h"
#include "files/quota.h"
#include "files/state.h"

typedef struct
{
  SbTree *tree;
  GHashTable *owned;
} Sweep;

static void
remove_unless_owned (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const Sweep *sweep = user_data;

  if (!g_hash_table_contains (sweep->owned, name))
    sb_quota_unlink (sweep->tree, folder_fd, name, 0);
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
  sb_folder_foreach (tree->kept_fd, ".", remove_unless_owned, &(Sweep){ tree, owned });

  tree->may_have_strays = !sb_query_run (
      sb_store_query (tree->store,
                      "DELETE FROM patch_blocks"
                      " WHERE patch NOT IN (SELECT patch FROM changes WHERE patch IS NOT NULL)",
                      ""),
      error);
  return !tree->may_have_strays;
}

/* The files go first: on a full disk, the database cannot be changed until they have. */
static gboolean
remove_files_of (SbTree *tree, const char *task, GError **error)
{
  g_auto (GStrv) names = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT kept FROM changes WHERE kept IS NOT NULL AND task = ?1"
                      " UNION ALL SELECT patch FROM changes WHERE patch IS NOT NULL AND task = ?1",
                      "s", task),
      error);

  for (char **name = names; name != NULL && *name != NULL; name++, sb_fiber_pause ())
    sb_quota_unlink (tree, tree->kept_fd, *name, 0);
  return names != NULL;
}

gboolean
sb_kept_purge (SbTree *tree, gint64 before_ms, GError **error)
{
  g_auto (GStrv) tasks = sb_query_collect (
      sb_store_query (tree->store, "SELECT DISTINCT task FROM changes", ""), error);
  g_autoptr (GPtrArray) purged = g_ptr_array_new ();
  g_autoptr (GPtrArray) forgotten = g_ptr_array_new ();
  gboolean ok = tasks != NULL;
  SbTaskFacts facts;

  tree->may_have_strays = TRUE;
  for (char **task = tasks; ok && *task != NULL; task++, sb_fiber_pause ())
    if ((ok = tree->find_task (*task, &facts, tree->find_task_data, error)) &&
        (!facts.exists || (facts.ended_ms != 0 && facts.ended_ms <= before_ms)))
      {
        ok = remove_files_of (tree, *task, error);
        g_ptr_array_add (facts.exists ? purged : forgotten, *task);
      }

  for (guint i = 0; ok && i < forgotten->len; i++, sb_fiber_pause ())
    ok = sb_query_run (sb_store_query (tree->store, "DELETE FROM changes WHERE task = ?", "s",
                                       forgotten->pdata[i]),
                       error);
  for (guint i = 0; ok && i < purged->len; i++, sb_fiber_pause ())
    ok = sb_query_run (
        sb_store_query (
            tree->store,
            "UPDATE changes SET kept = NULL, kept_inode = NULL, patch = NULL, in_place = 0"
            " WHERE ifnull (kept, patch) IS NOT NULL AND task = ?",
            "s", purged->pdata[i]),
        error);

  return ok && remove_strays (tree, error);
}

gboolean
sb_kept_prune (SbTree *tree, GError **error)
{
  return sb_kept_purge (tree, 0, error);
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
