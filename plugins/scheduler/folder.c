/* SPDX-License-Identifier: MIT */

#include "scheduler/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"
#include "scheduler/partial.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

static int
open_beneath (int fd, const char *path)
{
  struct open_how how = { .flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
                          .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS };

  return (int) syscall (SYS_openat2, fd, *path != '\0' ? path + 1 : ".", &how, sizeof how);
}

static DIR *
open_listing (SbFolder *folder, const char *path)
{
  g_autofd int fd = open_beneath (folder->fd, path);
  DIR *listing = fd >= 0 ? fdopendir (fd) : NULL;

  if (listing != NULL)
    g_steal_fd (&fd);
  return listing;
}

static gboolean
get_status (int fd, const char *name, struct statx *st)
{
  return statx (fd, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
                STATX_BASIC_STATS | STATX_BTIME, st) == 0;
}

static gboolean
means_absent (int code)
{
  return code == ENOENT || code == ENOTDIR || code == ELOOP;
}

static char *
get_parent (const char *path)
{
  return g_strndup (path, strrchr (path, '/') - path);
}

/* Only equality matters, so these two may wrap around. */
static gint64
to_ns (struct statx_timestamp time)
{
  return (gint64) ((guint64) time.tv_sec * 1000000000 + time.tv_nsec);
}

static gint64
mix (guint64 a, guint64 b)
{
  return (gint64) (a * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + b);
}

static gint64
get_birth (const struct statx *st)
{
  return st->stx_mask & STATX_BTIME ? to_ns (st->stx_btime) : 0;
}

/* An overlay gives files other devices than their folders, so this takes a folder. */
static gint64
read_ground (SbFolder *folder, int fd)
{
  struct stat st;

  return fstat (fd, &st) == 0 ? mix (folder->identity, st.st_dev) : 0;
}

static void
note_ground (SbFolder *folder, const char *path, gint64 ground)
{
  g_hash_table_insert (folder->grounds, g_strdup (path), g_memdup2 (&ground, sizeof ground));
}

/* What could not be read is not taken for gone. */
static void
note_failure (SbFolder *folder, const char *path)
{
  if (!means_absent (errno))
    note_ground (folder, path, 0);
}

gint64
sb_folder_get_ground (SbFolder *folder, const char *path)
{
  g_autofree char *parent = get_parent (path);
  const gint64 *known = g_hash_table_lookup (folder->grounds, parent);
  g_autofd int fd = -1;
  gint64 ground = 0;

  if (known != NULL)
    return *known;

  if ((fd = open_beneath (folder->fd, parent)) >= 0)
    ground = read_ground (folder, fd);
  else if (means_absent (errno) && *parent != '\0')
    ground = sb_folder_get_ground (folder, parent);

  note_ground (folder, parent, ground);
  return ground;
}

static GHashTable *
list_downloads (SbFolder *folder, const char *path)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (DIR) listing = open_listing (folder, path);

  for (struct dirent *entry; listing != NULL && (entry = readdir (listing)) != NULL;)
    for (gboolean is_tagged = FALSE; is_tagged <= TRUE; is_tagged++)
      {
        char *name = sb_get_final_name (entry->d_name, is_tagged);

        if (name != NULL)
          g_hash_table_add (names, name);
      }

  return names;
}

static gboolean
is_being_downloaded (SbFolder *folder, const char *path)
{
  g_autofree char *parent = get_parent (path);
  GHashTable *names = g_hash_table_lookup (folder->downloads, parent);

  if (names == NULL)
    g_hash_table_insert (folder->downloads, g_strdup (parent),
                         names = list_downloads (folder, parent));

  return g_hash_table_contains (names, strrchr (path, '/') + 1);
}

/* A tool's paths are text, and have limits. */
static gboolean
can_be_named (SbFolder *folder, const char *path)
{
  g_autofree char *whole = g_strconcat (folder->name, path, NULL);
  g_autofree char *normal = sb_path_normalize (whole, NULL);

  return normal != NULL && g_utf8_validate (path, -1, NULL);
}

