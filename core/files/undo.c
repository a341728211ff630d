/* SPDX-License-Identifier: MIT */

/* Three passes over a task's steps. The first, children before parents, removes what the task made.
 * The second, parents first, puts back what was there. The third removes the copies and folders
 * that had to stay until the originals were back. */

#include "files/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "files/access-private.h"
#include "files/attributes.h"
#include "files/entry.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/lock.h"
#include "files/patch.h"
#include "files/quota.h"
#include "files/undo-steps.h"

typedef struct
{
  SbTree *tree;
  SbAccess *access; /* NULL in a dry run */
  SbUndoReport *report;
  GHashTable *gone; /* the paths that have been cleared */
} Undo;

static char *
explain (const GError *error)
{
  return *error->message != '\0' ? g_strdup (error->message)
                                 : g_strconcat (g_strerror (error->code), ".", NULL);
}

static void
skip_for_error (Undo *undo, SbStep *step, const GError *error)
{
  g_autofree char *reason = explain (error);

  sb_step_give_up (step, undo->report, SB_SKIP (sb_error_code (error), reason));
}

typedef struct
{
  Undo *undo;
  const char *path;
  gboolean is_empty;
} Emptiness;

static void
note_child (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  Emptiness *emptiness = user_data;
  g_autofree char *path = sb_path_child (emptiness->path, name);

  if (!g_hash_table_contains (emptiness->undo->gone, path))
    emptiness->is_empty = FALSE;
}

static gboolean
clear (Undo *undo, const SbPlace *place, GError **error)
{
  gboolean is_folder = S_ISDIR (place->st.st_mode);
  Emptiness emptiness = { undo, place->path, TRUE };

  if (is_folder)
    sb_tree_list (undo->tree, place, note_child, &emptiness, NULL);
  if (!emptiness.is_empty)
    return sb_fail_with_errno (error, ENOTEMPTY, "It holds other files.");

  return undo->access == NULL ||
         sb_access_remove (undo->access, place->path, is_folder ? SB_REMOVE_FOLDER : SB_REMOVE_FILE,
                           error);
}

static void
note_gone (Undo *undo, const SbEntry *entry)
{
  g_hash_table_add (undo->gone, entry->path);
  if (g_str_equal (entry->before, SB_STATE_ABSENT))
    sb_json_add_string (undo->report->removed, NULL, entry->path);
}

/* A file that a file replaces stays until it is replaced, in one step. */
static void
remove_what_was_made (Undo *undo, SbStep *step)
{
  const SbEntry *entry = step->entry;
  g_autoptr (SbPlace) place = sb_entry_find (undo->tree, entry);
  g_autoptr (GError) error = NULL;

  if (place == NULL || !place->exists ||
      (sb_state_is_file (entry->before) && !S_ISDIR (place->st.st_mode)))
    return;

  if (!clear (undo, place, &error))
    {
      skip_for_error (undo, step, error);
      return;
    }

  note_gone (undo, entry);
}

static void
set_aside (Undo *undo, SbStep *step)
{
  const char *path = step->entry->path;
  const SbShare *share = sb_tree_find_share (undo->tree, path);
  g_autofree char *top = g_strndup (path, sb_share_get_relative (share, path) - path);
  g_autoptr (GError) error = NULL;

  if (undo->access != NULL &&
      (step->aside = sb_access_move_aside (undo->access, path, top, &error)) == NULL)
    skip_for_error (undo, step, error);
  else
    g_hash_table_add (undo->gone, step->entry->path);
}

/* Until what it was moved from is back. */
static gboolean
can_wait (const SbStep *step)
{
  return !step->is_in_the_way && (step->origin != NULL || step->source != NULL ||
                                  g_str_equal (step->entry->after, SB_STATE_FOLDER));
}

/* Folders that have been removed since are made again. */
static gboolean
make_parents (Undo *undo, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, parent, SB_TO_READ, NULL);

  return (place != NULL && place->exists) || (make_parents (undo, parent, error) &&
                                              sb_access_make_folder (undo->access, parent, error));
}

