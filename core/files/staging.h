/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* A file that is made out of sight, and then takes its place whole. Errors are SB_ERRNO.
 *
 * It starts in the staging folder. One that is bound for a share first lands there: it is copied
 * beside its place, under a hidden name. So it is on the right file system, and has the group, ACL
 * and label that any new file in that folder gets. */
typedef struct
{
  SbTree *tree;
  char *name;           /* NULL once it has its place */
  int fd;               /* or -1, for a link or once it has been closed */
  int landed_fd;        /* the folder that it has landed in, or -1 */
  mode_t mode;          /* the most that it gets as a new file in a share, before the umask */
  gboolean is_finished; /* its attributes are to stay as they are */
} SbStaged;

#define SB_NEW_FILE_MODE 0666

SbStaged *sb_staged_new (SbTree *tree, GError **error);

/* With @fd's content, up to the size in @st, and the mode and times in @st. Counts towards the
 * quota. */
SbStaged *sb_staged_new_copy (SbTree *tree, int fd, const struct stat *st, GError **error);

/* A finished copy of @source, a file or a symbolic link, with its times and its marks. If @target
 * is in a share it lands there, with @attributes, or if that is NULL, with @mode. @target may be
 * NULL. */
SbStaged *sb_staged_new_for (SbTree *tree, const SbPlace *source, const SbPlace *target,
                             const char *attributes, mode_t mode, GError **error);

/* Another name for a file that exists. */
SbStaged *sb_staged_new_link (SbTree *tree, int folder_fd, const char *name, GError **error);

/* A new descriptor for it, or -1. */
int sb_staged_open (SbStaged *staged, int flags, GError **error);

/* Where it is now. @place borrows from it, and has no path. */
gboolean sb_staged_locate (SbStaged *staged, SbPlace *place, GError **error);

/* Readies it for @place, with the attributes of the file that it replaces. If it has to land, its
 * descriptor is afterwards that of the copy. */
gboolean sb_staged_finish (SbStaged *staged, const SbPlace *place, GError **error);

/* Replaces what is there, in one step. */
gboolean sb_staged_put (SbStaged *staged, int folder_fd, const char *name, GError **error);

/* The same, but in a share only if @place is still as it was found. */
gboolean sb_staged_put_at (SbStaged *staged, const SbPlace *place, GError **error);

/* Removes the file, unless it has been put. */
void sb_staged_free (SbStaged *staged);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbStaged, sb_staged_free)
