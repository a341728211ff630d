/* SPDX-License-Identifier: MIT */

/* Files that are open for writing. */

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"
#include "files/access-private.h"
#include "files/journal.h"
#include "files/quota.h"
#include "files/staging.h"

#define MAX_OPEN_FILES 256

struct SbHandle
{
  SbAccess *access;
  gint64 id;
  char *path;
  SbOpenFlags flags;
  int fd;
  SbStaged *staged; /* a whole file, until it has its place */
  gboolean needs_stamp;
};

/* Those of every access. */
static GList *all_handles;

static void
handle_free (SbHandle *handle)
{
  all_handles = g_list_remove (all_handles, handle);
  g_clear_pointer (&handle->staged, sb_staged_free);
  sb_clear_fd (&handle->fd);
  g_free (handle->path);
  g_free (handle);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbHandle, handle_free)

static gboolean
check_flags (const SbPlace *place, SbOpenFlags flags, GError **error)
{
  g_autofd int fd = -1;

  if (place->names_folder)
    return sb_fail_with_errno (error, EISDIR, "%s", "");
  if (!place->exists)
    return (flags & SB_OPEN_CREATE) || sb_place_check_exists (place, error);
  if (flags & SB_OPEN_EXCLUSIVE)
    return sb_fail_with_errno (error, EEXIST, "%s", "");

  /* Replacing needs no permission on the file, but a read-only one should stay. */
  fd = sb_place_open (place, O_WRONLY, error);
  return fd >= 0;
}

static gboolean
is_open_on (const SbHandle *handle, const SbPlace *place)
{
  struct stat st;

  return place != NULL && place->exists && fstat (handle->fd, &st) == 0 &&
         st.st_ino == place->st.st_ino;
}

/* While a run has a file open, its change is still under way. */
static gboolean
is_held (SbAccess *access, const char *path)
{
  for (guint i = 0; i < access->handles->len; i++)
    {
      const SbHandle *handle = access->handles->pdata[i];
      g_autoptr (SbPlace) place = g_str_equal (handle->path, path)
                                      ? sb_tree_find (access->tree, path, SB_TO_READ, NULL)
                                      : NULL;

      if (is_open_on (handle, place))
        return TRUE;
    }

  return FALSE;
}

void
sb_access_settle (SbAccess *access, const char *path)
{
  if (!is_held (access, path))
    sb_journal_settle (access->tree, access->task_id, path);
}

/* Gives the staged file its place. The old one lives on as the kept one. */
static gboolean
put (SbHandle *handle, const SbPlace *place, GError **error)
{
  SbAccess *access = handle->access;
  g_autoptr (SbStaged) staged = g_steal_pointer (&handle->staged);

  return (place->exists || sb_access_count_new (access, error)) &&
         sb_journal_keep (access->tree, access->task_id, place, SB_CHANGE_NAME, error) &&
         sb_staged_replace (staged, place, error);
}

static gboolean
take_staged (SbHandle *handle, SbStaged *staged)
{
  if (staged == NULL)
    return FALSE;

  sb_clear_fd (&handle->fd);
  handle->fd = g_steal_fd (&staged->fd);
  handle->staged = staged;
  return TRUE;
}

static gboolean
open_new (SbHandle *handle, const SbPlace *place, GError **error)
{
  SbTree *tree = handle->access->tree;

  if (!sb_quota_take (tree, 1, error) || !take_staged (handle, sb_staged_new (tree, error)))
    return FALSE;

  handle->needs_stamp = TRUE;
  sb_access_note_own (handle->access, handle->fd);
  return (handle->flags & SB_OPEN_WHOLE) || put (handle, place, error);
}

static gboolean
open_in_place (SbHandle *handle, const SbPlace *place, GError **error)
{
  SbAccess *access = handle->access;
  gboolean is_own;

  handle->fd = sb_place_open (place, O_RDWR, error);
  if (handle->fd < 0)
    return FALSE;
  if (place->st.st_nlink == 1 && !sb_access_is_anothers (access, handle->fd))
    return sb_journal_keep (access->tree, access->task_id, place,
                            handle->flags & SB_OPEN_APPEND ? SB_CHANGE_APPEND : SB_CHANGE_CONTENT,
                            error);

  /* Its other name may be a kept file, or be outside the tree; or a run that
   * has the network may read it. None of these must see the change. */
  is_own = sb_access_is_own (access, handle->fd);
  if (!take_staged (handle, sb_staged_new_copy (access->tree, handle->fd, &place->st, error)))
    return FALSE;
  if (is_own)
    sb_access_note_own (access, handle->fd);
  if (!put (handle, place, error))
    return FALSE;

  /* Whoever was writing to the original goes on in the copy. */
  for (GList *link = all_handles; link != NULL; link = link->next)
    if (is_open_on (link->data, place))
      dup3 (handle->fd, ((SbHandle *) link->data)->fd, O_CLOEXEC);

  return TRUE;
}

