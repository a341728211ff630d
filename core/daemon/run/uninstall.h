/* SPDX-License-Identifier: MIT */

/* Uninstalling a tool, in a way that can be undone.
 *
 * Nothing is deleted. The tool's versions, settings, secrets, state and approvals are given
 * another name, its shelf, which no tool can have. The services put aside what they have for it
 * under the same name. A shelf lasts as long as a task that can bring it back. */

#pragma once

#include "daemon/loader/broadcast.h"
#include "daemon/run/run.h"
#include "files/undo.h"

/* These two call @func once the services have heard, unless they fail. */

/* @version is the current one. */
gboolean sb_uninstall (SbRunner *runner, const char *name, gint64 version, const char *task_id,
                       SbBroadcastFunc func, gpointer user_data, GError **error);

/* Takes back what the task @task_id did to a tool, if anything, as the task @undo_id. With a NULL
 * @undo_id, only tells what it would do. The report has the tool's name in place of a path. */
gboolean sb_uninstall_undo (SbRunner *runner, const char *task_id, const char *undo_id,
                            SbUndoReport *report, SbBroadcastFunc func, gpointer user_data,
                            GError **error);

/* Adds {name, taskId, removedAt, isReplaced} to the open array @out for each tool that is on a
 * shelf, newest first. */
gboolean sb_uninstall_write_kept (SbStore *store, GString *out, GError **error);

/* Takes back the approvals of the tool that the task @task_id uninstalled, if any. */
gboolean sb_uninstall_revoke (SbRunner *runner, const char *task_id, GError **error);

/* Deletes the shelves, of @name unless that is NULL, whose tasks all ended by @before_ms or have
 * left the history. Adds their tools' names to the open array @names, which may be NULL. */
gboolean sb_uninstall_purge (SbRunner *runner, const char *name, gint64 before_ms, GString *names,
                             GError **error);
