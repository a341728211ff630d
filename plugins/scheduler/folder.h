/* SPDX-License-Identifier: MIT */

/* Reads a watched folder, without following a link. It blocks, and so belongs on a thread. Paths
 * are within the folder: "/2030/a.pdf", or "" for all of it. */

#pragma once

#include <gio/gio.h>

#include "scheduler/hints.h"
#include "scheduler/pattern.h"

/* A file as it was found. */
typedef struct
{
  gint64 size;
  gint64 modified_ns;
  gint64 changed_ns;
  gint64 born_ns; /* 0 if the file system does not say */

  /* Stands for the watched folder itself and the file's drive. It is another once the folder has
   * been replaced or the drive unplugged, which is how a file that is out of reach is told from
   * one that was removed. */
  gint64 ground;
} SbFileState;

typedef struct
{
  const char *name; /* the path that tools know it by */
  const SbPattern *pattern;
  SbHints *hints; /* listens to each folder that is read */
  GCancellable *cancellable;

  int hints_errno;  /* why it could not listen somewhere, or 0 */
  guint n_misnamed; /* files and folders that no tool could name */

  /* Private. */
  int fd;
  gint64 identity;
  GHashTable *grounds;
  GHashTable *downloads;
} SbFolder;

/* Takes a @folder whose first members are set. Fails with SB_ERRNO. */
gboolean sb_folder_open (SbFolder *folder, const char *root, const char *relative, GError **error);
void sb_folder_close (SbFolder *folder);

/* The files at or beneath @path that could fire the watch, as a table of paths and SbFileState. */
GHashTable *sb_folder_read (SbFolder *folder, const char *path);

/* The ground that a file at @path would have, or 0 if its folder cannot be read. */
gint64 sb_folder_get_ground (SbFolder *folder, const char *path);
