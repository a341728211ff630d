/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"

/* Makes a rehearsal's changes, all or none. Its steps go through the journal like a run's, and an
 * apply that fails, or that a crash cuts off, is taken back by that. These belong on the fiber. */

/* Fails if the rehearsal has been applied, wholly or in part. */
gboolean sb_apply_check_untried (SbTree *tree, const char *rehearsal_id, GError **error);

/* The same, and unless the rehearsal is there, and every path is as it found it. */
gboolean sb_apply_check (SbTree *tree, const char *rehearsal_id, GError **error);

/* Runs in the transaction that completes an apply. */
typedef gboolean (*SbCompleteFunc) (gpointer user_data, GError **error);

/* The changes become those of the task @task_id. */
gboolean sb_apply (SbTree *tree, const char *rehearsal_id, const char *task_id, SbReceipt *receipt,
                   SbCompleteFunc complete, gpointer user_data, GError **error);

/* Takes back each apply that was cut off. One whose drive is away is tried again at the next call.
 * This may be called outside the fiber, before there is other work. */
gboolean sb_apply_recover (SbTree *tree, GError **error);

/* Sets @task_id to the task that has applied the rehearsal, or to NULL. */
gboolean sb_apply_find (SbTree *tree, const char *rehearsal_id, char **task_id, GError **error);
