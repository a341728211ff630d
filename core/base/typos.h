/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Whether someone who wrote @written most likely meant the identifier @known. */
gboolean sb_is_near_miss (const char *written, const char *known);

/* Returns: (nullable): the one of @known that is worth a "Did you mean". */
const char *sb_find_nearest (const char *written, const char *const *known);

/* " Did you mean NEAREST?", to follow a sentence, or "". */
char *sb_suggest (const char *written, const char *const *known);
