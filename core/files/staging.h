/* SPDX-License-Identifier: MIT */

/* A file that is made out of sight, and then takes its place whole. */

#pragma once

#include "files/tree.h"

typedef struct
{
  SbTree *tree;
  char *name; /* NULL once it has its place */
  int fd;     /* or -1, for a link or once it has been closed */
} SbStaged;

SbStaged *sb_staged_new (SbTree *tree, GError **error);

/* With @fd's content, up to the size in @st, and the mode and times in @st. Counts towards the
 * quota. */
SbStaged *sb_staged_new_copy (SbTree *tree, int fd, const struct stat *st, GError **error);

/* Another name for a file that exists. */
SbStaged *sb_staged_new_link (SbTree *tree, int folder_fd, const char *name, GError **error);

/* A new descriptor for it, or -1. */
int sb_staged_open (SbStaged *staged, int flags, GError **error);

/* Replaces what is there, in one step. */
gboolean sb_staged_put (SbStaged *staged, int folder_fd, const char *name, GError **error);

/* The same, with the mode of the file that it replaces. */
gboolean sb_staged_replace (SbStaged *staged, const SbPlace *place, GError **error);

/* Removes the file, unless it has been put. */
void sb_staged_free (SbStaged *staged);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbStaged, sb_staged_free)
