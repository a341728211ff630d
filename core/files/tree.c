/* SPDX-License-Identifier: MIT */

#include "files/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/cleanup.h"
#include "base/path.h"
#include "base/places.h"
#include "base/reason.h"
#include "files/fiber.h"

/* Holds our own files when the root is on another file system than the data folder. */
#define PRIVATE ".sunaba"

/* In the staging folder, from when a daemon ends with no stray in kept/ and no open entry, until
 * the next starts. */
#define TIDY "tidy"

/* A plugin that has been taken over could nest folders until our stack overflows. */
#define MAX_DEPTH 64

#define ADVICE                                                                                     \
  "A tool's files are in /Temp, /Documents, /Images, /Videos, /Audios and /Downloads. The user "   \
  "can share another folder, at /Shared/NAME, with: sunaba files share DIR NAME [--write]"

static const char *const standard_folders[] = { "Temp",   "Documents", "Images", "Videos",
                                                "Audios", "Downloads", NULL };

static int
make_folder (int parent_fd, const char *name)
{
  mkdirat (parent_fd, name, 0700);
  return openat (parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

gboolean
sb_is_same_mount (int a_fd, int b_fd)
{
  struct statx first, second;

  return statx (a_fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &first) == 0 &&
         statx (b_fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &second) == 0 &&
         first.stx_mnt_id == second.stx_mnt_id && first.stx_dev_major == second.stx_dev_major &&
         first.stx_dev_minor == second.stx_dev_minor;
}

gboolean
sb_is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static void
remove_entry (int folder_fd, const char *name, const struct stat *st, gpointer depth)
{
  if (S_ISDIR (st->st_mode) && GPOINTER_TO_INT (depth) < MAX_DEPTH)
    sb_folder_foreach (folder_fd, name, remove_entry,
                       GINT_TO_POINTER (GPOINTER_TO_INT (depth) + 1));
  unlinkat (folder_fd, name, S_ISDIR (st->st_mode) ? AT_REMOVEDIR : 0);
}

void
sb_folder_empty (int parent_fd, const char *name)
{
  sb_folder_foreach (parent_fd, name, remove_entry, NULL);
}

/* A daemon that was killed may have left it in a share. */
static void
remove_landing (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  char target[PATH_MAX] = "";

  if (g_str_has_prefix (name, SB_LANDING_PREFIX) &&
      readlinkat (folder_fd, name, target, sizeof target - 1) > 0 &&
      g_str_has_suffix (target, name))
    unlink (target);
}

/* Makes what is missing. Returns -1, and sets errno, on failure. */
static int
open_root (const char *path)
{
  g_autofd int root_fd = -1;

  if (g_mkdir_with_parents (path, 0700) < 0 ||
      (root_fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
    return -1;

  for (const char *const *name = standard_folders; *name != NULL; name++)
    mkdirat (root_fd, *name, 0700);

  return g_steal_fd (&root_fd);
}

gboolean
sb_tree_check_root (const char *path, GError **error)
{
  g_autofd int root_fd = -1;
  g_autofd int temp_fd = -1;

  if (!sb_check_shareable (path, error))
    return FALSE;
  if ((root_fd = open_root (path)) >= 0 &&
      (mkdirat (root_fd, standard_folders[0], 0700) == 0 || errno == EEXIST) &&
      (temp_fd = make_folder (root_fd, standard_folders[0])) >= 0 &&
      faccessat (temp_fd, ".", W_OK, 0) == 0)
    return TRUE;

  return sb_fail_for (error, SB_REASON ("files-folder", path), SB_ERROR_INVALID_ARGUMENTS,
                      "Cannot keep files in %s: %s.", path, g_strerror (errno));
}

static gboolean
open_folders (SbTree *tree)
{
  int data_folder_fd = tree->data_folder_fd;
  g_autofd int private_fd = -1;
  struct stat st;

  tree->root_fd = open_root (tree->root_path);
  if (tree->root_fd < 0 || fstat (tree->root_fd, &st) < 0)
    return FALSE;

  tree->device = st.st_dev;
  private_fd = sb_is_same_mount (tree->root_fd, data_folder_fd)
                   ? fcntl (data_folder_fd, F_DUPFD_CLOEXEC, 3)
                   : make_folder (tree->root_fd, PRIVATE);
  if (private_fd < 0 || (tree->staging_fd = make_folder (private_fd, "staging")) < 0 ||
      (tree->kept_fd = make_folder (private_fd, "kept")) < 0 ||
      (tree->rehearsed_fd = make_folder (private_fd, "rehearsed")) < 0)
    return FALSE;

  tree->may_have_strays = faccessat (tree->staging_fd, TIDY, F_OK, 0) < 0;
  sb_folder_foreach (tree->staging_fd, ".", remove_landing, NULL);
  sb_folder_empty (tree->staging_fd, ".");
  return TRUE;
}

static void
close_folders (SbTree *tree)
{
  sb_clear_fd (&tree->root_fd);
  sb_clear_fd (&tree->staging_fd);
  sb_clear_fd (&tree->kept_fd);
  sb_clear_fd (&tree->rehearsed_fd);
  g_clear_pointer (&tree->shares, g_ptr_array_unref);
  g_clear_pointer (&tree->root_path, g_free);
}

SbTree *
sb_tree_new (SbConfig *config, SbStore *store, int data_folder_fd, SbFindTaskFunc *find_task,
             gpointer user_data)
{
  SbTree *tree = g_new (SbTree, 1);

  *tree =
      (SbTree){ config,
                store,
                data_folder_fd,
                find_task,
                user_data,
                .root_fd = -1,
                .staging_fd = -1,
                .kept_fd = -1,
                .rehearsed_fd = -1,
                .spelling = sb_spelling_new (),
                .open_entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  sb_fiber_set_hooks ((SbFiberFunc) sb_store_suspend, (SbFiberFunc) sb_store_resume, store);
  return tree;
}

/* A root that cannot be used is the configuration's mistake, and not the disk's. */
static gboolean
check_configured_root (SbTree *tree, const char *root, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (!sb_tree_check_root (root, &problem))
    sb_config_blame (tree->config, "files.root", problem->message, error);
  return problem == NULL;
}

gboolean
sb_tree_open (SbTree *tree, GError **error)
{
  const char *root;
  gint64 has_marks;

  if (!sb_config_refresh (tree->config, error))
    return FALSE;

  root = sb_config_get (tree->config, "files.root");
  if ((root != NULL && !check_configured_root (tree, root, error)) ||
      !sb_query_get_int (sb_store_query (tree->store, "SELECT 1 FROM secret_files", ""), &has_marks,
                         error) ||
      (tree->shares = sb_shares_load (tree->store, error)) == NULL)
    return FALSE;

  tree->root_path = root != NULL ? g_strdup (root) : sb_data_path ("files");
  tree->has_marks = has_marks != 0;
  if ((tree->is_open = open_folders (tree)))
    return TRUE;

  sb_fail_errno (error, "Cannot use the folder %s for files", tree->root_path);
  close_folders (tree);
  return sb_explain (error, SB_REASON ("files-folder", tree->root_path));
}

void
sb_tree_free (SbTree *tree)
{
  if (tree->is_open && !tree->may_have_strays && g_hash_table_size (tree->open_entries) == 0)
    mknodat (tree->staging_fd, TIDY, S_IFREG | 0600, 0);

  sb_fiber_set_hooks (NULL, NULL, NULL);
  close_folders (tree);
  sb_spelling_free (tree->spelling);
  g_hash_table_unref (tree->open_entries);
  g_free (tree);
}

gboolean
sb_tree_end_batch (SbTree *tree, gboolean ok, GError **error)
{
  ok = sb_store_end (tree->store, TRUE, ok ? error : NULL) && ok;
  tree->may_have_strays |= !ok;
  return ok;
}

void
sb_place_free (SbPlace *place)
{
  sb_clear_fd (&place->folder_fd);
  g_free (place->path);
  g_free (place->real_path);
  g_free (place->own_name);
  g_free (place);
}

gboolean
sb_is_in_standard_folder (const char *path)
{
  g_autofree char *top = g_strndup (path + 1, strcspn (path + 1, "/"));

  return g_strv_contains (standard_folders, top);
}

gboolean
sb_tree_fail_at (const char *path, int code, GError **error)
{
  if (code == EXDEV)
    return sb_fail_with_errno (
        error, EACCES, "Another drive is mounted there. The user can share that by itself.");
  if (code == ELOOP)
    return sb_fail_with_errno (error, code, "Links are not followed.");

  return sb_fail_with_errno (
      error, code, "%s",
      code == ENOENT && path != NULL && !sb_is_in_standard_folder (path) ? ADVICE : "");
}

/* What is missing in a share needs no advice on where files are. */
static gboolean
fail_in (const SbPlace *place, int code, GError **error)
{
  return sb_tree_fail_at (place->share != NULL ? NULL : place->path, code, error);
}

const SbShare *
sb_tree_find_share (SbTree *tree, const char *path)
{
  const char *name = g_str_has_prefix (path, SB_SHARED "/") ? path + strlen (SB_SHARED "/") : NULL;

  return name != NULL ? sb_shares_find (tree->shares, name, strcspn (name, "/")) : NULL;
}

const char *
sb_share_get_relative (const SbShare *share, const char *path)
{
  return path + strlen (SB_SHARED "/") + strlen (share->name);
}

char *
sb_tree_fold (SbTree *tree, const char *path)
{
  const SbShare *share = sb_tree_find_share (tree, path);
  g_autofree char *folded = NULL;

  if (share == NULL || !share->ignores_case)
    return g_strdup (path);

  folded = sb_fold_case (sb_share_get_relative (share, path));
  return g_strconcat (SB_SHARED "/", share->name, folded, NULL);
}

gboolean
sb_tree_check_intent (SbTree *tree, const char *path, SbIntent intent, GError **error)
{
  const SbShare *share = sb_tree_find_share (tree, path);

  if (sb_path_is_within (path, "/" PRIVATE))
    return sb_tree_fail_at (path, ENOENT, error);
  if (intent == SB_TO_READ)
    return TRUE;

  if (share != NULL && !share->is_writable)
    return sb_fail_with_errno_for (
        error, SB_REASON ("share-read-only", share->name), EACCES,
        "That shared folder is read-only. Write to /Documents or /Temp, or ask the user to share it "
        "again with: sunaba files share DIR %s --write",
        share->name);
  if (share != NULL && sb_path_depth (path) == 2)
    return sb_fail_with_errno (error, EACCES, "Only what is in a shared folder can be changed.");
  if (share == NULL && sb_path_is_within (path, SB_SHARED))
    return sb_fail_with_errno (error, EACCES, "Nothing is shared under that name. " ADVICE);
  if (sb_path_depth (path) < 2)
    return sb_fail_with_errno (error, EACCES, "The root cannot be changed. " ADVICE);

  return TRUE;
}

/* @relative is "" for the base itself. Sets errno on failure. */
static gboolean
open_parent (SbPlace *place, int base_fd, const char *relative, guint64 more_rules)
{
  const char *slash = strrchr (relative, '/');
  g_autofree char *parent = slash != NULL && slash > relative
                                ? g_strndup (relative + 1, slash - relative - 1)
                                : g_strdup (".");
  struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                          .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | more_rules };

  place->name = slash != NULL ? slash + 1 : ".";
  place->folder_fd = (int) syscall (SYS_openat2, base_fd, parent, &how, sizeof how);
  if (place->folder_fd < 0)
    return FALSE;

  place->exists = fstatat (place->folder_fd, place->name, &place->st, AT_SYMLINK_NOFOLLOW) == 0;
  return place->exists || errno == ENOENT;
}

/* Fails with @error set, or else errno. */
static gboolean
open_in_share (SbTree *tree, SbPlace *place, SbIntent intent, GError **error)
{
  const SbShare *share = place->share = sb_tree_find_share (tree, place->path);
  g_autofd int share_fd = share != NULL ? sb_share_open (share, tree->shares, error) : -1;

  errno = ENOENT;
  if (share_fd < 0)
    return FALSE;

  if (share->ignores_case)
    {
      g_autofree char *given = g_steal_pointer (&place->path);

      place->path = sb_spelling_correct (tree->spelling, share_fd, given,
                                         sb_share_get_relative (share, given) - given, error);
    }

  /* What was learned of the share's drive does not hold for one that is mounted inside it. */
  return place->path != NULL &&
         open_parent (place, share_fd, sb_share_get_relative (share, place->path),
                      intent == SB_TO_CHANGE ? RESOLVE_NO_XDEV : 0);
}

/* The user may remove one of the standard folders at any time. */
static gboolean
open_in_root (SbTree *tree, SbPlace *place)
{
  gboolean opened = open_parent (place, tree->root_fd, place->path, 0);
  int saved_errno = errno;
  g_autofree char *top = NULL;

  if (opened ? place->exists || sb_path_depth (place->path) > 1 : errno != ENOENT)
    return opened;

  top = g_strndup (place->path + 1, strcspn (place->path + 1, "/"));
  if (!g_strv_contains (standard_folders, top) || mkdirat (tree->root_fd, top, 0700) < 0)
    {
      errno = saved_errno;
      return opened;
    }

  sb_clear_fd (&place->folder_fd);
  return open_parent (place, tree->root_fd, place->path, 0);
}

SbPlace *
sb_tree_find (SbTree *tree, const char *path, SbIntent intent, GError **error)
{
  g_autoptr (SbPlace) place = g_new (SbPlace, 1);
  GError *failure = NULL;
  gboolean is_shared;
  gboolean opened;

  /* Each loop over paths comes by here. */
  sb_fiber_pause ();

  *place = (SbPlace){ .path = sb_path_normalize (path, error), .folder_fd = -1 };
  if (place->path == NULL || !sb_tree_check_intent (tree, place->path, intent, error))
    return NULL;

  /* /Shared is not on the disk, and borrows the root's status. */
  is_shared = sb_path_is_within (place->path, SB_SHARED);
  if (sb_path_depth (place->path) == (is_shared ? 1 : 0))
    opened = open_parent (place, tree->root_fd, "", 0);
  else
    opened = is_shared ? open_in_share (tree, place, intent, &failure) : open_in_root (tree, place);
  if (!sb_propagate (failure, error))
    return NULL;

  place->names_folder = g_str_has_suffix (path, "/");
  if (opened && !(place->names_folder && place->exists && !S_ISDIR (place->st.st_mode)))
    return g_steal_pointer (&place);

  fail_in (place, opened ? ENOTDIR : errno, error);
  return NULL;
}

gboolean
sb_place_check_exists (const SbPlace *place, GError **error)
{
  return place->exists || fail_in (place, ENOENT, error);
}

static gboolean
check_regular (const SbPlace *place, mode_t mode, GError **error)
{
  if (S_ISDIR (mode) || S_ISLNK (mode))
    return sb_tree_fail_at (place->path, S_ISDIR (mode) ? EISDIR : ELOOP, error);

  return S_ISREG (mode) || sb_fail_with_errno (error, EACCES, "Only regular files can be opened.");
}

/* Checked before, so that no device is opened, and after, in case of a swap. */
int
sb_place_open (const SbPlace *place, int flags, GError **error)
{
  g_autofd int fd = -1;
  struct stat st;

  if (!sb_place_check_exists (place, error) || !check_regular (place, place->st.st_mode, error))
    return -1;

  fd = openat (place->folder_fd, place->name,
               flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0 || fstat (fd, &st) < 0)
    {
      sb_tree_fail_at (place->path, errno, error);
      return -1;
    }

  return check_regular (place, st.st_mode, error) ? g_steal_fd (&fd) : -1;
}

/* Opening it for writing would tell the programs that watch it of a change. */
gboolean
sb_place_check_writable (const SbPlace *place, GError **error)
{
  return check_regular (place, place->st.st_mode, error) &&
         sb_check_call (faccessat (place->folder_fd, place->name, W_OK, AT_EACCESS), error);
}

gboolean
sb_place_check_parent (const SbPlace *place, GError **error)
{
  return faccessat (place->folder_fd, ".", W_OK | X_OK, AT_EACCESS) == 0 ||
         sb_fail_with_errno (error, errno, "The folder %.*s is read-only.",
                             (int) (strrchr (place->path, '/') - place->path), place->path);
}

gboolean
sb_folder_foreach (int parent_fd, const char *name, SbEntryFunc func, gpointer user_data)
{
  int fd = openat (parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR *folder = fd >= 0 ? fdopendir (fd) : NULL;
  struct stat st;

  if (folder == NULL)
    {
      sb_clear_fd (&fd);
      return FALSE;
    }

  for (const struct dirent *entry; (entry = readdir (folder)) != NULL; sb_fiber_pause ())
    if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, "..") &&
        fstatat (fd, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0)
      func (fd, entry->d_name, &st, user_data);

  closedir (folder);
  return TRUE;
}

typedef struct
{
  SbEntryFunc func;
  gpointer user_data;
} Listener;

static void
give_unless_reserved (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const Listener *listener = user_data;

  if (!g_str_equal (name, PRIVATE) && !g_str_equal (name, &SB_SHARED[1]))
    listener->func (folder_fd, name, st, listener->user_data);
}

/* FUSE keeps a file under such a name from its removal until its last close. */
static void
give_unless_removed (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const Listener *listener = user_data;

  if (!g_str_has_prefix (name, ".fuse_hidden"))
    listener->func (folder_fd, name, st, listener->user_data);
}

gboolean
sb_tree_list (SbTree *tree, const SbPlace *place, SbEntryFunc func, gpointer user_data,
              GError **error)
{
  gboolean is_root = sb_path_depth (place->path) == 0;
  gboolean is_shares = g_str_equal (place->path, SB_SHARED);
  Listener listener = { func, user_data };

  for (guint i = 0; is_shares && i < tree->shares->len; i++)
    func (-1, ((const SbShare *) tree->shares->pdata[i])->name, &place->st, user_data);
  if (is_root && tree->shares->len > 0)
    func (-1, &SB_SHARED[1], &place->st, user_data);

  if (is_shares ||
      (is_root ? sb_folder_foreach (tree->root_fd, ".", give_unless_reserved, &listener)
       : place->share != NULL
           ? sb_folder_foreach (place->folder_fd, place->name, give_unless_removed, &listener)
           : sb_folder_foreach (place->folder_fd, place->name, func, user_data)))
    return TRUE;

  return sb_tree_fail_at (place->path, place->exists && S_ISLNK (place->st.st_mode) ? ELOOP : errno,
                          error);
}
