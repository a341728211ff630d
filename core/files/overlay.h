/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/plan.h"
#include "files/side.h"

/* The side that a rehearsal's changes go to. It is a sparse tree of nodes over the real one: a path
 * without a node is looked up beneath the nearest node above it. Nothing is copied until it is
 * written. */

typedef enum
{
  SB_NODE_REAL, /* a real file or folder, which may have been moved here */
  SB_NODE_FILE, /* these two are the rehearsal's own, in its folder */
  SB_NODE_FOLDER,
  SB_NODE_GONE,
} SbNodeKind;

typedef struct
{
  char *name;
  SbNodeKind kind;
  char *origin; /* the real path of what it is, or of the file that it has replaced */
  char *own;    /* its name in the rehearsal's folder */
  guint step;   /* of the plan, that makes an own file */
  gboolean is_moved_folder;

  /* By name, and by folded name. NULL while there are none. */
  GHashTable *children;
  GHashTable *folded;
} SbNode;

typedef struct
{
  SbSide side;
  char *task_id;
  int folder_fd; /* -1 until the first change */
  guint n_own;
  SbNode *root;
  GHashTable *removed; /* the real paths of what has gone → whether it is a folder */
  SbPlan *plan;
} SbOverlay;

SbOverlay *sb_overlay_new (SbTree *tree, const char *task_id);

/* Leaves its folder to plan.h. */
void sb_overlay_free (SbOverlay *overlay);
