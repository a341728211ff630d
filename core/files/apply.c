/* SPDX-License-Identifier: MIT */

#include "files/apply.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/compare.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/reason.h"
#include "files/access-private.h"
#include "files/entry.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/kept.h"
#include "files/lock.h"
#include "files/plan.h"
#include "files/undo.h"

enum
{
  PATH,
  STATE,
  ROOT,
  N_PATH_COLUMNS
};

static GStrv
load_paths (SbTree *tree, const char *id, GError **error)
{
  return sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT path, state, root FROM rehearsed_paths WHERE task = ? ORDER BY path",
                      "s", id),
      error);
}

static gboolean
fail_as_changed (const char *path, GError **error)
{
  return sb_fail_for (error, SB_REASON ("rehearsal-outdated", path), SB_ERROR_BUSY,
                      "%s has changed since the rehearsal. Rehearse again.", path);
}

typedef struct
{
  GHashTable *expected;
  const char *folder;
  char *stranger;
} Search;

static void
find_stranger (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  Search *search = user_data;
  g_autofree char *path = sb_path_child (search->folder, name);

  if (search->stranger == NULL && !g_hash_table_contains (search->expected, path))
    search->stranger = g_steal_pointer (&path);
}

static gboolean
check_path (SbTree *tree, char **row, GHashTable *expected, gboolean has_begun, GError **error)
{
  gboolean is_whole = g_str_equal (row[STATE], SB_STATE_WHOLE_FOLDER);
  g_autoptr (SbPlace) place = sb_tree_find (tree, row[PATH], SB_TO_READ, NULL);
  g_autofree char *now = has_begun ? sb_state_at (place) : sb_plan_get_state (place);
  Search search = { expected, row[PATH] };
  g_autofree char *stranger = NULL;
  g_autoptr (GError) absence = NULL;

  if (!sb_entry_check_reach (
          tree, &(SbEntry){ .path = row[PATH], .root = *row[ROOT] != '\0' ? row[ROOT] : NULL },
          &absence))
    return sb_fail (error, SB_ERROR_NOT_FOUND, "%s: %s Then try again.", row[PATH],
                    absence->message) ||
           sb_explain_as (error, sb_reason_of (absence));
  /* An earlier step may have changed the status time, through another hard link. */
  if (sb_state_is_file (now) ? !g_str_has_prefix (row[STATE], now)
                             : !g_str_equal (now, is_whole ? SB_STATE_FOLDER : row[STATE]))
    return fail_as_changed (row[PATH], error);
  if (sb_place_is_database_in_use (place, FALSE))
    return sb_fail_for (
        error, SB_REASON ("database-in-use", row[PATH]), SB_ERROR_BUSY,
        "Nothing was applied, since the database %s is in use. Try again once it is "
        "closed.",
        row[PATH]);

  if (is_whole)
    sb_tree_list (tree, place, find_stranger, &search, NULL);
  stranger = search.stranger;
  return stranger == NULL || fail_as_changed (stranger, error);
}

static gboolean
check_paths (SbTree *tree, const char *id, GError **error)
{
  g_autoptr (GHashTable) expected = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) rows = load_paths (tree, id, error);

  for (char **row = rows; row != NULL && *row != NULL; row += N_PATH_COLUMNS)
    g_hash_table_add (expected, row[PATH]);
  for (char **row = rows; row != NULL && *row != NULL; row += N_PATH_COLUMNS)
    if (!check_path (tree, row, expected, FALSE, error))
      {
        g_prefix_error (error, "Nothing was applied: ");
        return FALSE;
      }

  return rows != NULL;
}

gboolean
sb_apply_check_untried (SbTree *tree, const char *rehearsal_id, GError **error)
{
  g_auto (GStrv) row = NULL;

  if (!sb_apply_recover (tree, error) ||
      (row = sb_query_collect (
           sb_store_query (
               tree->store,
               "SELECT applied_by, is_applied FROM rehearsals WHERE task = ? AND applied_by IS NOT NULL",
               "s", rehearsal_id),
           error)) == NULL)
    return FALSE;

  if (row[0] == NULL)
    return TRUE;
  if (g_str_equal (row[1], "1"))
    return sb_fail_for (error, SB_REASON ("rehearsal-applied"), SB_ERROR_INVALID_ARGUMENTS,
                        "It has been applied already, as the task %s.", row[0]);

  return sb_fail_for (
      error, SB_REASON ("apply-half-done"), SB_ERROR_BUSY,
      "An earlier try was cut off, and not all of it could be taken back. Undoing the task %s tells why. Then rehearse again.",
      row[0]);
}

