/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"

/* What an undo did, as open JSON arrays: of paths, and for skipped, of {path, reason}. */
typedef struct
{
  GString *restored;
  GString *removed;
  GString *skipped;
} SbUndoReport;

void sb_undo_report_skipped (SbUndoReport *report, const char *path, const char *reason);

/* Puts back the files that the task @task_id changed. That goes through @access, so that it can
 * be undone in turn. With a NULL @access, only tells what it would do. */
gboolean sb_undo (SbTree *tree, const char *task_id, SbAccess *access, SbUndoReport *report,
                  GError **error);
