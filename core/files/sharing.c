/* SPDX-License-Identifier: MIT */

#include "files/sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/places.h"
#include "base/reason.h"
#include "files/staging.h"

static gboolean
overlap (const char *a, const char *b)
{
  return sb_path_is_within (a, b) || sb_path_is_within (b, a);
}

static gboolean
refuse (const SbShare *share, SbReason reason, const char *words, GError **error)
{
  return sb_fail_for (
      error, reason, SB_ERROR_INVALID_ARGUMENTS,
      "%s cannot be shared for writing: %s%s. Choose another folder, or leave out --write.",
      share->folder, words, reason.subject != NULL ? reason.subject : "");
}

/* A tool may move a folder that holds programs, so the folders above one on PATH count too. */
static gboolean
check_search_path (const SbShare *share, const char *search_path, GError **error)
{
  g_auto (GStrv) entries = g_strsplit (search_path != NULL ? search_path : "", ":", -1);

  for (char **entry = entries; *entry != NULL; entry++)
    {
      g_autofree char *real = g_path_is_absolute (*entry) ? sb_resolve (*entry) : NULL;

      if (real != NULL &&
          (sb_path_is_within (real, share->folder) || sb_path_is_within (*entry, share->folder)))
        return refuse (share, SB_REASON ("share-holds-programs", *entry),
                       "programs are run from PATH, which has ", error);
    }

  return TRUE;
}

/* A file must have one path by which tools can change it, or the rules of one path and the
 * journal of the other could be got round. */
static gboolean
check_apart (SbTree *tree, const SbShare *share, GError **error)
{
  g_autofree char *data = sb_data_path (NULL);
  g_autofree char *plugins = sb_part_path ("plugins");
  const char *const own[] = { tree->root_path, data, plugins };

  for (gsize i = 0; i < G_N_ELEMENTS (own); i++)
    {
      g_autofree char *real = sb_resolve (own[i]);

      if (overlap (real, share->folder))
        return refuse (share, SB_REASON ("share-overlaps-sunaba", real),
                       "it overlaps Sunaba's own folder ", error);
    }

  for (guint i = 0; i < tree->shares->len; i++)
    {
      const SbShare *other = tree->shares->pdata[i];

      if (other->is_writable && !g_str_equal (other->name, share->name) &&
          overlap (other->folder, share->folder) &&
          g_strcmp0 (other->mount_point, share->mount_point) == 0)
        return refuse (share, SB_REASON ("share-overlaps", other->name),
                       "it overlaps the writable share ", error);
    }

  return TRUE;
}

gboolean
sb_tree_check_apart (SbTree *tree, const char *root, GError **error)
{
  g_autoptr (GPtrArray) shares = sb_shares_load (tree->store, error);
  g_autofree char *real = sb_resolve (root);

  for (guint i = 0; shares != NULL && i < shares->len; i++)
    {
      const SbShare *share = shares->pdata[i];

      if (share->is_writable && overlap (real, share->folder))
        return sb_fail_for (
            error, SB_REASON ("root-overlaps", share->name), SB_ERROR_INVALID_ARGUMENTS,
            "%s overlaps the writable share %s. Choose another folder, or unshare that.", root,
            share->name);
    }

  return shares != NULL;
}

/* NULL for the root's file system, which is always there. */
static char *
find_mount_point (const char *folder)
{
  g_autofree char *parent = g_path_get_dirname (folder);

  if (folder[1] == '\0')
    return NULL;

  return sb_is_mount_point (AT_FDCWD, folder) ? g_strdup (folder) : find_mount_point (parent);
}

/* Only trying tells: a network or FUSE mount may stand for any file system. */
static gboolean
probe (SbShare *share, GError **error)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *name = g_strconcat (SB_LANDING_PREFIX, id, NULL);
  g_autofree char *upper = g_ascii_strup (name, -1);
  g_autofd int folder_fd = open (share->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
  g_autofd int fd =
      folder_fd >= 0 ? openat (folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
  struct stat st;

  if (fd < 0)
    return refuse (share, SB_REASON ("share-unwritable"), g_strerror (errno), error);

  share->marks_all_executable = fstat (fd, &st) == 0 && (st.st_mode & 0111) != 0;
  share->ignores_case = fstatat (folder_fd, upper, &st, AT_SYMLINK_NOFOLLOW) == 0;
  sb_clear_fd (&fd);
  unlinkat (folder_fd, name, 0);
  return TRUE;
}

static gboolean
check_writable (SbTree *tree, SbShare *share, const char *given, const char *search_path,
                GError **error)
{
  if (strstr (share->folder, "/.") != NULL || strstr (given, "/.") != NULL)
    return refuse (share, SB_REASON ("share-hidden"),
                   "it is hidden, and programs run what is in such folders", error);

  return check_search_path (share, search_path, error) &&
         check_search_path (share, g_getenv ("PATH"), error) && check_apart (tree, share, error) &&
         probe (share, error);
}

static gboolean
reload (SbTree *tree, GError **error)
{
  GPtrArray *shares = sb_shares_load (tree->store, error);

  if (shares == NULL)
    return FALSE;

  g_ptr_array_unref (tree->shares);
  tree->shares = shares;
  sb_spelling_forget (tree->spelling);
  return TRUE;
}

gboolean
sb_tree_share (SbTree *tree, const char *name, const char *folder, gboolean is_writable,
               const char *search_path, GError **error)
{
  const SbShare *old = sb_shares_find (tree->shares, name, strlen (name));
  g_autoptr (SbShare) share = g_new (SbShare, 1);

  *share = (SbShare){ g_strdup (name), sb_resolve (folder), is_writable };
  if (*name == '\0' || *name == '.' || strchr (name, '/') != NULL || strlen (name) > NAME_MAX)
    return sb_fail_for (error, SB_REASON ("share-name"), SB_ERROR_INVALID_ARGUMENTS,
                        "A share's name is one folder name, with no slash or leading dot.");
  if (old != NULL &&
      (!(old->is_writable || is_writable) || !g_str_equal (old->folder, share->folder)))
    return sb_fail_for (error, SB_REASON ("share-name-taken", name), SB_ERROR_INVALID_ARGUMENTS,
                        "The name %s is taken. Free it with: sunaba files unshare %s", name, name);
  if (!g_path_is_absolute (share->folder) || !g_file_test (share->folder, G_FILE_TEST_IS_DIR))
    return sb_fail_for (error, SB_REASON ("not-a-folder", folder), SB_ERROR_NOT_FOUND,
                        "%s is not a folder.", folder);

  share->mount_point = find_mount_point (share->folder);
  return sb_check_shareable (share->folder, error) &&
         (!is_writable || check_writable (tree, share, folder, search_path, error)) &&
         sb_shares_store (tree->store, share, error) && reload (tree, error);
}

gboolean
sb_tree_unshare (SbTree *tree, const char *name, GError **error)
{
  if (sb_shares_find (tree->shares, name, strlen (name)) == NULL)
    return sb_fail_for (error, SB_REASON ("share-gone", name), SB_ERROR_NOT_FOUND,
                        "Nothing is shared as %s. \"sunaba files ls /Shared\" shows what is.",
                        name);

  return sb_shares_delete (tree->store, name, error) && reload (tree, error);
}
