/* SPDX-License-Identifier: MIT */

/* What a task did to files, or a rehearsal would do, as one list. */

#pragma once

#include "base/json.h"

typedef enum
{
  SB_CHANGE_MOVED,
  SB_CHANGE_RENAMED, /* moved within its folder */
  SB_CHANGE_WRITTEN, /* a receipt does not tell the next two apart */
  SB_CHANGE_MADE,
  SB_CHANGE_CHANGED, /* for a folder: moved, to where a receipt does not say */
  SB_CHANGE_REMOVED,
} SbChangeKind;

/* Paths are as tools see them. */
typedef struct
{
  SbChangeKind kind;
  gboolean is_folder;
  char *path;
  char *origin; /* what is moved or replaced, or NULL */
  char *own;    /* the name of a rehearsal's new content in its folder, or NULL */
} SbChange;

/* Return: an array of SbChange. @summary is a receipt's "rehearsal", or from tasks.changes. */
GArray *sb_changes_of_receipt (SbJson receipt);
GArray *sb_changes_of_rehearsal (SbJson summary);

/* How many entries the summary's list @key has lost at its end. With NULL, all its lists. */
guint sb_count_unlisted (SbJson summary, const char *key);

gboolean sb_is_temporary (const char *path);
