/* SPDX-License-Identifier: MIT */

/* The glob that chooses a watch's files. It may be used on any thread. */

#pragma once

#include <glib.h>

typedef struct SbPattern SbPattern;

/* A NULL @glob matches every file. */
SbPattern *sb_pattern_new (const char *glob, GError **error);
void sb_pattern_free (SbPattern *pattern);

/* @path is in UTF-8, and within the watched folder: "/2030/a.pdf". */
gboolean sb_pattern_matches (const SbPattern *pattern, const char *path);

/* A path such as the pattern is likely to match, in the same form. */
const char *sb_pattern_get_example (const SbPattern *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPattern, sb_pattern_free)
