/* SPDX-License-Identifier: MIT */

/* Tasks in the database. */

#pragma once

#include "daemon/store/store.h"
#include "daemon/store/task.h"

typedef struct SbHistory SbHistory;

/* What is unfinished in @store was cut off by a crash, and becomes interrupted. */
SbHistory *sb_history_new (SbStore *store, GError **error);
void sb_history_free (SbHistory *history);

gboolean sb_history_add (SbHistory *history, const SbTask *task, GError **error);

/* For a task that is under way. Returns only once it is on the disk. */
gboolean sb_history_update (SbHistory *history, const SbTask *task, GError **error);

/* Stores a task's outcome; with @durable, on the disk. If the database cannot take it, as on a
 * full disk, it is served from memory until it can. */
void sb_history_end (SbHistory *history, const SbTask *task, gboolean durable);

/* Whether an outcome is only in memory. */
gboolean sb_history_is_behind (SbHistory *history);

/* @task is valid until the function returns. */
typedef void (*SbTaskFunc) (const SbTask *task, gpointer user_data);

/* Fails with SB_ERROR_NOT_FOUND. Without @with_output, console, result and input are absent. */
gboolean sb_history_find (SbHistory *history, const char *id, gboolean with_output, SbTaskFunc func,
                          gpointer user_data, GError **error);

/* The same without the output, for use inside another's @func. An unknown @id gives nothing. */
gboolean sb_history_peek (SbHistory *history, const char *id, SbTaskFunc func, gpointer user_data,
                          GError **error);

SbFindTaskFunc sb_history_get_facts;

/* @func runs each time that the outcomes have grown by @bytes. */
void sb_history_watch_growth (SbHistory *history, gsize bytes, GHookFunc func, gpointer user_data);

/* Gives up to @limit tasks, newest first: those of @tool, or with NULL all that no tool has called.
 * @cursor starts as G_MAXINT64, and comes back as 0 after the last page. */
gboolean sb_history_list (SbHistory *history, const char *tool, gint64 *cursor, gint64 limit,
                          SbTaskFunc func, gpointer user_data, GError **error);

/* Gives the first @limit tasks beneath the task @id, each after its caller. */
gboolean sb_history_list_calls (SbHistory *history, const char *id, gint64 limit, SbTaskFunc func,
                                gpointer user_data, GError **error);

/* Removes the tasks that ended before @before_ms. Then, until the database is within @max_bytes,
 * drops the large inputs and outputs, and after them the tasks that have nothing to undo, oldest
 * first. Sets @has_shrunk if anything went. */
gboolean sb_history_trim (SbHistory *history, gint64 before_ms, gsize max_bytes,
                          gboolean *has_shrunk, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbHistory, sb_history_free)
