/* SPDX-License-Identifier: MIT */

#include "files/quota.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/error.h"

/* Between counts, only growth is added up. The user's own changes show at the next. */
#define RECOUNT_US G_TIME_SPAN_MINUTE

#define PURGE_ADVICE "The user can free what is kept for undo with: sunaba files purge"

static void
add_entry (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  guint64 *total = user_data;

  /* A file that was moved is also a kept one, under a second name. */
  if (S_ISREG (st->st_mode))
    *total += st->st_size / MAX (st->st_nlink, 1);
  else if (S_ISDIR (st->st_mode) && !g_str_equal (name, ".sunaba"))
    sb_folder_foreach (folder_fd, name, add_entry, total);
}

guint64
sb_quota_count (SbTree *tree)
{
  tree->used_bytes = 0;
  sb_folder_foreach (tree->root_fd, ".", add_entry, &tree->used_bytes);
  sb_folder_foreach (tree->kept_fd, ".", add_entry, &tree->used_bytes);
  sb_folder_foreach (tree->staging_fd, ".", add_entry, &tree->used_bytes);
  tree->counted_us = g_get_monotonic_time ();
  tree->has_shrunk = FALSE;
  return tree->used_bytes;
}

guint64
sb_quota_get_disk_room (SbTree *tree)
{
  struct statvfs disk;
  guint64 free_bytes =
      fstatvfs (tree->root_fd, &disk) == 0 ? (guint64) disk.f_bavail * disk.f_frsize : 0;

  return free_bytes - MIN (free_bytes, SB_DISK_RESERVE_MB * SB_MIB);
}

static guint64
get_quota (SbTree *tree)
{
  return sb_config_get_uint (tree->config, "files.quota-mb") * SB_MIB;
}

static gboolean
has_room (SbTree *tree, guint64 bytes)
{
  return tree->used_bytes + bytes <= get_quota (tree) && bytes <= sb_quota_get_disk_room (tree);
}

static gboolean
is_count_stale (SbTree *tree, gboolean would_refuse)
{
  gint64 age_us = g_get_monotonic_time () - tree->counted_us;

  return tree->counted_us == 0 || age_us > RECOUNT_US ||
         (would_refuse && (tree->has_shrunk || age_us > G_TIME_SPAN_SECOND));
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

  if (tree->used_bytes + bytes <= get_quota (tree))
    return sb_fail_with_errno (error, ENOSPC,
                               "Less than %d MB of the disk would be left. " PURGE_ADVICE,
                               SB_DISK_RESERVE_MB);

  return sb_fail_with_errno (
      error, ENOSPC,
      "The files, with those kept for undo, would pass their quota of %" G_GUINT64_FORMAT
      " MB. " PURGE_ADVICE ", or raise the quota with: sunaba config set files.quota-mb MB",
      get_quota (tree) / SB_MIB);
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
