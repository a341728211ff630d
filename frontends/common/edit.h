/* SPDX-License-Identifier: MIT */

/* Sets one string in another program's configuration. A parser and a printer would lose its
 * comments, its layout and the spelling of its numbers, so the text is spliced. */

#pragma once

#include <glib.h>

/* @path names the tables, which are made if they are missing, and then the key. With a NULL
 * @value, fails if the key holds anything but []. Fails, with @text unchanged, if the edit is not
 * safe. */
typedef gboolean SbEditFunc (GString *text, const char *const *path, const char *value,
                             GError **error);

/* JSON, which may have comments and trailing commas. */
SbEditFunc sb_jsonc_set;
SbEditFunc sb_toml_set;

/* Returns JSON in which all has the same place as in @text: comments and trailing commas are
 * blanks. It is not checked. */
char *sb_jsonc_to_json (const char *text);

/* @value in quotes, as both formats read it. */
char *sb_edit_quote (const char *value);

/* Replaces @length bytes at @position, with line ends as the text has them. */
void sb_edit_splice (GString *text, gsize position, gsize length, const char *insertion);