/* Where case is ignored, the user may have made a file of that name in another spelling. And they
 * may have written this one since the step was judged. */
static SbPlace *
find_target (Undo *undo, const SbEntry *entry, GError **error)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, entry->path, SB_TO_CHANGE, error);
  g_autofree char *now = sb_state_at (place);

  if (place == NULL || !place->exists || place->share == NULL ||
      (g_str_equal (place->path, entry->path) && g_str_equal (now, entry->after) &&
       !g_hash_table_contains (undo->gone, entry->path)))
    return g_steal_pointer (&place);

  sb_fail_with_errno (error, EEXIST, "It has changed since.");
  return NULL;
}

/* A link is the file itself, with all that it had. */
static SbStaged *
stage_kept (Undo *undo, const SbEntry *entry, const SbPlace *place, GError **error)
{
  SbTree *tree = undo->tree;
  g_autofree char *attributes = g_strdup (entry->attributes);
  SbStaged *staged;
  SbPlace kept;

  if (place->share == NULL ||
      (entry->kept_inode != 0 && sb_is_same_mount (tree->kept_fd, place->folder_fd)))
    {
      if ((staged = sb_staged_new_link (tree, tree->kept_fd, entry->kept, error)) != NULL)
        staged->is_finished = TRUE;
      return staged;
    }

  if (sb_entry_locate_kept (tree, entry, &kept) && attributes == NULL)
    attributes = sb_attributes_read (&kept, NULL);
  return sb_staged_new_for (tree, &kept, place, attributes, 0, error);
}

static gboolean
put_kept (Undo *undo, const SbEntry *entry, GError **error)
{
  g_autoptr (SbPlace) place = find_target (undo, entry, error);
  g_autoptr (SbStaged) staged = place != NULL ? stage_kept (undo, entry, place, error) : NULL;

  /* A rename does nothing if both names are of one file. */
  return staged != NULL &&
         (sb_entry_keeps (undo->tree, entry, place) ||
          sb_access_put (undo->access, &(SbPut){ place, staged }, 1, FALSE, error));
}

static gboolean
put_folder (Undo *undo, const SbEntry *entry, GError **error)
{
  g_autoptr (SbPlace) place = NULL;

  if (!sb_access_make_folder (undo->access, entry->path, error))
    return FALSE;

  if ((place = sb_entry_find (undo->tree, entry)) != NULL)
    sb_attributes_restore (place, entry->attributes);
  return TRUE;
}

static gboolean
move_back (Undo *undo, const SbStep *step, GError **error)
{
  g_autoptr (SbPlace) place = find_target (undo, step->entry, error);
  SbStep *carrier = step->carrier;

  if (place == NULL ||
      !sb_access_rename (undo->access,
                         carrier->aside != NULL ? carrier->aside : carrier->entry->path,
                         step->entry->path, error))
    return FALSE;

  g_clear_pointer (&carrier->aside, g_free);
  return TRUE;
}

/* Lays @blocks of @patch over the file, and gives it its earlier size and time. */
static gboolean
write_earlier (Undo *undo, const SbEntry *entry, GArray *blocks, SbHandle *handle, GError **error)
{
  g_autofd int fd =
      entry->patch != NULL ? openat (undo->tree->kept_fd, entry->patch, O_RDONLY | O_CLOEXEC) : -1;

  if (!sb_handle_truncate (handle, sb_state_get_size (entry->before), error))
    return FALSE;

  for (guint i = 0; i < blocks->len; i++, sb_fiber_pause ())
    {
      const SbBlock *block = &g_array_index (blocks, SbBlock, i);
      g_autofree char *bytes = g_malloc (block->length);

      if (pread (fd, bytes, block->length, block->position) != block->length)
        return sb_fail_with_errno (error, EIO, "Its earlier content cannot be read.");
      if (!sb_handle_write (handle, block->start, bytes, block->length, error))
        return FALSE;
    }

  /* Some FUSE file systems set both times or neither. */
  return sb_handle_set_times (handle, sb_state_now (), sb_state_get_time (entry->before), error);
}

