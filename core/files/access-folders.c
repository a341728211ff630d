/* SPDX-License-Identifier: MIT */

/* Making, removing and renaming. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"
#include "files/access-private.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/marks.h"
#include "files/quota.h"

gboolean
sb_access_make_folder (SbAccess *access, const char *path, GError **error)
{
  g_autoptr (SbPlace) existing = sb_tree_find (access->tree, path, SB_TO_READ, NULL);
  g_autoptr (SbPlace) place = NULL;
  const SbPlace folder = { .exists = TRUE, .st.st_mode = S_IFDIR };

  /* Also where nothing may be made, so that making the parents of a path works. */
  if (existing != NULL && existing->exists)
    return sb_fail_with_errno (error, EEXIST, "%s", "");

  if ((place = sb_tree_find (access->tree, path, SB_TO_CHANGE, error)) == NULL ||
      !sb_access_count_new (access, error) ||
      (access->max_made > 0 && !sb_quota_take (access->tree, 1, error)) ||
      !sb_access_prepare (access, place, &folder, error))
    return FALSE;

  return sb_check_call (mkdirat (place->folder_fd, place->name, 0700), error);
}

gboolean
sb_access_remove (SbAccess *access, const char *path, gboolean is_folder, GError **error)
{
  g_autoptr (SbPlace) place = sb_tree_find (access->tree, path, SB_TO_CHANGE, error);

  if (place == NULL || !sb_place_check_exists (place, error) ||
      !sb_access_prepare (access, place, NULL, error) ||
      !sb_check_call (sb_quota_unlink (access->tree, place->folder_fd, place->name,
                                       is_folder ? AT_REMOVEDIR : 0),
                      error))
    return FALSE;

  sb_access_note_removed (access, place->path);
  return TRUE;
}

/* To the journal, moving a folder removes each thing in it and makes another. */
typedef struct
{
  SbAccess *access;
  GPtrArray *old_paths;
  GPtrArray *new_files;
  GError *error;
} Move;

typedef struct
{
  Move *move;
  const char *from;
  const char *to;
} Level;

static void keep_moved (Move *move, const SbPlace *from, const SbPlace *to);

static void
keep_moved_child (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const Level *level = user_data;
  Move *move = level->move;
  g_autofree char *from = sb_path_child (level->from, name);
  g_autofree char *joined = sb_path_child (level->to, name);
  g_autofree char *to = move->error == NULL ? sb_path_normalize (joined, &move->error) : NULL;

  if (to != NULL)
    keep_moved (move, &(SbPlace){ from, folder_fd, name, TRUE, *st }, &(SbPlace){ .path = to });

  /* Sets its status change time, by which /Temp is cleaned. */
  if (sb_path_is_within (level->to, SB_TEMP))
    utimensat (folder_fd, name, (struct timespec[]){ st->st_atim, st->st_mtim },
               AT_SYMLINK_NOFOLLOW);
}

static void
keep_moved (Move *move, const SbPlace *from, const SbPlace *to)
{
  SbTree *tree = move->access->tree;

  if (!sb_journal_move (tree, move->access->task_id, from, to, &move->error) ||
      !sb_marks_replace (tree, from, NULL, &move->error) ||
      !sb_marks_replace (tree, to, from, &move->error))
    return;

  g_ptr_array_add (move->old_paths, g_strdup (from->path));
  if (!S_ISDIR (from->st.st_mode))
    g_ptr_array_add (move->new_files, g_strdup (to->path));
  else if (!sb_folder_foreach (from->folder_fd, from->name, keep_moved_child,
                               &(Level){ move, from->path, to->path }))
    sb_check_call (-1, &move->error);
}

static void
note_entry (int folder_fd, const char *name, const struct stat *st, gpointer has_entries)
{
  *(gboolean *) has_entries = TRUE;
}

/* The journal takes the paths beneath @to to be free, so this cannot be left to the kernel. */
static gboolean
check_move (const SbPlace *from, const SbPlace *to, GError **error)
{
  gboolean has_entries = FALSE;

  if (to->names_folder && !S_ISDIR (from->st.st_mode))
    return sb_fail_with_errno (error, ENOTDIR, "%s", "");
  if (S_ISDIR (from->st.st_mode) && sb_path_is_within (to->path, from->path))
    return sb_fail_with_errno (error, EINVAL, "A folder cannot move into itself.");

  if (to->exists && S_ISDIR (to->st.st_mode) &&
      (S_ISDIR (from->st.st_mode) || sb_path_is_within (from->path, to->path)))
    sb_folder_foreach (to->folder_fd, to->name, note_entry, &has_entries);

  return !has_entries || sb_fail_with_errno (error, ENOTEMPTY, "%s", "");
}

gboolean
sb_access_rename (SbAccess *access, const char *from_path, const char *to_path, GError **error)
{
  g_autoptr (SbPlace) from = sb_tree_find (access->tree, from_path, SB_TO_CHANGE, error);
  g_autoptr (SbPlace) to =
      from != NULL ? sb_tree_find (access->tree, to_path, SB_TO_CHANGE, error) : NULL;
  g_autoptr (GPtrArray) old_paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) new_files = g_ptr_array_new_with_free_func (g_free);
  Move move = { access, old_paths, new_files, NULL };

  if (to == NULL || !sb_place_check_exists (from, error))
    return FALSE;
  if (g_str_equal (from->path, to->path))
    return TRUE;
  if (!check_move (from, to, error) || !sb_store_begin_batch (access->tree->store, error))
    return FALSE;

  keep_moved (&move, from, to);
  if (!sb_tree_end_batch (access->tree, sb_propagate (move.error, error), error) ||
      !sb_check_call (
          sb_quota_rename (access->tree, from->folder_fd, from->name, to->folder_fd, to->name),
          error))
    return FALSE;

  sb_handles_note_move (from->path, to->path);
  for (guint i = 0; i < old_paths->len; i++, sb_fiber_pause ())
    sb_access_note_removed (access, old_paths->pdata[i]);
  for (guint i = 0; i < new_files->len; i++, sb_fiber_pause ())
    sb_access_note_written (access, new_files->pdata[i]);
  return TRUE;
}
