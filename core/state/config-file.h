/* SPDX-License-Identifier: MIT */

/* config.ini as text. */

#pragma once

#include <glib.h>

/* A missing file is an empty one. Fails for a line that cannot be read, and for a repeated key. */
GKeyFile *sb_config_file_read (const char *path, GError **error);
gboolean sb_config_file_write (const char *path, GKeyFile *file, GError **error);

/* "PATH, line N", for the key @name. */
char *sb_config_file_locate (const char *path, const char *name);