/* All that this overwrites is kept before any of it is, so that a lack of room cannot leave the
 * file half old and half new. With @lock, a copy is rewound, and the lock goes over to it. */
static gboolean
rewind_blocks (Undo *undo, const SbEntry *entry, SbLock *lock, GError **error)
{
  g_autoptr (GArray) blocks = sb_patch_list (undo->tree, entry->patch, error);
  SbOpenFlags flags = lock != NULL ? SB_OPEN_COPY | SB_OPEN_CUT_IN_PLACE : 0;
  SbHandle *handle =
      blocks != NULL ? sb_access_open (undo->access, entry->path, flags, 0, error) : NULL;
  gboolean ok = handle != NULL;
  struct stat st;

  if (ok && lock != NULL)
    ok = sb_handle_keep (handle, 0, 0, error) && sb_handle_stat (handle, &st, error) &&
         sb_lock_follow (lock, &st, error);

  for (guint i = 0; ok && i < blocks->len; i++)
    {
      const SbBlock *block = &g_array_index (blocks, SbBlock, i);

      ok = sb_handle_keep (handle, block->start, block->start + block->length, error);
    }

  ok = ok && write_earlier (undo, entry, blocks, handle, error);
  return handle != NULL && sb_handle_close (handle, TRUE, NULL) && ok;
}

/* A program that has a database open trusts its cache while the count of commits is the same, and
 * rewinding lets a count come twice. Left with the old file, it can only fail to write. */
static gboolean
rewind_database (Undo *undo, const SbEntry *entry, GError **error)
{
  SbLock *lock = sb_access_lock (undo->access, entry->path, NULL);
  gboolean is_as_left = lock != NULL && sb_lock_set_level (lock, SB_LOCK_EXCLUSIVE, NULL);
  g_autoptr (SbPlace) place = sb_entry_find (undo->tree, entry);
  gboolean ok = !is_as_left || !entry->in_place ||
                sb_entry_check (undo->tree, entry, place, &is_as_left, error);

  ok = ok && (is_as_left ? rewind_blocks (undo, entry, lock, error)
                         : sb_fail (error, SB_ERROR_BUSY, SB_DATABASE_IN_USE));
  g_clear_pointer (&lock, sb_lock_release);
  return ok;
}

/* Takes back what was done to the file in place. */
static gboolean
rewind_file (Undo *undo, const SbEntry *entry, GError **error)
{
  g_autoptr (SbPlace) place = sb_entry_find (undo->tree, entry);

  return sb_place_is_database (place) ? rewind_database (undo, entry, error)
                                      : rewind_blocks (undo, entry, NULL, error);
}

/* A kept file that must be rewound is copied. The room for that is made sure of before it takes
 * the place of what is there. */
static gboolean
check_room (Undo *undo, const SbEntry *entry, GError **error)
{
  gint64 size = sb_state_get_size (entry->before);
  gint64 kept_size = sb_state_get_size (entry->kept_state);

  return (entry->patch == NULL && size == kept_size) ||
         sb_quota_check (undo->tree, MAX (size, kept_size), error);
}

static gboolean
put_back (Undo *undo, const SbStep *step, GError **error)
{
  const SbEntry *entry = step->entry;

  if (entry->in_place)
    return rewind_file (undo, entry, error);
  if (!make_parents (undo, entry->path, error))
    return FALSE;
  if (step->carrier != NULL)
    return move_back (undo, step, error);
  if (!sb_state_is_file (entry->before))
    return put_folder (undo, entry, error);

  return check_room (undo, entry, error) && put_kept (undo, entry, error) &&
         ((entry->patch == NULL && g_str_equal (entry->kept_state, entry->before)) ||
          rewind_file (undo, entry, error));
}