gboolean
sb_apply_check (SbTree *tree, const char *rehearsal_id, GError **error)
{
  gint64 is_there;

  sb_spelling_forget (tree->spelling);
  if (!sb_apply_check_untried (tree, rehearsal_id, error) ||
      !sb_query_get_int (
          sb_store_query (tree->store, "SELECT 1 FROM rehearsals WHERE task = ? AND ended_ms > ?",
                          "si", rehearsal_id, g_get_real_time () / 1000 - SB_PLAN_LIFE_MS),
          &is_there, error))
    return FALSE;

  if (!is_there)
    return sb_fail_for (
        error, SB_REASON ("rehearsal-expired"), SB_ERROR_NOT_FOUND,
        "That task has nothing to apply. It takes a run with dryRun that succeeded within the last day, and that the user has not discarded or purged.");

  return check_paths (tree, rehearsal_id, error);
}

static gboolean
put_file (SbAccess *access, const char *path, int folder_fd, const char *name, GError **error)
{
  g_autoptr (SbPlace) place = sb_access_find (access, path, SB_TO_CHANGE, error);
  g_autoptr (SbStaged) file = NULL;

  if (place == NULL || (place->exists && !sb_place_check_writable (place, error)))
    return FALSE;

  /* By a link, so that the rehearsal still has it if the apply is taken back. */
  file = *name != '\0' ? sb_staged_new_link (access->tree, folder_fd, name, error)
                       : sb_staged_new (access->tree, error);
  if (file != NULL && strchr (name, '.') != NULL)
    file->mode = g_ascii_strtoull (strchr (name, '.') + 1, NULL, 8);
  return file != NULL && sb_access_put (access, &(SbPut){ place, file }, 1, FALSE, error);
}

static gboolean
take_step (SbAccess *access, const char *kind, const char *path, const char *operand, int folder_fd,
           GError **error)
{
  if (g_str_equal (kind, SB_STEP_FOLDER))
    return sb_access_make_folder (access, path, error);
  if (g_str_equal (kind, SB_STEP_FILE))
    return put_file (access, path, folder_fd, operand, error);
  if (g_str_equal (kind, SB_STEP_MOVE))
    return sb_access_rename (access, path, operand, error);

  return sb_access_remove (access, path,
                           g_str_equal (kind, SB_STEP_UNLINK)  ? SB_REMOVE_FILE
                           : g_str_equal (kind, SB_STEP_RMDIR) ? SB_REMOVE_FOLDER
                                                               : SB_REMOVE_ALL,
                           error);
}

/* The user goes on working during a long apply, so each path is checked again just before the first
 * step that touches it. @unchecked has the rows of those that none has touched yet. */
static gboolean
check_again (SbTree *tree, const char *path, GTree *unchecked, GHashTable *expected, GError **error)
{
  g_autofree char *prefix = g_strconcat (path, "/", NULL);
  char **row = g_tree_lookup (unchecked, path);

  for (GTreeNode *node; row != NULL;
       row = node != NULL && g_str_has_prefix (g_tree_node_key (node), prefix)
                 ? g_tree_node_value (node)
                 : NULL)
    {
      if (!check_path (tree, row, expected, TRUE, error))
        return FALSE;

      g_tree_remove (unchecked, row[PATH]);
      node = g_tree_lower_bound (unchecked, prefix);
    }

  return TRUE;
}

static gboolean
take_steps (SbAccess *access, const char *id, GError **error)
{
  SbTree *tree = access->tree;
  g_auto (GStrv) paths = load_paths (tree, id, error);
  g_auto (GStrv) steps =
      paths == NULL
          ? NULL
          : sb_query_collect (
                sb_store_query (
                    tree->store,
                    "SELECT kind, path, operand FROM rehearsed_steps WHERE task = ? ORDER BY seq",
                    "s", id),
                error);
  g_autofd int folder_fd = openat (tree->rehearsed_fd, id, O_PATH | O_DIRECTORY | O_CLOEXEC);
  g_autoptr (GHashTable) expected = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GTree) unchecked = g_tree_new_with_data (sb_compare_strings, NULL);
  g_autoptr (GError) problem = NULL;

  if (steps == NULL)
    return FALSE;

  for (char **row = paths; *row != NULL; row += N_PATH_COLUMNS)
    {
      g_hash_table_add (expected, row[PATH]);
      g_tree_insert (unchecked, row[PATH], row);
    }

  for (char **step = steps; *step != NULL; step += 3)
    {
      if (!check_again (tree, step[1], unchecked, expected, error) ||
          (g_str_equal (step[0], SB_STEP_MOVE) &&
           !check_again (tree, step[2], unchecked, expected, error)))
        return FALSE;
      if (!take_step (access, step[0], step[1], step[2], folder_fd, &problem))
        {
          g_propagate_prefixed_error (error, g_steal_pointer (&problem), "Cannot change %s. ",
                                      step[1]);
          return FALSE;
        }
    }

  return TRUE;
}

