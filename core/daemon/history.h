/* SPDX-License-Identifier: MIT */

/* Tasks in the database. */

#pragma once

#include "daemon/store.h"
#include "daemon/task.h"

gboolean sb_history_add (SbStore *store, const SbTask *task, GError **error);

/* With @durable, returns only once the task is on the disk. */
gboolean sb_history_update (SbStore *store, const SbTask *task, gboolean durable, GError **error);

/* For start-up: what is unfinished then was cut off by a crash. */
gboolean sb_history_interrupt_unfinished (SbStore *store, GError **error);

/* @task is valid until the function returns. */
typedef void (*SbTaskFunc) (const SbTask *task, gpointer user_data);

/* Fails with SB_ERROR_NOT_FOUND. Without @with_output, console and result are absent. */
gboolean sb_history_find (SbStore *store, const char *id, gboolean with_output, SbTaskFunc func,
                          gpointer user_data, GError **error);

/* Gives up to @limit tasks, newest first, of @tool unless that is NULL. @cursor
 * starts as G_MAXINT64, and comes back as 0 after the last page. */
gboolean sb_history_list (SbStore *store, const char *tool, gint64 *cursor, gint64 limit,
                          SbTaskFunc func, gpointer user_data, GError **error);

/* Removes the tasks that ended before @before_ms, and then the oldest ones
 * until the database is within @max_bytes. Returns whether it removed any. */
gboolean sb_history_trim (SbStore *store, gint64 before_ms, gsize max_bytes);
