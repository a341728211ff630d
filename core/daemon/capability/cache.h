/* SPDX-License-Identifier: MIT */

/* A plugin's disposable folder of files, which the daemon never reads. It may hold
 * what any of the user's files held, so only a run that may read them all gets it. */

#pragma once

#include <glib.h>

#define SB_CACHE_MB 2048

/* Returns its path, or NULL if it cannot be made. */
char *sb_cache_make (const char *plugin_id);

/* Empties it, and returns FALSE, if it is over its size or has a folder in it. */
gboolean sb_cache_check (const char *folder);

/* Those of all plugins. */
void sb_caches_clear (void);
