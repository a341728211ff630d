/* SPDX-License-Identifier: MIT */

/* The names of entries. All are UTF-8. */

#pragma once

#include <glib.h>

/* Drops empty parts, "." and a final slash. Keeps ".." and a first slash. */
char *sb_name_tidy (const char *name);

/* Whether @name leads out of the folder that it is extracted to, here or on Windows. */
gboolean sb_name_escapes (const char *name);

/* Whether @name has control characters from U+0080 on, which is how Latin-1 and
 * EUC-JP read the bytes of another encoding. */
gboolean sb_name_is_garbled (const char *name);

/* A name for content that has none: "/Documents/a.csv.gz" gives "a.csv". */
char *sb_name_of_content (const char *archive_path);
