/* SPDX-License-Identifier: MIT */

/* What each task changed outside /Temp, so that it can be undone.
 *
 * For each path, the journal has its state before the task first touched it,
 * the file itself if it was one, and its state after the task's last change.
 * The entry is written before the change is made. */

#pragma once

#include "files/tree.h"

/* A state is one of these two, or a file's size and modification time. The
 * daemon sets that time to the nanosecond whenever it writes. */
#define SB_STATE_ABSENT ""
#define SB_STATE_FOLDER "folder"

char *sb_journal_describe (const struct stat *st);
char *sb_journal_read_state (SbTree *tree, const char *path);

/* Each of these does nothing in /Temp, or when @task_id is NULL. */

/* Call before a change. A file that is about to be changed @in_place is copied;
 * one that is replaced, moved or removed only gets a second name. */
gboolean sb_journal_keep (SbTree *tree, const char *task_id, const SbPlace *place,
                          gboolean in_place, GError **error);

/* The same for a path where nothing is, and whose folder need not exist. */
gboolean sb_journal_keep_absent (SbTree *tree, const char *task_id, const char *path,
                                 GError **error);

/* Call after it, also if it failed. */
void sb_journal_settle (SbTree *tree, const char *task_id, const char *path);

/* For a file that was open for writing while something else took its place. */
void sb_journal_settle_as_replaced (SbTree *tree, const char *task_id, const char *path);

/* Settles the changes that a crash cut off. */
void sb_journal_recover (SbTree *tree);

/* Drops the kept file that is oldest, if it was kept before @before_ms. */
gboolean sb_journal_release_oldest (SbTree *tree, gint64 before_ms);

/* Drops the entries and files of tasks that have left the history. */
void sb_journal_prune (SbTree *tree);
