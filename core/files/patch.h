/* SPDX-License-Identifier: MIT */

/* What a task overwrote or cut off in a file that it changed in place.
 *
 * A patch is a file in kept/ that holds the earlier blocks, in the order in which they were first
 * touched. The database has where each belongs. */

#pragma once

#include "files/tree.h"

typedef struct
{
  gint64 start; /* in the user's file */
  gint64 length;
  gint64 position; /* in the patch */
} SbBlock;

/* Copies the blocks of @fd from @start to @end that the patch @name lacks. The file had
 * @original_size bytes before the task, and what lies past that needs no keeping. */
gboolean sb_patch_add (SbTree *tree, const char *name, int fd, gint64 original_size, gint64 start,
                       gint64 end, GError **error);

/* Returns: its SbBlocks, in the file's order. A NULL @name has none. */
GArray *sb_patch_list (SbTree *tree, const char *name, GError **error);

/* Whether the file at @place has the patch's bytes already. */
gboolean sb_patch_matches (SbTree *tree, const char *name, const SbPlace *place);
