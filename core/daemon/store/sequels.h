/* SPDX-License-Identifier: MIT */

/* What became of a task: the apply of a rehearsal, and the undos that follow one another. */

#pragma once

#include "daemon/store/history.h"

/* Notes that the task @id has applied the task @acted_on, or undone some of it. */
void sb_sequels_note (SbStore *store, const char *id, const char *acted_on);

/* Adds those of these that hold for @task to an open object:
 *
 *   appliedBy, appliedAt   for a rehearsal. The next two lines then tell of that apply
 *   undoneBy, undoneAt     while it is undone. To redo it, undo that task
 *   redoneBy, redoneAt     after that. To undo it again, undo that task
 *   original, isRedo       for an undo: the task that its chain of undos began with
 *   hadNoEffect            for an undo that could put nothing back */
gboolean sb_sequels_write (SbStore *store, SbHistory *history, const SbTask *task, GString *out,
                           GError **error);