/* Putting a file back gives it a new status change time, which is no change of the user's. */
static gboolean
expect_again (SbTree *tree, const char *id, GError **error)
{
  g_auto (GStrv) rows = load_paths (tree, id, error);

  for (char **row = rows; row != NULL && *row != NULL; row += N_PATH_COLUMNS)
    {
      g_autoptr (SbPlace) place = sb_tree_find (tree, row[PATH], SB_TO_READ, NULL);
      g_autofree char *plain = sb_state_at (place);
      g_autofree char *now = sb_plan_get_state (place);

      if (sb_state_is_file (plain) && g_str_has_prefix (row[STATE], plain) &&
          !sb_query_run (
              sb_store_query (tree->store,
                              "UPDATE rehearsed_paths SET state = ?1 WHERE task = ?2 AND path = ?3",
                              "sss", now, id, row[PATH]),
              error))
        return FALSE;
    }

  return rows != NULL;
}

/* This is not journalled in turn, since a lack of room may be why it is needed. */
static gboolean
take_back (SbTree *tree, const char *id, const char *task_id, GError **error)
{
  g_autoptr (GString) done = sb_json_new ('[');
  g_autoptr (GString) skipped = sb_json_new ('[');
  SbAccess *access = sb_access_new (tree, NULL, NULL);
  gboolean ok = sb_undo (tree, task_id, access, &(SbUndoReport){ done, done, skipped }, error);

  sb_access_free (access);
  if (ok && sb_json_count (sb_json_finish (skipped)) > 0)
    return sb_fail (error, SB_ERROR_BUSY,
                    "Other programs have changed some of the files meanwhile.");

  /* Dropping a kept link changes the file's status too, so that comes first. */
  return ok &&
         sb_query_run (
             sb_store_query (tree->store, "DELETE FROM changes WHERE task = ?", "s", task_id),
             error) &&
         sb_kept_prune (tree, error) && sb_store_begin_batch (tree->store, error) &&
         sb_store_end (
             tree->store,
             expect_again (tree, id, error) &&
                 sb_query_run (
                     sb_store_query (tree->store,
                                     "UPDATE rehearsals SET applied_by = NULL WHERE task = ?", "s",
                                     id),
                     error),
             error);
}

static gboolean
mark_applied (SbStore *store, const char *id, SbCompleteFunc complete, gpointer user_data,
              GError **error)
{
  return sb_store_begin (store, error) &&
         sb_store_end (
             store,
             complete (user_data, error) &&
                 sb_query_run (
                     sb_store_query (store, "UPDATE rehearsals SET is_applied = 1 WHERE task = ?",
                                     "s", id),
                     error),
             error);
}

gboolean
sb_apply (SbTree *tree, const char *rehearsal_id, const char *task_id, SbReceipt *receipt,
          SbCompleteFunc complete, gpointer user_data, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GError) remainder = NULL;
  g_autofree char *cause = NULL;
  SbAccess *access;
  gboolean ok;

  if (!sb_store_commit (tree->store,
                        sb_store_query (tree->store,
                                        "UPDATE rehearsals SET applied_by = ? WHERE task = ?", "ss",
                                        task_id, rehearsal_id),
                        error))
    return FALSE;

  access = sb_access_new (tree, task_id, receipt);
  tree->journals_temp = TRUE;
  ok = take_steps (access, rehearsal_id, &failure);
  tree->journals_temp = FALSE;
  sb_access_free (access);

  if (ok && mark_applied (tree->store, rehearsal_id, complete, user_data, &failure))
    {
      /* What is left goes with the rehearsal's day. */
      sb_plan_drop (tree, rehearsal_id, NULL);
      return TRUE;
    }

  cause = failure->domain == SB_ERRNO
              ? g_strconcat (g_strerror (failure->code), ". ", failure->message, NULL)
              : g_strdup (failure->message);
  if (take_back (tree, rehearsal_id, task_id, &remainder))
    {
      g_set_error (error, failure->domain, failure->code, "Nothing was applied: %s", cause);
      return sb_explain_as (error, sb_reason_of (failure));
    }

  g_set_error (
      error, failure->domain, failure->code,
      "%s Not all that was applied before could be taken back. Undo the task %s, which tells why.",
      cause, task_id);
  return sb_explain (error, SB_REASON ("apply-half-done"));
}

gboolean
sb_apply_recover (SbTree *tree, GError **error)
{
  g_auto (GStrv) rows = sb_query_collect (
      sb_store_query (
          tree->store,
          "SELECT task, applied_by FROM rehearsals WHERE applied_by IS NOT NULL AND NOT is_applied",
          ""),
      error);

  for (char **row = rows; row != NULL && *row != NULL; row += 2)
    {
      g_autoptr (GError) problem = NULL;

      if (!sb_journal_open_tree (tree, &problem) || !take_back (tree, row[0], row[1], &problem))
        g_info ("Cannot take back all of the task %s, which was cut off: %s", row[1],
                problem->message);
    }

  return rows != NULL;
}

gboolean
sb_apply_find (SbTree *tree, const char *rehearsal_id, char **task_id, GError **error)
{
  g_auto (GStrv) row = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT applied_by FROM rehearsals WHERE task = ? AND is_applied", "s",
                      rehearsal_id),
      error);

  *task_id = row != NULL ? g_strdup (row[0]) : NULL;
  return row != NULL;
}
