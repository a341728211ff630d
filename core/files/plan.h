/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"

/* What a rehearsal did, so that apply.h can do the same: its steps in order, and the state in which
 * it found each path that they touch. The files that it wrote are in rehearsed/TASK. */
typedef struct SbPlan SbPlan;

#define SB_PLAN_LIFE_MS (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)

/* The kinds of step, with the operand of each. */
#define SB_STEP_FOLDER "folder"
#define SB_STEP_FILE                                                                               \
  "file" /* its name in rehearsed/TASK, NUMBER.MODE. None if a later step removes it */
#define SB_STEP_MOVE "move" /* where to */
#define SB_STEP_UNLINK "unlink"
#define SB_STEP_RMDIR "rmdir"
#define SB_STEP_REMOVE_ALL "remove-all"

/* The state of a folder that is moved or removed, which must hold only the paths that are expected.
 */
#define SB_STATE_WHOLE_FOLDER "whole folder"

SbPlan *sb_plan_new (void);
void sb_plan_free (SbPlan *plan);

/* Returns the step's index. */
guint sb_plan_add (SbPlan *plan, const char *kind, const char *path, const char *operand);
void sb_plan_drop_operand (SbPlan *plan, guint index);

/* As sb_state_at(), and with the status change time, which no program can set. */
char *sb_plan_get_state (const SbPlace *place);

/* Takes @state. For one path the first counts. */
void sb_plan_expect (SbPlan *plan, SbTree *tree, const char *path, char *state);

gboolean sb_plan_store (SbPlan *plan, SbTree *tree, const char *task_id, GError **error);

/* Deletes the files and the steps of a rehearsal. */
gboolean sb_plan_drop (SbTree *tree, const char *task_id, GError **error);

/* The same for those that ended before @before_ms, which are then forgotten. */
gboolean sb_plans_prune (SbTree *tree, gint64 before_ms, GError **error);
