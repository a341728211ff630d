/* SPDX-License-Identifier: MIT */

/* What each watch has seen, and which of it is still due to the tool, in the plugin's database.
 * A watch is named by its schedule's id, and paths are within its folder. */

#pragma once

#include "base/sqlite-store.h"
#include "scheduler/folder.h"

typedef struct
{
  const char *path;
  SbFileState state; /* without changed_ns */

  /* Since when, in seconds, it has not been found in that state, or 0. It is given to no run then.
   */
  gint64 held;
} SbSeenFile;

typedef void (*SbSeenFunc) (const SbSeenFile *file, gpointer user_data);

/* Gives @func the files at or beneath @path. @store may be another thread's. */
gboolean sb_seen_foreach (SbStore *store, const char *watch, const char *path, SbSeenFunc func,
                          gpointer user_data, GError **error);

typedef enum
{
  SB_CHANGE_ARRIVED, /* new or changed, and still. It becomes due */
  SB_CHANGE_NOTED,   /* there, and no reason to fire */
  SB_CHANGE_HELD,
  SB_CHANGE_GONE,
} SbChangeKind;

typedef struct
{
  char *path;
  SbChangeKind kind;
  SbFileState state;
  char *author; /* the task that wrote a file that has arrived, or NULL */
} SbChange;

/* @chain has the ids of the watches whose runs led to a file that has arrived. */
gboolean sb_seen_record (const char *watch, const SbChange *change, const char *chain, gint64 now,
                         GError **error);

/* @place is the real folder of which the first look has been recorded, or NULL if that is to come.
 * @calm_ms is a time up to which every change has been recorded. */
void sb_seen_get_progress (const char *watch, char **place, gint64 *calm_ms);
gboolean sb_seen_set_progress (const char *watch, const char *place, gint64 calm_ms,
                               GError **error);

gint64 sb_seen_count_due (const char *watch);

/* Gives @func the files that are due and have the same chain as the first, oldest first, until it
 * returns FALSE. */
gboolean sb_seen_foreach_due (const char *watch,
                              gboolean (*func) (const char *path, const char *chain,
                                                gpointer user_data),
                              gpointer user_data, GError **error);

/* Records on the disk that @task has been given @paths, and that @chain leads to its writes. */
gboolean sb_seen_give (const char *watch, GPtrArray *paths, const char *task, const char *chain,
                       GError **error);

/* NULL for a task that no watch started. */
char *sb_seen_find_chain (const char *task);

/* Deletes a few of the files of watches that were removed. Returns whether there may be more. */
gboolean sb_seen_sweep (void);
