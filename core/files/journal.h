/* SPDX-License-Identifier: MIT */

/* What each task changed outside /Temp, so that it can be undone.
 *
 * For each path, the journal has its state before the task first touched it,
 * the file itself if it was one, and its state after the task's last change.
 * The entry is written before the change is made. If someone else changes the
 * file between two of the task's changes, the task gets a second entry for it. */

#pragma once

#include "files/staging.h"

/* A state is one of these two, or a file's size and modification time. The
 * daemon sets that time to the nanosecond whenever it writes. */
#define SB_STATE_ABSENT ""
#define SB_STATE_FOLDER "folder"

char *sb_journal_describe (const struct stat *st);
char *sb_journal_read_state (SbTree *tree, const char *path);

/* Sets that time. The kernel's own clock ticks in milliseconds, and two writes could share a state.
 */
void sb_journal_stamp (int fd);

/* Each of these does nothing in /Temp, or when @task_id is NULL. */

typedef enum
{
  SB_CHANGE_NAME,    /* it is replaced, moved or removed, so a second name keeps it */
  SB_CHANGE_CONTENT, /* it is copied */
  SB_CHANGE_APPEND,  /* its length is all that needs keeping */
} SbChange;

/* Call before a change. */
gboolean sb_journal_keep (SbTree *tree, const char *task_id, const SbPlace *place, SbChange change,
                          GError **error);

/* The same for a path where nothing is, and whose folder need not exist. */
gboolean sb_journal_keep_absent (SbTree *tree, const char *task_id, const char *path,
                                 GError **error);

/* Notes that what is now at @to was at @from. */
void sb_journal_note_move (SbTree *tree, const char *task_id, const char *from, const char *to);

/* Call after it, also if it failed. */
void sb_journal_settle (SbTree *tree, const char *task_id, const char *path);

/* For a file that was open for writing while something else took its place. */
void sb_journal_settle_as_replaced (SbTree *tree, const char *task_id, const char *path);

/* Settles a task's open entries, or with NULL, all those that a crash cut off. */
void sb_journal_settle_all (SbTree *tree, const char *task_id);

/* A copy of the file at @place as it was in the state @before, when it has only grown since. */
SbStaged *sb_journal_copy_start (SbTree *tree, const SbPlace *place, const char *before,
                                 GError **error);

/* Frees @bytes by dropping files that were kept before @before_ms, oldest
 * first. If all of them would not be enough, drops none. */
void sb_journal_release (SbTree *tree, guint64 bytes, gint64 before_ms);

/* Drops the entries and files of tasks that have left the history. */
void sb_journal_prune (SbTree *tree);
