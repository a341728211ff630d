/* SPDX-License-Identifier: MIT */

/* Paths as tools write them. */

#pragma once

#include <glib.h>

/* The one spelling of @path: absolute, with no ".", ".." or empty part. As at
 * a real root, ".." there stays there. Fails with SB_ERRNO. */
char *sb_path_normalize (const char *path, GError **error);

/* Whether @path is @folder or lies in it. Both are normalized. */
gboolean sb_path_is_within (const char *path, const char *folder);

/* 0 for the root, 1 for /Temp. */
guint sb_path_depth (const char *path);

char *sb_path_child (const char *folder, const char *name);

/* What @path, which is @from or lies in it, becomes when @from is renamed to @to. */
char *sb_path_move (const char *path, const char *from, const char *to);
