/* SPDX-License-Identifier: MIT */

/* Opening files for writing, and closing them. */

#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"
#include "files/fiber.h"
#include "files/handle.h"
#include "files/journal.h"
#include "files/lock.h"
#include "files/quota.h"

#define MAX_OPEN_FILES 256

/* FAT's. */
#define COARSEST_TIME_S 2

/* Those of every access. */
static GList *all_handles;

static void
handle_free (SbHandle *handle)
{
  all_handles = g_list_remove (all_handles, handle);
  sb_clear_fd (&handle->fd);
  g_clear_pointer (&handle->staged, sb_staged_free);
  g_free (handle->path);
  g_free (handle);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbHandle, handle_free)

static gboolean
check_flags (const SbPlace *place, SbOpenFlags flags, GError **error)
{
  if (place->names_folder)
    return sb_fail_with_errno (error, EISDIR, "%s", "");
  if (!place->exists)
    return (flags & SB_OPEN_CREATE) || sb_place_check_exists (place, error);
  if (flags & SB_OPEN_EXCLUSIVE)
    return sb_fail_with_errno (error, EEXIST, "%s", "");

  return sb_place_check_writable (place, error);
}

/* Gives the staged file its place. The old one lives on as the kept one. */
static gboolean
put (SbHandle *handle, const SbPlace *place, GError **error)
{
  g_autoptr (SbStaged) staged = g_steal_pointer (&handle->staged);

  if (!sb_access_put (handle->access, &(SbPut){ place, staged }, 1, TRUE, error))
    return FALSE;

  /* It is open if it is a copy that has landed. */
  if (staged->fd >= 0)
    {
      sb_close_unlinked (handle->fd);
      handle->fd = g_steal_fd (&staged->fd);
    }

  return TRUE;
}

static gboolean
open_new (SbHandle *handle, const SbPlace *place, mode_t mode, GError **error)
{
  SbTree *tree = handle->access->tree;

  if (!sb_quota_take (tree, 1, error) || (handle->staged = sb_staged_new (tree, error)) == NULL)
    return FALSE;

  handle->staged->mode = mode;
  handle->fd = g_steal_fd (&handle->staged->fd);
  sb_access_note_own (handle->access, handle->fd);
  return (handle->flags & SB_OPEN_WHOLE) || put (handle, place, error);
}

/* A rehearsal's descriptor for a real file cannot write, whatever else goes wrong. */
static int
open_existing (SbAccess *access, const SbPlace *place, GError **error)
{
  return sb_place_open (
      place, sb_access_is_rehearsal (access) && place->real_path != NULL ? O_RDONLY : O_RDWR,
      error);
}

SbHandle *
sb_access_open (SbAccess *access, const char *path, SbOpenFlags flags, mode_t mode, GError **error)
{
  static gint64 last_id;
  g_autoptr (SbPlace) place = sb_access_find (access, path, SB_TO_CHANGE, error);
  g_autoptr (SbHandle) handle = NULL;

  if (place == NULL || !check_flags (place, flags, error))
    return NULL;
  if (access->handles->len >= MAX_OPEN_FILES)
    {
      sb_fail_with_errno (error, EMFILE, "A run may have %d files open. Close some.",
                          MAX_OPEN_FILES);
      return NULL;
    }

  handle = g_new (SbHandle, 1);
  *handle = (SbHandle){ access, ++last_id, g_strdup (place->path), flags, -1 };
  if (!place->exists || (flags & (SB_OPEN_TRUNCATE | SB_OPEN_WHOLE))
          ? !open_new (handle, place, mode, error)
          : (handle->fd = open_existing (access, place, error)) < 0)
    return NULL;

  g_ptr_array_add (access->handles, handle);
  all_handles = g_list_prepend (all_handles, handle);
  return g_steal_pointer (&handle);
}

SbHandle *
sb_access_find_handle (SbAccess *access, gint64 id, GError **error)
{
  for (guint i = 0; i < access->handles->len; i++)
    if (sb_handle_get_id (access->handles->pdata[i]) == id)
      return access->handles->pdata[i];

  sb_fail_with_errno (error, EBADF,
                      "The file is closed. A script's files are closed when it ends.");
  return NULL;
}

gint64
sb_handle_get_id (SbHandle *handle)
{
  return handle->id;
}

const char *
sb_handle_get_path (SbHandle *handle)
{
  return handle->path;
}

int
sb_handle_open_reader (SbHandle *handle, GError **error)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", handle->fd);
  int fd = open (link, O_RDONLY | O_CLOEXEC);

  sb_check_call (fd, error);
  return fd;
}

