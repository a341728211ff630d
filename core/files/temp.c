/* SPDX-License-Identifier: MIT */

/* The status change time is what counts. A tool or an archive can set the
 * modification time, but that one moves with every write, rename and utimes(). */

#include "files/temp.h"

#include <fcntl.h>
#include <unistd.h>

static void
clean_entry (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const gint64 *cutoff_s = user_data;
  gboolean is_old = st->st_ctime < *cutoff_s;

  /* Moving a folder changes its time but not its files'. They arrived with it. */
  if (S_ISDIR (st->st_mode) && (is_old || st->st_ctime <= st->st_mtime))
    sb_folder_foreach (folder_fd, name, clean_entry, user_data);

  /* A folder that still holds something stays. */
  if (is_old)
    unlinkat (folder_fd, name, S_ISDIR (st->st_mode) ? AT_REMOVEDIR : 0);
}

void
sb_temp_clean (SbTree *tree, gint64 now_s)
{
  gint64 cutoff_s = now_s - G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND;

  sb_folder_foreach (tree->root_fd, &SB_TEMP[1], clean_entry, &cutoff_s);
  tree->counted_us = 0;
}
