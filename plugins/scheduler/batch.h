/* SPDX-License-Identifier: MIT */

/* The files that one run of a watch gets. They stay due until its main() is called, so a run that
 * cannot start loses none. */

#pragma once

#include "scheduler/schedule.h"

/* How many files a tool with @input_schema takes at once. */
guint sb_batch_get_limit (SbJson input_schema);

/* Takes the files that are next, which may be none. */
SbBatch *sb_batch_new (const SbSchedule *schedule, guint limit, GError **error);
void sb_batch_free (SbBatch *batch);

/* One made-up file, to check a tool's inputSchema with. */
SbBatch *sb_batch_new_example (const SbSchedule *schedule);

gboolean sb_batch_is_empty (const SbBatch *batch);

/* Leaves the later half for another batch. Returns FALSE if it has only one file. */
gboolean sb_batch_halve (SbBatch *batch);

/* @arguments, which may be absent, with "files". */
char *sb_batch_add_to (const SbBatch *batch, SbJson arguments);

/* Records on the disk that the files are no longer due. */
gboolean sb_batch_give (const SbBatch *batch, const char *task_id, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbBatch, sb_batch_free)