static gboolean
sees_changes_of (const SbHandle *handle, const SbAccess *access)
{
  return handle->access == access ||
         !(sb_access_is_rehearsal (access) || sb_access_is_rehearsal (handle->access));
}

void
sb_handles_redirect (SbAccess *access, const struct stat *old, int fd)
{
  for (GList *link = all_handles; link != NULL; link = link->next)
    {
      const SbHandle *handle = link->data;
      struct stat st;

      if (sees_changes_of (handle, access) && fstat (handle->fd, &st) == 0 &&
          sb_is_same_file (&st, old))
        dup3 (fd, handle->fd, O_CLOEXEC);
    }
}

gboolean
sb_handle_stat (SbHandle *handle, struct stat *st, GError **error)
{
  return sb_check_call (fstat (handle->fd, st), error);
}

/* Turns a descriptor into an errno, or 0. */
static void
sync_file (gpointer fd)
{
  *(int *) fd = fsync (*(int *) fd) < 0 ? errno : 0;
}

gboolean
sb_handle_sync (SbHandle *handle, GError **error)
{
  int outcome = handle->fd;

  sb_fiber_block (sync_file, &outcome);
  return outcome == 0 || sb_fail_with_errno (error, outcome, "%s", "");
}

/* A move to or from a share leaves a copy, with the size and about the time of the original. */
static void
follow_copy (SbHandle *handle)
{
  g_autoptr (SbPlace) place = sb_access_find (handle->access, handle->path, SB_TO_READ, NULL);
  g_autofd int fd = -1;
  struct stat st;

  if (place != NULL && place->exists && fstat (handle->fd, &st) == 0 &&
      !sb_is_same_file (&st, &place->st) && st.st_size == place->st.st_size &&
      ABS (st.st_mtime - place->st.st_mtime) <= COARSEST_TIME_S &&
      (fd = open_existing (handle->access, place, NULL)) >= 0)
    dup3 (fd, handle->fd, O_CLOEXEC);
}

void
sb_handles_note_move (SbAccess *access, const char *from, const char *to)
{
  gboolean may_be_copy = sb_path_is_within (from, SB_SHARED) || sb_path_is_within (to, SB_SHARED);

  for (GList *link = all_handles; link != NULL; link = link->next)
    {
      SbHandle *handle = link->data;
      g_autofree char *old = NULL;

      if (handle->staged != NULL || !sees_changes_of (handle, access) ||
          !sb_path_is_within (handle->path, from))
        continue;

      old = g_steal_pointer (&handle->path);
      handle->path = sb_path_move (old, from, to);
      if (may_be_copy && !sb_access_is_rehearsal (access))
        follow_copy (handle);
    }
}

gboolean
sb_handle_close (SbHandle *handle, gboolean commit, GError **error)
{
  g_autoptr (SbHandle) closing = handle;
  g_autoptr (SbPlace) place = NULL;

  g_ptr_array_remove_fast (handle->access->handles, handle);
  if (closing->staged == NULL || !commit)
    return TRUE;

  place = sb_access_find (handle->access, handle->path, SB_TO_CHANGE, error);
  return place != NULL && check_flags (place, handle->flags, error) && put (handle, place, error);
}

static void
record_written (SbReceipt *receipt, const char *path, const SbWritten *written)
{
  sb_receipt_record (receipt, "filesWritten", path);
  if (written->origin != NULL && !g_str_equal (written->origin, path))
    sb_receipt_record_move (receipt, written->origin, path);
}

/* Entries that stay open are closed by the next change to their paths, or by undo. */
static void
finish_record (SbAccess *access)
{
  g_autoptr (GError) error = NULL;

  for (GTreeNode *node = g_tree_node_first (access->written); node != NULL;
       node = g_tree_node_next (node), sb_fiber_pause ())
    {
      if (!sb_access_is_rehearsal (access))
        record_written (access->receipt, g_tree_node_key (node), g_tree_node_value (node));
      if (error == NULL)
        sb_access_review_secrets (access, g_tree_node_key (node), &error);
    }

  if (error != NULL ||
      (access->task_id != NULL && access == access->head &&
       !sb_journal_close (access->tree, access->task_id, !access->has_failed, &error)))
    g_message ("The record of a task's files is not complete: %s", error->message);
}

void
sb_access_free (SbAccess *access)
{
  while (access->handles->len > 0)
    sb_handle_close (access->handles->pdata[0], FALSE, NULL);
  while (access->locks != NULL)
    sb_lock_release (access->locks->data);

  finish_record (access);
  sb_access_release (access);
}