typedef struct
{
  SbFolder *folder;
  GHashTable *files;
  GQueue subfolders;
} Walk;

static void
visit (Walk *walk, int fd, const char *parent, const char *name)
{
  g_autofree char *path = g_strconcat (parent, "/", name, NULL);
  SbFolder *folder = walk->folder;
  struct statx st;

  if (sb_is_passed_over (name))
    return;

  if (!get_status (fd, name, &st))
    note_failure (folder, parent);
  else if (!can_be_named (folder, path))
    folder->n_misnamed++;
  else if (S_ISDIR (st.stx_mode))
    g_queue_push_tail (&walk->subfolders, g_steal_pointer (&path));
  else if (S_ISREG (st.stx_mode) && sb_pattern_matches (folder->pattern, path) &&
           !(st.stx_size == 0 && is_being_downloaded (folder, path)))
    {
      SbFileState state = { (gint64) st.stx_size, to_ns (st.stx_mtime), to_ns (st.stx_ctime),
                            get_birth (&st), sb_folder_get_ground (folder, path) };

      g_hash_table_insert (walk->files, g_steal_pointer (&path), g_memdup2 (&state, sizeof state));
    }
}

/* Listening comes first, so that what the listing misses is hinted at. */
static void
visit_folder (Walk *walk, const char *path)
{
  SbFolder *folder = walk->folder;
  g_autoptr (DIR) listing = open_listing (folder, path);
  struct dirent *entry;

  if (listing == NULL)
    {
      note_failure (folder, path);
      return;
    }

  if (!sb_hints_listen (folder->hints, dirfd (listing), path))
    folder->hints_errno = errno;

  note_ground (folder, path, read_ground (folder, dirfd (listing)));
  for (errno = 0; (entry = readdir (listing)) != NULL; errno = 0)
    if (!g_cancellable_is_cancelled (folder->cancellable))
      visit (walk, dirfd (listing), path, entry->d_name);
  if (errno != 0)
    note_failure (folder, path);
}

static void
visit_path (Walk *walk, const char *path)
{
  g_autofree char *parent = get_parent (path);
  g_autofd int fd = open_beneath (walk->folder->fd, parent);

  if (fd >= 0)
    visit (walk, fd, parent, strrchr (path, '/') + 1);
  else
    note_failure (walk->folder, parent);
}

GHashTable *
sb_folder_read (SbFolder *folder, const char *path)
{
  Walk walk = { folder, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };

  if (*path == '\0')
    visit_folder (&walk, path);
  else
    visit_path (&walk, path);

  for (char *next; (next = g_queue_pop_head (&walk.subfolders)) != NULL; g_free (next))
    visit_folder (&walk, next);

  sb_hints_sweep (folder->hints, path);
  return walk.files;
}

gboolean
sb_folder_open (SbFolder *folder, const char *root, const char *relative, GError **error)
{
  /* A share within a writable one could have been swapped for one of the user's links. */
  struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                          .resolve = g_str_has_prefix (folder->name, "/Shared/")
                                         ? RESOLVE_NO_SYMLINKS
                                         : 0 };
  g_autofd int root_fd = (int) syscall (SYS_openat2, AT_FDCWD, root, &how, sizeof how);
  struct statx st;

  folder->fd = root_fd >= 0 ? open_beneath (root_fd, relative) : -1;
  if (folder->fd < 0 || !get_status (folder->fd, "", &st))
    {
      sb_clear_fd (&folder->fd);
      return sb_fail_with_errno (error, means_absent (errno) ? ENOENT : errno,
                                 "Cannot read %s: %s.", folder->name, g_strerror (errno));
    }

  folder->identity = mix (get_birth (&st), st.stx_ino);
  folder->grounds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  folder->downloads =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  return TRUE;
}

void
sb_folder_close (SbFolder *folder)
{
  if (folder->grounds == NULL)
    return;

  sb_clear_fd (&folder->fd);
  g_clear_pointer (&folder->grounds, g_hash_table_unref);
  g_clear_pointer (&folder->downloads, g_hash_table_unref);
}
