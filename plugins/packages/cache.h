/* SPDX-License-Identifier: MIT */

#pragma once

#include <gio/gio.h>

#include "base/json.h"

/* The plugin's folder. Each file is named by its kind and a digest of what it is for, and is
 * dropped when it has been the longest unused, unless an installed tool needs it. */

/* Each returns a path. */
char *sb_cache_find_tarball (const char *integrity);
char *sb_cache_find_image (SbJson lock);
char *sb_cache_find_lock (const char *key);

/* Where an image is written, before it is renamed. */
char *sb_cache_find_draft (void);

/* Opens a file for reading, and marks it as used. Returns -1 if it is not there. */
int sb_cache_open (const char *path);

/* Marks them as used too. */
gboolean sb_cache_has_tarballs (SbJson lock);

gboolean sb_cache_write (const char *path, gint64 position, gconstpointer data, gsize length,
                         GError **error);

/* Gives the draft its name, once it is on the disk. It blocks, and so belongs on a thread. */
gboolean sb_cache_keep_draft (const char *draft, const char *path, GError **error);

/* Brings the rest within packages.cache-mb. @locks are those of the installed tools. */
void sb_cache_trim (SbJson locks);
