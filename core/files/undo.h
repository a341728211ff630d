/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/tree.h"

/* Puts back what the task @task_id changed, and journals that under @undo_id,
 * so that it can be undone in turn. With a NULL @undo_id, only tells what it
 * would do. Adds restored, removed and skipped to the open object @out. */
gboolean sb_undo (SbTree *tree, const char *task_id, const char *undo_id, GString *out,
                  GError **error);