SbHandle *
sb_access_open (SbAccess *access, const char *path, SbOpenFlags flags, GError **error)
{
  static gint64 last_id;
  g_autoptr (SbPlace) place = sb_tree_find (access->tree, path, SB_TO_CHANGE, error);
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
          ? !open_new (handle, place, error)
          : !open_in_place (handle, place, error))
    {
      sb_access_settle (access, place->path);
      return NULL;
    }

  if (handle->staged == NULL)
    sb_access_note_written (access, handle->path);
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

int
sb_handle_open_reader (SbHandle *handle, GError **error)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", handle->fd);
  int fd = open (link, O_RDONLY | O_CLOEXEC);

  sb_check_call (fd, error);
  return fd;
}

gboolean
sb_handle_stat (SbHandle *handle, struct stat *st, GError **error)
{
  return sb_check_call (fstat (handle->fd, st), error);
}

gboolean
sb_handle_write (SbHandle *handle, gint64 position, gconstpointer data, gsize length,
                 GError **error)
{
  handle->needs_stamp = TRUE;
  return sb_quota_write (handle->access->tree, handle->fd,
                         handle->flags & SB_OPEN_APPEND ? -1 : position, data, length, error);
}

gboolean
sb_handle_truncate (SbHandle *handle, gint64 length, GError **error)
{
  SbAccess *access = handle->access;
  g_autoptr (SbPlace) place = sb_tree_find (access->tree, handle->path, SB_TO_READ, NULL);
  struct stat st;

  /* For a file that was opened to append, only the length has been kept so far. */
  if (is_open_on (handle, place) &&
      !sb_journal_keep (access->tree, access->task_id, place, SB_CHANGE_CONTENT, error))
    return FALSE;

  access->tree->has_shrunk = TRUE;

  handle->needs_stamp = TRUE;

  return sb_handle_stat (handle, &st, error) &&
         sb_quota_take (access->tree, MAX (length - st.st_size, 0), error) &&
         sb_check_call (ftruncate (handle->fd, length), error);
}

static struct timespec
to_timespec (double seconds)
{
  double whole = floor (seconds);

  return (struct timespec){ (time_t) whole, MIN (lround ((seconds - whole) * 1e6), 999999) * 1000 };
}

gboolean
sb_handle_set_times (SbHandle *handle, double accessed_s, double modified_s, GError **error)
{
  handle->needs_stamp = FALSE;
  return sb_check_call (futimens (handle->fd, (struct timespec[]){ to_timespec (accessed_s),
                                                                   to_timespec (modified_s) }),
                        error);
}

gboolean
sb_handle_sync (SbHandle *handle, GError **error)
{
  return sb_check_call (fsync (handle->fd), error);
}

void
sb_handle_note_move (SbHandle *handle, const char *from, const char *to)
{
  g_autofree char *old = NULL;

  if (handle->staged != NULL || !sb_path_is_within (handle->path, from))
    return;

  old = g_steal_pointer (&handle->path);
  handle->path = g_strconcat (to, old + strlen (from), NULL);
}

gboolean
sb_handle_close (SbHandle *handle, gboolean commit, GError **error)
{
  g_autoptr (SbHandle) closing = handle;
  SbAccess *access = closing->access;
  g_autoptr (SbPlace) place = NULL;
  gboolean ok;

  g_ptr_array_remove_fast (access->handles, handle);
  if (handle->needs_stamp)
    sb_journal_stamp (handle->fd);
  if (handle->staged == NULL)
    {
      /* If another run has replaced it meanwhile, undo must skip it. */
      place = sb_tree_find (access->tree, handle->path, SB_TO_READ, NULL);
      if (place == NULL || !place->exists || is_open_on (handle, place))
        sb_access_settle (access, handle->path);
      else if (!is_held (access, handle->path))
        sb_journal_settle_as_replaced (access->tree, access->task_id, handle->path);
      return TRUE;
    }

  if (!commit)
    return TRUE;

  place = sb_tree_find (access->tree, handle->path, SB_TO_CHANGE, error);
  if (place == NULL || !check_flags (place, handle->flags, error))
    return FALSE;

  ok = put (handle, place, error);
  sb_access_settle (access, handle->path);
  if (ok)
    sb_access_note_written (access, handle->path);
  return ok;
}
