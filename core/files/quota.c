/* SPDX-License-Identifier: MIT */

#include "files/quota.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/reason.h"
#include "files/fiber.h"
#include "files/state.h"
#include <fcntl.h>
#include <stdio.h>

/* Between counts, only growth is added up. The user's own changes show at the next. */
#define LARGE_BYTES ((off_t) (32 * SB_MIB))
#define REST_PER_WALK 10
#define RECOUNT_US G_TIME_SPAN_MINUTE

#define PURGE_ADVICE "The user can free what is kept for undo with: sunaba files purge"

static void
add_entry (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  guint64 *total = user_data;

  /* A file that was moved is also a kept one, under a second name. */
  if (S_ISREG (st->st_mode))
    *total += st->st_size / MAX (st->st_nlink, 1);
  else if (S_ISDIR (st->st_mode))
    sb_folder_foreach (folder_fd, name, add_entry, total);
}

/* Our own folder is counted by its parts. Anywhere else, that name is a tool's to use. */
static void
add_root_entry (int folder_fd, const char *name, const struct stat *st, gpointer total)
{
  if (!g_str_equal (name, ".sunaba"))
    add_entry (folder_fd, name, st, total);
}

guint64
sb_quota_count (SbTree *tree)
{
  gint64 start_us = g_get_monotonic_time ();
  guint64 at_start = tree->used_bytes;
  guint64 total = 0;

  sb_folder_foreach (tree->root_fd, ".", add_root_entry, &total);
  sb_folder_foreach (tree->kept_fd, ".", add_entry, &total);
  sb_folder_foreach (tree->staging_fd, ".", add_entry, &total);
  sb_folder_foreach (tree->rehearsed_fd, ".", add_entry, &total);

  /* A capability's outputs may have grown meanwhile. */
  tree->used_bytes = total + (tree->used_bytes - MIN (tree->used_bytes, at_start));
  tree->counted_us = g_get_monotonic_time ();
  tree->count_took_us = tree->counted_us - start_us;
  return tree->used_bytes;
}

void
sb_quota_give_back (SbTree *tree, guint64 bytes)
{
  tree->used_bytes -= MIN (tree->used_bytes, bytes);
}

static gpointer
close_file (gpointer fd)
{
  close (GPOINTER_TO_INT (fd));
  return NULL;
}

void
sb_close_unlinked (int fd)
{
  struct stat st;
  gboolean is_slow =
      fd >= 0 && fstat (fd, &st) == 0 && st.st_nlink == 0 && st.st_size > LARGE_BYTES;
  GThread *thread =
      is_slow ? g_thread_try_new ("unlink", close_file, GINT_TO_POINTER (fd), NULL) : NULL;

  if (thread != NULL)
    g_thread_unref (thread);
  else
    sb_clear_fd (&fd);
}

/* Takes @fd, which is -1 or was opened before the file lost a name. */
static int
note_loss (SbTree *tree, int fd, int result)
{
  int saved_errno = errno;
  struct stat st;

  if (fd >= 0 && fstat (fd, &st) == 0 && S_ISREG (st.st_mode) && st.st_nlink == 0 &&
      st.st_dev == tree->device)
    sb_quota_give_back (tree, st.st_size);

  sb_close_unlinked (fd);
  errno = saved_errno;
  return result;
}

