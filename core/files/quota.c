/* SPDX-License-Identifier: MIT */

#include "files/quota.h"

#include <errno.h>
#include <sys/statvfs.h>

#include "base/bounds.h"
#include "base/error.h"
#include "files/journal.h"

/* Between counts, only growth is added up. The user's own changes show at the next. */
#define RECOUNT_US G_TIME_SPAN_MINUTE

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

static gboolean
check_room (SbTree *tree, guint64 bytes, GError **error)
{
  guint quota_mb = sb_config_get_uint (tree->config, "files.quota-mb");

  if (tree->used_bytes + bytes > quota_mb * SB_MIB)
    return sb_fail_with_errno (
        error, ENOSPC,
        "The files, with those kept for undo, would pass their quota of %u MB. The user can "
        "raise it with: sunaba config set files.quota-mb MB",
        quota_mb);
  if (bytes > sb_quota_get_disk_room (tree))
    return sb_fail_with_errno (error, ENOSPC, "Less than %d MB of the disk would be left.",
                               SB_DISK_RESERVE_MB);

  return TRUE;
}

gboolean
sb_quota_take (SbTree *tree, guint64 bytes, GError **error)
{
  if (bytes == 0)
    return TRUE;

  if (tree->counted_us == 0 || g_get_monotonic_time () - tree->counted_us > RECOUNT_US ||
      !check_room (tree, bytes, NULL))
    sb_quota_count (tree);

  while (!check_room (tree, bytes, NULL) &&
         sb_journal_release_oldest (tree, g_get_real_time () / 1000 - G_TIME_SPAN_DAY / 1000))
    ;

  if (!check_room (tree, bytes, error))
    return FALSE;

  tree->used_bytes += bytes;
  return TRUE;
}
