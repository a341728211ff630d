/* SPDX-License-Identifier: MIT */

/* Files and folders that take their places together, or not at all. Errors are SB_ERRNO.
 *
 * Whatever could keep one from its place is checked as it is added. */

#pragma once

#include "files/access.h"
#include "files/staging.h"

typedef struct SbBatch SbBatch;

/* Must be freed before @access. */
SbBatch *sb_batch_new (SbAccess *access);

void sb_batch_free (SbBatch *batch);

/* Paths are normalized. Missing folders above them are added too. */
gboolean sb_batch_add_folder (SbBatch *batch, const char *path, GError **error);
gboolean sb_batch_check_file (SbBatch *batch, const char *path, GError **error);

/* As sb_staged_new(), for a file that will be added at @path. It must not outlive @batch. */
SbStaged *sb_batch_stage (SbBatch *batch, const char *path, GError **error);

/* Takes @file, which replaces an earlier one of the same path. */
gboolean sb_batch_add_file (SbBatch *batch, const char *path, SbStaged *file, GError **error);

/* Only this needs the fiber. */
gboolean sb_batch_commit (SbBatch *batch, GError **error);

/* Adds the files' paths to an open array. */
void sb_batch_write_paths (SbBatch *batch, GString *out);