int
sb_quota_unlink (SbTree *tree, int folder_fd, const char *name, int flags)
{
  int fd = openat (folder_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

  return note_loss (tree, fd, unlinkat (folder_fd, name, flags));
}

typedef struct
{
  int from_fd, to_fd;
  const char *from, *to;
  int failure; /* an errno, or 0 */
} Rename;

static void
rename_file (gpointer user_data)
{
  Rename *r = user_data;

  r->failure = renameat (r->from_fd, r->from, r->to_fd, r->to) < 0 ? errno : 0;
}

int
sb_quota_rename (SbTree *tree, int from_fd, const char *from, int to_fd, const char *to)
{
  int fd = openat (to_fd, to, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  Rename r = { from_fd, to_fd, from, to };
  struct stat st;

  /* ext4 starts to write a file out when it replaces another. */
  if (fd >= 0 && fstatat (from_fd, from, &st, AT_SYMLINK_NOFOLLOW) == 0 && st.st_size > LARGE_BYTES)
    sb_fiber_block (rename_file, &r);
  else
    rename_file (&r);

  errno = r.failure;
  return note_loss (tree, fd, r.failure != 0 ? -1 : 0);
}

gboolean
sb_quota_rename_to (SbTree *tree, int from_fd, const char *from, const SbPlace *place,
                    GError **error)
{
  /* If this fails, also where the file system lacks the flag, the slower way tells why. */
  if (!place->exists &&
      renameat2 (from_fd, from, place->folder_fd, place->name, RENAME_NOREPLACE) == 0)
    return TRUE;

  return (place->share == NULL || sb_place_check_unchanged (place, error)) &&
         sb_check_call (sb_quota_rename (tree, from_fd, from, place->folder_fd, place->name),
                        error);
}

guint64
sb_quota_get_disk_room (SbTree *tree)
{
  struct statvfs disk;
  guint64 free_bytes =
      fstatvfs (tree->root_fd, &disk) == 0 ? (guint64) disk.f_bavail * disk.f_frsize : 0;

  return free_bytes - MIN (free_bytes, SB_DISK_RESERVE_MB * SB_MIB);
}

guint64
sb_quota_get_limit (SbTree *tree)
{
  return sb_config_get_uint (tree->config, "files.quota-mb") * SB_MIB;
}

static gboolean
has_room (SbTree *tree, guint64 bytes)
{
  return tree->used_bytes + bytes <= sb_quota_get_limit (tree) &&
         bytes <= sb_quota_get_disk_room (tree);
}

/* Before a refusal it is worth looking whether the user has made room, but not at each write. */
static gboolean
is_count_stale (SbTree *tree, gboolean would_refuse)
{
  gint64 age_us = g_get_monotonic_time () - tree->counted_us;
  gint64 rest_us = MAX (G_TIME_SPAN_SECOND, tree->count_took_us * REST_PER_WALK);

  return sb_fiber_is_current () &&
         (tree->counted_us == 0 || age_us > RECOUNT_US || (would_refuse && age_us > rest_us));
}

void
sb_quota_refresh (SbTree *tree)
{
  if (is_count_stale (tree, tree->used_bytes > sb_quota_get_limit (tree) / 2))
    sb_quota_count (tree);
}

gboolean
sb_quota_check (SbTree *tree, guint64 bytes, GError **error)
{
  gboolean fits = bytes == 0 || has_room (tree, bytes);

  if (bytes > 0 && is_count_stale (tree, !fits))
    {
      sb_quota_count (tree);
      fits = has_room (tree, bytes);
    }

  if (fits)
    return TRUE;

  if (tree->used_bytes + bytes <= sb_quota_get_limit (tree))
    return sb_fail_with_errno_for (error, SB_REASON ("disk-full"), ENOSPC,
                                   "Less than %d MB of the disk would be left. " PURGE_ADVICE,
                                   SB_DISK_RESERVE_MB);

  return sb_fail_with_errno_for (
      error, SB_REASON ("quota"), ENOSPC,
      "The files, with those kept for undo, would pass their quota of %" G_GUINT64_FORMAT
      " MB. " PURGE_ADVICE ", or raise the quota with: sunaba config set files.quota-mb MB",
      sb_quota_get_limit (tree) / SB_MIB);
}

gboolean
sb_quota_take (SbTree *tree, guint64 bytes, GError **error)
{
  if (!sb_quota_check (tree, bytes, error))
    return FALSE;

  tree->used_bytes += bytes;
  return TRUE;
}

gboolean
sb_quota_write (SbTree *tree, int fd, gint64 position, gconstpointer data, gsize length,
                GError **error)
{
  struct stat st;

  if (!sb_check_call (fstat (fd, &st), error))
    return FALSE;
  if (position < 0)
    position = st.st_size;
  if (!sb_quota_take (tree, MAX (position + (gint64) length - st.st_size, 0), error))
    return FALSE;

  for (gsize done = 0; done < length;)
    {
      gssize written =
          pwrite (fd, (const char *) data + done, length - done, position + (gint64) done);

      if (!sb_check_call (written, error))
        return FALSE;
      done += written;
    }

  return TRUE;
}
