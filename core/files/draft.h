/* SPDX-License-Identifier: MIT */

/* A new folder outside the shares, which is filled in the staging folder and takes its place with
 * one rename. That is much quicker than a rename for each file. Errors are SB_ERRNO.
 *
 * A draft that does not hold exactly what it was told of is never put. Its files are staged files
 * like any others, and can still be put one by one. Paths are normalized, and lie in its own. */

#pragma once

#include "files/access.h"
#include "files/staging.h"

typedef struct SbDraft SbDraft;

SbDraft *sb_draft_new (SbAccess *access, const char *path);

/* Must be freed after its files, and before its access. */
void sb_draft_free (SbDraft *draft);

/* Each must come after its parent. */
void sb_draft_add_folder (SbDraft *draft, const char *path);

/* As sb_staged_new(), for a file that is meant for @path. */
SbStaged *sb_draft_stage (SbDraft *draft, const char *path, GError **error);

/* Borrows @file until the draft is put, or until another is added for the same path. */
void sb_draft_add_file (SbDraft *draft, const char *path, SbStaged *file);

/* Succeeds without doing anything if the draft cannot be put whole. The files must have their
 * marks. It belongs on the fiber. */
gboolean sb_draft_put (SbDraft *draft, GError **error);
gboolean sb_draft_is_put (const SbDraft *draft);
