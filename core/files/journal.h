/* SPDX-License-Identifier: MIT */

/* What each task changed outside /Temp, so that it can be undone.
 *
 * Each change is written down before it is made, with the state that it will leave. So after a
 * crash, a file in any other state is known to be someone else's work. If someone else changes a
 * path between two of a task's changes, the task gets a further entry for it.
 *
 * Nothing is written down in /Temp, or for a NULL @task_id. */

#pragma once

#include "files/state.h"

gboolean sb_journal_covers (SbTree *tree, const char *task_id, const char *path);

/* Call before what is at @place is removed, or is replaced by @source. @source is NULL for a
 * removal. A file that is there is kept under a second name. @place need not have a folder yet. */
gboolean sb_journal_replace (SbTree *tree, const char *task_id, const SbPlace *place,
                             const SbPlace *source, GError **error);

/* Call before @from is renamed to @to, and for each thing in it if it is a folder. Where no rename
 * reaches, @copy is what will be put at @to before @from is removed. */
gboolean sb_journal_move (SbTree *tree, const char *task_id, const SbPlace *from, const SbPlace *to,
                          const SbPlace *copy, GError **error);

/* Whether the task wrote the file at @path, rather than found it or moved it there. */
gboolean sb_journal_has_made (SbTree *tree, const char *task_id, const char *path,
                              gboolean *has_made, GError **error);

/* A change to an open file. */
typedef struct
{
  gint64 start; /* the bytes that are overwritten or cut off */
  gint64 end;
  gint64 size; /* afterwards */
  struct timespec modified;
} SbEdit;

/* Call before @fd, the file at @place, is changed. Only the bytes that it loses are kept. */
gboolean sb_journal_edit (SbTree *tree, const char *task_id, const SbPlace *place, int fd,
                          const SbEdit *edit, GError **error);

/* Call if an edit has left the file in another state than it was meant to. */
gboolean sb_journal_correct (SbTree *tree, const char *task_id, const char *path,
                             const struct stat *st, GError **error);

/* Closes the entries of a task that has ended. With @all_were_made, none of its moves and removals
 * has failed, which spares a look at the files that it only moved. */
gboolean sb_journal_close (SbTree *tree, const char *task_id, gboolean all_were_made,
                           GError **error);

/* Opens the tree at its first use, and closes the entries that a crash left open. */
gboolean sb_journal_open_tree (SbTree *tree, GError **error);
