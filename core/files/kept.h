/* SPDX-License-Identifier: MIT */

/* The folder kept/, which holds what the journal's entries need for undo. Its files go only with
 * their tasks or by the user's word, so that no tool can shorten another run's undo. */

#pragma once

#include "files/tree.h"

/* Drops the entries of tasks that have left the history, and every file that no entry owns. */
gboolean sb_kept_prune (SbTree *tree, GError **error);

/* Drops the files of the tasks that ended before @before_ms. Their entries stay, so that an undo
 * can name what it cannot put back. */
gboolean sb_kept_purge (SbTree *tree, gint64 before_ms, GError **error);

/* What dropping all would free. */
guint64 sb_kept_measure (SbTree *tree);

/* Counts the names that the file @st has in kept/. */
gboolean sb_kept_count_links (SbTree *tree, const struct stat *st, gint64 *count, GError **error);

/* Notes that the daemon has changed only the time of such a file, from @old to @st. */
gboolean sb_kept_note_time (SbTree *tree, const struct stat *old, const struct stat *st,
                            GError **error);
