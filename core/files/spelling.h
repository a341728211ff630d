/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* On a file system that ignores letter case, one file has many paths. The journal, and the rules
 * for names, need the one that is stored. Only listing its folder tells that, so what was listed is
 * remembered for a moment. */
typedef struct SbSpelling SbSpelling;

SbSpelling *sb_spelling_new (void);
void sb_spelling_free (SbSpelling *spelling);

/* Call as a task begins, and after a folder has moved. */
void sb_spelling_forget (SbSpelling *spelling);

/* Returns @path with the stored spelling of each name that exists. Its first @start bytes stand for
 * the folder @root_fd. Fails with SB_ERRNO for an alias, such as GIT~1. */
char *sb_spelling_correct (SbSpelling *spelling, int root_fd, const char *path, gsize start,
                           GError **error);

/* The same for any two texts that differ only in letter case. */
char *sb_fold_case (const char *text);
