/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"

/* What an undo did, as open JSON arrays: of paths, and for skipped, of {path, code, reason}. */
typedef struct
{
  GString *restored;
  GString *removed;
  GString *skipped;
} SbUndoReport;

/* Why a path is left alone. The code is an error's, such as "EDQUOT", or one of: changed,
 * changed_meanwhile, changed_in_folder, interrupted, not_kept, in_use, cannot_go_back,
 * set_aside, name_taken. */
typedef struct
{
  const char *code;
  const char *text;
} SbSkip;

#define SB_SKIP(code, text) ((SbSkip){ (code), (text) })
#define SB_SKIP_CHANGED SB_SKIP ("changed", "It has changed since.")

void sb_undo_report_skipped (SbUndoReport *report, const char *path, SbSkip reason);

/* Puts back the files that the task @task_id changed. That goes through @access, so that it can
 * be undone in turn. With a NULL @access, only tells what it would do. */
gboolean sb_undo (SbTree *tree, const char *task_id, SbAccess *access, SbUndoReport *report,
                  GError **error);
