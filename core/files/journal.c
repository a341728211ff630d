/* SPDX-License-Identifier: MIT */

#include "files/journal.h"

#include <fcntl.h>
#include <stdint.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"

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

void
sb_journal_stamp (int fd)
{
  struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };

  if (clock_gettime (CLOCK_REALTIME, &times[1]) == 0)
    futimens (fd, times);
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

#define LATEST " WHERE task = ? AND path = ? AND round = 0"

SbStaged *
sb_journal_copy_start (SbTree *tree, const SbPlace *place, const char *before, GError **error)
{
  g_autofd int fd = sb_place_open (place, O_RDONLY, error);
  struct stat as = place->st;
  char *rest;

  as.st_size = g_ascii_strtoll (before, &rest, 10);
  as.st_mtim.tv_sec = g_ascii_strtoll (rest, &rest, 10);
  as.st_mtim.tv_nsec = g_ascii_strtoll (rest + 1, NULL, 10);
  return fd >= 0 ? sb_staged_new_copy (tree, fd, &as, error) : NULL;
}

/* Returns the name under which the file is kept as it was in the state @before. */
static char *
keep_file (SbTree *tree, const SbPlace *place, const char *before, gboolean may_link,
           GError **error)
{
  g_autofree char *name = g_uuid_string_random ();
  g_autoptr (SbStaged) copy = NULL;

  if (may_link && linkat (place->folder_fd, place->name, tree->kept_fd, name, 0) == 0)
    return g_steal_pointer (&name);

  copy = sb_journal_copy_start (tree, place, before, error);
  if (copy != NULL && sb_staged_put (copy, tree->kept_fd, name, error))
    return g_steal_pointer (&name);

  g_prefix_error (error, "The file cannot be kept for undo, so it was not changed. ");
  return NULL;
}

/* Runs @query, which stores the name @kept. If that fails, nothing would ever remove the file. */
static gboolean
store_entry (SbTree *tree, SbQuery *query, const char *kept, GError **error)
{
  gboolean ok = sb_query_run (query, error);

  if (!ok && kept != NULL)
    unlinkat (tree->kept_fd, kept, 0);
  return ok;
}

/* An entry without an "after" is a change under way. */
static gboolean
add_entry (SbTree *tree, const char *task_id, const SbPlace *place, const char *now,
           SbChange change, GError **error)
{
  gboolean is_file = place->exists && !S_ISDIR (place->st.st_mode);
  gboolean only_appended = is_file && change == SB_CHANGE_APPEND;
  g_autofree char *kept = NULL;

  if (is_file && !only_appended &&
      (kept = keep_file (tree, place, now, change == SB_CHANGE_NAME, error)) == NULL)
    return FALSE;

  return store_entry (
      tree,
      sb_store_query (tree->store, "INSERT INTO changes VALUES (?, ?, 0, ?, NULL, ?, ?, NULL, ?)",
                      "ssssii", task_id, place->path, now, kept, (gint64) only_appended,
                      g_get_real_time () / 1000),
      kept, error);
}

gboolean
sb_journal_keep (SbTree *tree, const char *task_id, const SbPlace *place, SbChange change,
                 GError **error)
{
  SbStore *store = tree->store;
  g_autofree char *now = describe_place (place);
  g_autofree char *kept = NULL;
  g_auto (GStrv) entry = NULL;

  if (!is_journaled (task_id, place->path))
    return TRUE;

  entry = sb_query_collect (
      sb_store_query (store, "SELECT before, ifnull (after, ?), only_appended FROM changes" LATEST,
                      "sss", now, task_id, place->path));
  if (entry[0] == NULL)
    return add_entry (tree, task_id, place, now, change, error);

  /* Someone else's version is about to be lost, or they took away what was appended to. */
  if (place->exists ? !g_str_equal (entry[1], now) : g_str_equal (entry[2], "1"))
    return sb_query_run (
               sb_store_query (
                   store, "UPDATE changes SET round = ?, after = ifnull (after, 'replaced')" LATEST,
                   "iss", -g_get_real_time (), task_id, place->path),
               error) &&
           add_entry (tree, task_id, place, now, change, error);

  if (g_str_equal (entry[2], "1") && change != SB_CHANGE_APPEND &&
      (kept = keep_file (tree, place, entry[0], FALSE, error)) == NULL)
    return FALSE;

  return store_entry (
      tree,
      sb_store_query (
          store,
          "UPDATE changes SET after = NULL, kept = ifnull (?1, kept), only_appended = only_appended AND ?1 IS NULL" LATEST,
          "sss", kept, task_id, place->path),
      kept, error);
}

