/* SPDX-License-Identifier: MIT */

#include "cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "common/host.h"
#include "script.h"

/* What a tool that is being installed needs is not in its lock's place yet. */
#define GRACE_S 60

static char *
find (const char *kind, const char *text, gsize length, const char *more)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (checksum, (const guchar *) text, (gssize) length);
  g_checksum_update (checksum, (const guchar *) more, -1);
  return g_strdup_printf ("%s/%s-%s", sb_host->state_folder (sb_context), kind,
                          g_checksum_get_string (checksum));
}

char *
sb_cache_find_tarball (const char *integrity)
{
  return find ("tarball", "", 0, integrity);
}

char *
sb_cache_find_image (SbJson lock)
{
  return find ("image", lock.text, lock.length, sb_script_get_version ());
}

char *
sb_cache_find_lock (const char *key)
{
  return find ("lock", "", 0, key);
}

char *
sb_cache_find_draft (void)
{
  return g_build_filename (sb_host->state_folder (sb_context), "draft", NULL);
}

/* The modification time stays, since it is a lock's age. */
int
sb_cache_open (const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd >= 0)
    futimens (fd, (struct timespec[]){ { .tv_nsec = UTIME_NOW }, { .tv_nsec = UTIME_OMIT } });
  return fd;
}

gboolean
sb_cache_has_tarballs (SbJson lock)
{
  SbJson locked;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (lock, "tree"));
       sb_json_next (&iter, NULL, &locked);)
    {
      g_autofree char *integrity = sb_json_get_string (locked, "integrity");
      g_autofree char *path = sb_cache_find_tarball (integrity);
      g_autofd int fd = sb_cache_open (path);

      if (fd < 0)
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_cache_write (const char *path, gint64 position, gconstpointer data, gsize length, GError **error)
{
  g_autofd int fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

  /* A short write sets no errno. */
  if (fd >= 0)
    errno = ENOSPC;
  return (fd >= 0 && pwrite (fd, data, length, position) == (gssize) length) ||
         sb_fail_errno (error, "Cannot store a package in %s", path);
}

gboolean
sb_cache_keep_draft (const char *draft, const char *path, GError **error)
{
  g_autofd int fd = open (draft, O_RDONLY | O_CLOEXEC);

  return (fd >= 0 && fdatasync (fd) == 0 && rename (draft, path) == 0) ||
         sb_fail_errno (error, "Cannot store the packages in %s", path);
}

typedef struct
{
  char *path;
  gint64 used_s;
  gint64 size;
} File;

static void
file_clear (gpointer file)
{
  g_free (((File *) file)->path);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return (((const File *) a)->used_s < ((const File *) b)->used_s) -
         (((const File *) a)->used_s > ((const File *) b)->used_s);
}

/* The tarballs too: a later Sunaba makes its images from them, offline. */
static GHashTable *
list_needed (SbJson locks)
{
  GHashTable *needed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  SbJson lock, locked;

  for (SbJsonIter each = sb_json_iter (locks); sb_json_next (&each, NULL, &lock);)
    {
      g_hash_table_add (needed, sb_cache_find_image (lock));
      for (SbJsonIter iter = sb_json_iter (sb_json_get (lock, "tree"));
           sb_json_next (&iter, NULL, &locked);)
        {
          g_autofree char *integrity = sb_json_get_string (locked, "integrity");

          g_hash_table_add (needed, sb_cache_find_tarball (integrity));
        }
    }

  return needed;
}

void
sb_cache_trim (SbJson locks)
{
  const char *folder = sb_host->state_folder (sb_context);
  gint64 room = g_ascii_strtoll (sb_host_config ("packages.cache-mb"), NULL, 10) * (gint64) SB_MIB;
  g_autoptr (GHashTable) needed = list_needed (locks);
  g_autoptr (GArray) spare = g_array_new (FALSE, FALSE, sizeof (File));
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  struct stat st;

  g_array_set_clear_func (spare, file_clear);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (!g_hash_table_contains (needed, path) && stat (path, &st) == 0)
        g_array_append_vals (
            spare, &(File){ g_steal_pointer (&path), MAX (st.st_atime, st.st_mtime), st.st_size },
            1);
    }

  g_array_sort (spare, compare_newest_first);
  for (guint i = 0; i < spare->len; i++)
    {
      const File *file = &g_array_index (spare, File, i);

      if ((room -= file->size) < 0 && file->used_s < g_get_real_time () / G_USEC_PER_SEC - GRACE_S)
        unlink (file->path);
    }
}
