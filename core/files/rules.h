/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* What a tool may not make or change in a share, since another program would run it, outside any
 * sandbox. Errors are SB_ERRNO, and whatever is not in a share passes. */

/* Whether the drive of @share can hold @path, which is in it. */
gboolean sb_rules_check_portable (const SbShare *share, const char *path, GError **error);

/* Nothing hidden, nothing in a hidden folder, and no launcher. */
gboolean sb_rules_check_path (SbTree *tree, const char *path, GError **error);

/* The same, and what is there is no executable. */
gboolean sb_rules_check_place (SbTree *tree, const SbPlace *place, GError **error);

/* Where the file system marks every file as executable, the first bytes tell a program. */
#define SB_PROGRAM_MARK_BYTES 4
gboolean sb_rules_check_start (const SbShare *share, const char *bytes, gsize length,
                               GError **error);

/* For @source, which is to become a file of @share. */
gboolean sb_rules_check_source (const SbShare *share, const SbPlace *source, GError **error);
