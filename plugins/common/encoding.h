/* SPDX-License-Identifier: MIT */

/* From a text file's bytes to UTF-8. */

#pragma once

#include <glib.h>

/* Whether it can be read with no encoding given. */
gboolean sb_is_utf8_text (GBytes *bytes);

/* A BOM wins over @encoding, and NULL stands for UTF-8. @path is for messages. */
char *sb_decode_text (GBytes *bytes, const char *path, const char *encoding, GError **error);
