/* SPDX-License-Identifier: MIT */

/* Where in a watched folder something may have changed, as inotify and the table of mounts tell.
 * Paths are within that folder: "/2030/a.pdf", or "" for all of it. */

#pragma once

#include <glib.h>

typedef struct SbHints SbHints;

/* @func runs for each hint, and must not free any hints. */
SbHints *sb_hints_new (GHookFunc func, gpointer user_data);
void sb_hints_free (SbHints *hints);

void sb_hints_add (SbHints *hints, const char *path);

/* Whether there are any, or the kernel has some that are still to be read. */
gboolean sb_hints_are_pending (SbHints *hints);

/* The set of paths since the last call. It starts a round of listening. */
GHashTable *sb_hints_take (SbHints *hints);

/* The rest is for the thread that reads the folder. */

/* Listens to the folder @fd, which is at @path. Sets errno on failure. */
gboolean sb_hints_listen (SbHints *hints, int fd, const char *path);

/* Listens for the watched folder, which is at @real_path, to come, go or be replaced. */
gboolean sb_hints_listen_above (SbHints *hints, const char *real_path);

/* Stops listening at and beneath @path, but for where this round has listened. */
void sb_hints_sweep (SbHints *hints, const char *path);
