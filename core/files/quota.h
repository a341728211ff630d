/* SPDX-License-Identifier: MIT */

/* How much the tree and the files kept for undo may hold. Every byte is
 * written by the daemon, so the count is made before the write. */

#pragma once

#include "files/tree.h"

/* The disk is left this much. */
#define SB_DISK_RESERVE_MB 512

/* Fails with ENOSPC at the quota, or when the disk is nearly full. */
gboolean sb_quota_take (SbTree *tree, guint64 bytes, GError **error);

/* Writes at @position, or with -1 at the end, and counts what the file grows by. Holes count
 * as written, so a sparse file cannot later be filled past the quota. */
gboolean sb_quota_write (SbTree *tree, int fd, gint64 position, gconstpointer data, gsize length,
                         GError **error);

/* unlinkat() and renameat(), which give back what a file took if that was its last name. */
int sb_quota_unlink (SbTree *tree, int folder_fd, const char *name, int flags);
int sb_quota_rename (SbTree *tree, int from_fd, const char *from, int to_fd, const char *to);

/* The same to @place. In a share, it never replaces what another program has put there since. */
gboolean sb_quota_rename_to (SbTree *tree, int from_fd, const char *from, const SbPlace *place,
                             GError **error);

/* Takes @fd. The last close frees a file's blocks, and for a large one that is left to a thread. */
void sb_close_unlinked (int fd);

void sb_quota_give_back (SbTree *tree, guint64 bytes);

/* For the fiber, before work that writes from outside it, where the tree is never walked. */
void sb_quota_refresh (SbTree *tree);

/* Walks the tree, which finds what other programs have added or removed. */
guint64 sb_quota_count (SbTree *tree);

guint64 sb_quota_get_disk_room (SbTree *tree);

/* Fails as sb_quota_take() would, but takes nothing. */
gboolean sb_quota_check (SbTree *tree, guint64 bytes, GError **error);

guint64 sb_quota_get_limit (SbTree *tree);
