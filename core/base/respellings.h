/* SPDX-License-Identifier: MIT */

/* The forms in which a secret turns up without anyone's meaning to hide it. */

#pragma once

#include <glib.h>

/* A shorter text is found in too much else. */
#define SB_MIN_SECRET_CHARS 6

/* Returns: (transfer full) (element-type utf8): @text itself, and as it is in JSON, in a URL, in
 * markup and in base64. Some may be the same. */
GPtrArray *sb_list_respellings (const char *text);