static void
restore (Undo *undo, SbStep *step)
{
  g_autoptr (GError) error = NULL;

  if (undo->access != NULL && !put_back (undo, step, &error))
    {
      g_autofree char *reason = explain (error);

      /* What was here is on its way back already, and goes on. */
      sb_step_skip (step, undo->report, SB_SKIP (sb_error_code (error), reason));
      return;
    }

  sb_json_add_string (undo->report->restored, NULL, step->entry->path);
  if (step->carrier != NULL)
    note_gone (undo, step->carrier->entry);
}

/* A file that was set aside, and then could not go back, returns to where the task left it if it
 * can. */
static void
settle (Undo *undo, SbStep *step)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, step->entry->path, SB_TO_READ, NULL);
  g_autofree char *reason = g_strdup_printf ("It cannot go back, and is now at %s.", step->aside);

  if (place == NULL || place->exists ||
      !sb_access_rename (undo->access, step->aside, step->entry->path, NULL))
    sb_step_skip (step, undo->report, SB_SKIP ("set_aside", reason));
}

static void
report_passenger (Undo *undo, const SbStep *step)
{
  if (!step->is_as_left)
    sb_undo_report_skipped (
        undo->report, step->entry->path,
        SB_SKIP ("changed_in_folder",
                 "It has changed since. It went back with its folder, as it is now."));
  else
    {
      sb_json_add_string (undo->report->restored, NULL, step->origin->entry->path);
      note_gone (undo, step->entry);
    }
}

static void
finish (Undo *undo, SbStep *step)
{
  if (step->aside != NULL)
    settle (undo, step);
  else if (step->folder != NULL && step->folder->verdict == SB_TO_DO)
    report_passenger (undo, step);
  else if (step->verdict != SB_TO_DO || step->origin != NULL || !can_wait (step))
    return;
  else if (step->source != NULL && step->source->verdict == SB_SKIPPED)
    sb_step_skip (step, undo->report, SB_CANNOT_GO_BACK);
  else
    remove_what_was_made (undo, step);
}

static void
apply (Undo *undo, SbStep *steps, guint n_steps)
{
  for (guint i = n_steps; i-- > 0; sb_fiber_pause ())
    if (steps[i].verdict == SB_TO_DO && !can_wait (&steps[i]))
      (steps[i].origin != NULL ? set_aside : remove_what_was_made) (undo, &steps[i]);

  for (guint i = 0; i < n_steps; i++, sb_fiber_pause ())
    {
      if (steps[i].verdict == SB_TO_DO && !g_str_equal (steps[i].entry->before, SB_STATE_ABSENT))
        restore (undo, &steps[i]);
      if (steps[i].verdict != SB_SKIPPED && steps[i].has_earlier_entry)
        sb_undo_report_skipped (
            undo->report, steps[i].entry->path,
            SB_SKIP ("changed_meanwhile",
                     "Something else changed it during the task. It goes back only to that "
                     "version, which came after some of the task's changes."));
    }

  for (guint i = n_steps; i-- > 0; sb_fiber_pause ())
    finish (undo, &steps[i]);
}

gboolean
sb_undo (SbTree *tree, const char *task_id, SbAccess *access, SbUndoReport *report, GError **error)
{
  g_autoptr (GHashTable) gone = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) entries = NULL;
  g_autoptr (GArray) steps = NULL;
  Undo undo = { tree, access, report, gone };

  if (!sb_journal_close (tree, task_id, FALSE, error))
    return FALSE;

  entries = sb_entries_load (
      sb_store_query (tree->store, SB_ENTRY_QUERY " WHERE task = ? ORDER BY path, round DESC", "s",
                      task_id),
      error);
  if (entries == NULL || (steps = sb_steps_choose (tree, entries, report, error)) == NULL)
    return FALSE;

  if (access != NULL)
    access->is_undo = TRUE;
  apply (&undo, (SbStep *) steps->data, steps->len);
  return TRUE;
}
