/* SPDX-License-Identifier: MIT */

/* Which files hold a tool's secret.
 *
 * The file itself is not altered: its marks are in the database. A mark knows its file by
 * identity, which follows a rename by any program, and by path, which outlasts an editor that
 * saves a new file under the old name. Either is enough. */

#pragma once

#include "files/tree.h"

/* @path is NULL for a file that has no place yet. */
gboolean sb_marks_add (SbTree *tree, int fd, const char *path, const char *tool, GError **error);

/* Returns the tools whose secrets @fd, the file at @path, holds. @holder, which may be NULL, is a
 * tool that has been given its secrets, and is left out if they are the same ones. */
GStrv sb_marks_find (SbTree *tree, int fd, const char *path, const char *holder, GError **error);

/* Gives @copy_fd the marks of @fd, the file at @path. */
gboolean sb_marks_copy (SbTree *tree, int fd, const char *path, int copy_fd, GError **error);

/* Has the file at @place carry the marks at @path wherever it goes. */
gboolean sb_marks_pin (SbTree *tree, const SbPlace *place, const char *path, GError **error);

/* Call before what is at @place is removed, or is replaced by @source, which may be NULL. */
gboolean sb_marks_replace (SbTree *tree, const SbPlace *place, const SbPlace *source,
                           GError **error);

/* Other code has taken the name @tool, and has no right to the secrets that were written so far. */
gboolean sb_marks_disown (SbStore *store, const char *tool, GError **error);

/* Forgets the files that left the tree before @before_ms. */
gboolean sb_marks_prune (SbTree *tree, gint64 before_ms, GError **error);
