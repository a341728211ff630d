/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/staging.h"

/* Where an access's changes go: to the files themselves (direct.h), or to an overlay that only a
 * rehearsal sees (overlay.h). The access has checked each change, so that both sides refuse the
 * same ones. Errors are SB_ERRNO. */
typedef struct SbSide SbSide;

/* A file or folder that is moved or removed. A list of them has each folder before its content. */
typedef struct
{
  char *path;
  struct stat st;
} SbItem;

/* A file that takes its place. Borrows both. */
typedef struct
{
  const SbPlace *place;
  SbStaged *file;
} SbPut;

typedef struct
{
  /* As sb_tree_find() and sb_tree_list(). */
  SbPlace *(*find) (SbSide *side, const char *path, SbIntent intent, GError **error);
  gboolean (*list) (SbSide *side, const SbPlace *place, SbEntryFunc func, gpointer user_data,
                    GError **error);

  gboolean (*make_folder) (SbSide *side, const SbPlace *place, GError **error);
  gboolean (*put) (SbSide *side, const SbPut *puts, guint n_puts, GError **error);

  /* @items starts with @place or @from. */
  gboolean (*remove) (SbSide *side, const SbPlace *place, const GArray *items, GError **error);
  gboolean (*move) (SbSide *side, const SbPlace *from, const SbPlace *to, const GArray *items,
                    GError **error);
} SbSideOps;

struct SbSide
{
  const SbSideOps *ops;
  SbTree *tree;
  const char *task_id; /* for the journal, or NULL */
};
