/* SPDX-License-Identifier: MIT */

#include "files/journal.h"

#include <fcntl.h>
#include <stdint.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "files/path.h"
#include "files/staging.h"

char *
sb_journal_describe (const struct stat *st)
{
  if (S_ISDIR (st->st_mode))
    return g_strdup (SB_STATE_FOLDER);

  return g_strdup_printf ("%jd %jd.%09ld", (intmax_t) st->st_size, (intmax_t) st->st_mtim.tv_sec,
                          st->st_mtim.tv_nsec);
}

static char *
describe_place (const SbPlace *place)
{
  return place != NULL && place->exists ? sb_journal_describe (&place->st)
                                        : g_strdup (SB_STATE_ABSENT);
}

char *
sb_journal_read_state (SbTree *tree, const char *path)
{
  g_autoptr (SbPlace) place = sb_tree_find (tree, path, SB_TO_READ, NULL);

  return describe_place (place);
}

static gboolean
is_journaled (const char *task_id, const char *path)
{
  return task_id != NULL && !sb_path_is_within (path, SB_TEMP);
}

/* An entry without an "after" is a change under way. Sets @is_new if this is
 * the task's first change of the path. */
static gboolean
open_entry (SbTree *tree, const char *task_id, const char *path, const char *before,
            const char *kept, gboolean *is_new, GError **error)
{
  SbStore *store = tree->store;

  if (!sb_query_run (
          sb_store_query (store, "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, NULL, ?, ?)",
                          "ssssi", task_id, path, before, kept, g_get_real_time () / 1000),
          error))
    return FALSE;

  *is_new = sb_store_count_changed (store) > 0;
  return *is_new ||
         sb_query_run (
             sb_store_query (store, "UPDATE changes SET after = NULL WHERE task = ? AND path = ?",
                             "ss", task_id, path),
             error);
}

static gboolean
keep_file (SbTree *tree, const SbPlace *place, const char *name, gboolean in_place, GError **error)
{
  g_autoptr (SbStaged) copy = NULL;
  g_autofd int fd = -1;

  if (!in_place && linkat (place->folder_fd, place->name, tree->kept_fd, name, 0) == 0)
    return TRUE;

  return (fd = sb_place_open (place, O_RDONLY, error)) >= 0 &&
         (copy = sb_staged_new_copy (tree, fd, error)) != NULL &&
         sb_staged_put (copy, tree->kept_fd, name, error);
}

gboolean
sb_journal_keep (SbTree *tree, const char *task_id, const SbPlace *place, gboolean in_place,
                 GError **error)
{
  g_autofree char *before = NULL;
  g_autofree char *kept = NULL;
  gboolean is_new;

  if (!is_journaled (task_id, place->path))
    return TRUE;

  before = describe_place (place);
  if (place->exists && !S_ISDIR (place->st.st_mode))
    kept = g_uuid_string_random ();
  if (!open_entry (tree, task_id, place->path, before, kept, &is_new, error))
    return FALSE;
  if (!is_new || kept == NULL || keep_file (tree, place, kept, in_place, error))
    return TRUE;

  sb_query_run (sb_store_query (tree->store, "DELETE FROM changes WHERE task = ? AND path = ?",
                                "ss", task_id, place->path),
                NULL);
  g_prefix_error (error, "The file cannot be kept for undo, so it was not changed. ");
  return FALSE;
}

gboolean
sb_journal_keep_absent (SbTree *tree, const char *task_id, const char *path, GError **error)
{
  return sb_journal_keep (tree, task_id, &(SbPlace){ .path = (char *) path }, FALSE, error);
}

/* If this cannot be stored, the entry stays open, and undo takes the file as it finds it. */
void
sb_journal_settle (SbTree *tree, const char *task_id, const char *path)
{
  g_autofree char *after = NULL;

  if (!is_journaled (task_id, path))
    return;

  after = sb_journal_read_state (tree, path);
  sb_query_run (sb_store_query (tree->store,
                                "UPDATE changes SET after = ? WHERE task = ? AND path = ?", "sss",
                                after, task_id, path),
                NULL);
}

/* If the task itself replaced it, the entry is settled already. */
void
sb_journal_settle_as_replaced (SbTree *tree, const char *task_id, const char *path)
{
  if (is_journaled (task_id, path))
    sb_query_run (
        sb_store_query (
            tree->store,
            "UPDATE changes SET after = 'replaced' WHERE task = ? AND path = ? AND after IS NULL",
            "ss", task_id, path),
        NULL);
}

void
sb_journal_recover (SbTree *tree)
{
  g_auto (GStrv) open = sb_query_collect (
      sb_store_query (tree->store, "SELECT task, path FROM changes WHERE after IS NULL", ""));

  for (char **row = open; *row != NULL; row += 2)
    sb_journal_settle (tree, row[0], row[1]);
}

static gboolean
release (SbTree *tree, const char *kept)
{
  struct stat st;

  if (fstatat (tree->kept_fd, kept, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
      unlinkat (tree->kept_fd, kept, 0) == 0 && st.st_nlink == 1)
    tree->used_bytes -= MIN (tree->used_bytes, (guint64) st.st_size);

  return sb_query_run (
      sb_store_query (tree->store, "UPDATE changes SET kept = NULL WHERE kept = ?", "s", kept),
      NULL);
}

gboolean
sb_journal_release_oldest (SbTree *tree, gint64 before_ms)
{
  g_auto (GStrv) oldest = sb_query_collect (sb_store_query (
      tree->store,
      "SELECT kept FROM changes WHERE kept IS NOT NULL AND time_ms < ? ORDER BY time_ms LIMIT 1",
      "i", before_ms));

  return oldest[0] != NULL && release (tree, oldest[0]);
}

#define WITHOUT_TASK " NOT EXISTS (SELECT 1 FROM tasks WHERE id = task)"

void
sb_journal_prune (SbTree *tree)
{
  g_auto (GStrv) files = sb_query_collect (sb_store_query (
      tree->store, "SELECT kept FROM changes WHERE kept IS NOT NULL AND" WITHOUT_TASK, ""));

  for (char **kept = files; *kept != NULL; kept++)
    unlinkat (tree->kept_fd, *kept, 0);

  sb_query_run (sb_store_query (tree->store, "DELETE FROM changes WHERE" WITHOUT_TASK, ""), NULL);
}
