/* SPDX-License-Identifier: MIT */

/* Reads what the user gives to run. */

#pragma once

#include <glib.h>
#include <stdio.h>

/* Returns NULL, with errno set, on failure. */
GString *sb_read_up_to (FILE *file, gsize max_bytes);

/* Adds the text of the tool at @path to @params, as "content". */
gboolean sb_json_add_source (GString *params, const char *path, GError **error);
