/* SPDX-License-Identifier: MIT */

#include "files/shares.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"
#include "base/places.h"
#include "base/reason.h"

char *
sb_resolve (const char *path)
{
  char *real = realpath (path, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *real_parent = NULL;

  if (real != NULL || strlen (parent) >= strlen (path))
    return real != NULL ? real : g_strdup (path);

  real_parent = sb_resolve (parent);
  return g_canonicalize_filename (name, real_parent);
}

gboolean
sb_check_shareable (const char *folder, GError **error)
{
  g_autofree char *real = sb_resolve (folder);
  g_autofree char *data = sb_data_path (NULL);
  g_autofree char *config = sb_config_path ();
  g_autofree char *real_data = sb_resolve (data);
  g_autofree char *real_config = sb_resolve (config);

  if (sb_path_is_within (real_data, real) || sb_path_is_within (real_config, real))
    return sb_fail_for (
        error, SB_REASON ("share-holds-sunaba"), SB_ERROR_INVALID_ARGUMENTS,
        "%s holds Sunaba's own data or configuration, which tools must not reach. Choose a folder inside it.",
        folder);

  return TRUE;
}

void
sb_share_free (SbShare *share)
{
  g_free (share->name);
  g_free (share->folder);
  g_free (share->mount_point);
  g_free (share);
}

GPtrArray *
sb_shares_load (SbStore *store, GError **error)
{
  g_autoptr (GPtrArray) shares = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_share_free);
  g_autoptr (SbQuery) query =
      sb_store_query (store,
                      "SELECT name, folder, is_writable, mount_point, ignores_case,"
                      " marks_all_executable FROM shares ORDER BY name",
                      "");
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      SbShare share = {
        .name = g_strdup (sb_query_string (query, 0)),
        .folder = g_strdup (sb_query_string (query, 1)),
        .is_writable = sqlite3_column_int (query, 2),
        .mount_point = g_strdup (sb_query_string (query, 3)),
        .ignores_case = sqlite3_column_int (query, 4),
        .marks_all_executable = sqlite3_column_int (query, 5),
      };

      g_ptr_array_add (shares, g_memdup2 (&share, sizeof share));
    }

  return sb_propagate (failure, error) ? g_steal_pointer (&shares) : NULL;
}

const SbShare *
sb_shares_find (const GPtrArray *shares, const char *name, gsize length)
{
  for (guint i = 0; i < shares->len; i++)
    {
      const SbShare *share = shares->pdata[i];

      if (strncmp (share->name, name, length) == 0 && share->name[length] == '\0')
        return share;
    }

  return NULL;
}

gboolean
sb_shares_store (SbStore *store, const SbShare *share, GError **error)
{
  return sb_store_commit (
      store,
      sb_store_query (store, "REPLACE INTO shares VALUES (?, ?, ?, ?, ?, ?)", "ssisii", share->name,
                      share->folder, (gint64) share->is_writable, share->mount_point,
                      (gint64) share->ignores_case, (gint64) share->marks_all_executable),
      error);
}

gboolean
sb_shares_delete (SbStore *store, const char *name, GError **error)
{
  return sb_store_commit (
      store, sb_store_query (store, "DELETE FROM shares WHERE name = ?", "s", name), error);
}

gboolean
sb_is_mount_point (int folder_fd, const char *path)
{
  struct statx st;

  return statx (folder_fd, path, AT_SYMLINK_NOFOLLOW, 0, &st) == 0 &&
         (st.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* There a tool could move one of the user's links into the folder's place. */
static gboolean
lies_in_writable (const SbShare *share, const GPtrArray *shares)
{
  for (guint i = 0; i < shares->len; i++)
    {
      const SbShare *other = shares->pdata[i];

      if (other->is_writable && sb_path_is_within (share->folder, other->folder))
        return TRUE;
    }

  return FALSE;
}

int
sb_share_open (const SbShare *share, const GPtrArray *shares, GError **error)
{
  struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                          .resolve = lies_in_writable (share, shares) ? RESOLVE_NO_SYMLINKS : 0 };

  /* The folder on which a drive was mounted may stay behind, empty. */
  gboolean is_unplugged =
      share->mount_point != NULL && !sb_is_mount_point (AT_FDCWD, share->mount_point);
  int fd =
      is_unplugged ? -1 : (int) syscall (SYS_openat2, AT_FDCWD, share->folder, &how, sizeof how);

  /* ENOENT would let a tool take the files for removed, and make them anew. */
  if (fd < 0)
    sb_fail_with_errno_for (
        error, SB_REASON ("share-unplugged", share->name),
        share->is_writable || is_unplugged ? ENODEV : errno,
        "The folder that is shared as %s cannot be reached. Is its drive plugged in?", share->name);
  return fd;
}