gboolean
sb_journal_keep_absent (SbTree *tree, const char *task_id, const char *path, GError **error)
{
  return sb_journal_keep (tree, task_id, &(SbPlace){ .path = (char *) path }, SB_CHANGE_NAME,
                          error);
}

void
sb_journal_note_move (SbTree *tree, const char *task_id, const char *from, const char *to)
{
  if (is_journaled (task_id, to))
    sb_query_run (
        sb_store_query (
            tree->store,
            "UPDATE changes SET moved_from = ifnull ((SELECT moved_from FROM changes" LATEST
            "), ?2)" LATEST,
            "ssss", task_id, from, task_id, to),
        NULL);
}

/* If this cannot be stored, the entry stays open, and undo takes the file as it finds it. */
static void
settle_as (SbTree *tree, const char *task_id, const char *path, const char *after)
{
  sb_query_run (sb_store_query (tree->store,
                                "UPDATE changes SET after = ?" LATEST " AND after IS NULL", "sss",
                                after, task_id, path),
                NULL);
}

void
sb_journal_settle (SbTree *tree, const char *task_id, const char *path)
{
  g_autofree char *after = NULL;

  if (!is_journaled (task_id, path))
    return;

  after = sb_journal_read_state (tree, path);
  settle_as (tree, task_id, path, after);
}

/* If the task itself replaced it, the entry is settled already. */
void
sb_journal_settle_as_replaced (SbTree *tree, const char *task_id, const char *path)
{
  if (is_journaled (task_id, path))
    settle_as (tree, task_id, path, "replaced");
}

void
sb_journal_settle_all (SbTree *tree, const char *task_id)
{
  g_auto (GStrv) open = sb_query_collect (sb_store_query (
      tree->store,
      "SELECT task, path FROM changes INDEXED BY changes_open WHERE after IS NULL AND task = ifnull (?, task)",
      "s", task_id));

  if (open[0] == NULL)
    return;

  sb_store_begin_batch (tree->store, NULL);
  for (char **row = open; *row != NULL; row += 2)
    sb_journal_settle (tree, row[0], row[1]);
  sb_store_end (tree->store, TRUE, NULL);
}

/* Dropping a file that has another name frees nothing. */
static guint64
get_sole_size (SbTree *tree, const char *kept)
{
  struct stat st;

  return fstatat (tree->kept_fd, kept, &st, AT_SYMLINK_NOFOLLOW) == 0 && st.st_nlink == 1
             ? st.st_size
             : 0;
}

void
sb_journal_release (SbTree *tree, guint64 bytes, gint64 before_ms)
{
  g_auto (GStrv) old = sb_query_collect (sb_store_query (
      tree->store,
      "SELECT kept FROM changes WHERE kept IS NOT NULL AND time_ms < ? ORDER BY time_ms", "i",
      before_ms));
  guint64 freed = 0;
  char **end = old;

  while (*end != NULL && freed < bytes)
    freed += get_sole_size (tree, *end++);
  if (freed < bytes)
    return;

  tree->used_bytes -= MIN (tree->used_bytes, freed);
  for (char **kept = old; kept < end; kept++)
    if (get_sole_size (tree, *kept) > 0 && unlinkat (tree->kept_fd, *kept, 0) == 0)
      sb_query_run (
          sb_store_query (tree->store, "UPDATE changes SET kept = NULL WHERE kept = ?", "s", *kept),
          NULL);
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
