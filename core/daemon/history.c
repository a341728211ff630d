/* SPDX-License-Identifier: MIT */

#include "daemon/history.h"

#include "base/error.h"

#define SUMMARY                                                                                    \
  "seq, id, tool, version, caller, status, error_code, created_ms, ended_ms, new_sandbox, receipt"

static SbTask
read_task (SbQuery *query)
{
  gboolean has_output = sqlite3_column_count (query) > 11;

  return (SbTask){
    .id = sb_query_string (query, 1),
    .tool = sb_query_string (query, 2),
    .version = sqlite3_column_int64 (query, 3),
    .caller = sb_query_string (query, 4),
    .status = sb_query_string (query, 5),
    .error_code = sb_query_string (query, 6),
    .created_ms = sqlite3_column_int64 (query, 7),
    .ended_ms = sqlite3_column_int64 (query, 8),
    .new_sandbox = sb_query_string (query, 9),
    .receipt = sb_query_json (query, 10),
    .console = has_output ? sb_query_json (query, 11) : SB_JSON_NONE,
    .result = has_output ? sb_query_json (query, 12) : SB_JSON_NONE,
  };
}

/* The status is one that no update repeats: SQLite would skip a write that
 * changes nothing, and with it the sync. */
gboolean
sb_history_add (SbStore *store, const SbTask *task, GError **error)
{
  return sb_query_run (
      sb_store_query (store,
                      "INSERT INTO tasks (id, tool, version, caller, status, created_ms)"
                      " VALUES (?, ?, ?, ?, 'new', ?)",
                      "ssisi", task->id, task->tool, task->version, task->caller, task->created_ms),
      error);
}

static gboolean
update (SbStore *store, const SbTask *task, GError **error)
{
  return sb_query_run (
      sb_store_query (store,
                      "UPDATE tasks SET status = ?, error_code = ?, ended_ms = nullif (?, 0),"
                      " new_sandbox = ?, receipt = ?, console = ?, result = ? WHERE id = ?",
                      "ssisjjjs", task->status, task->error_code, task->ended_ms, task->new_sandbox,
                      task->receipt, task->console, task->result, task->id),
      error);
}

gboolean
sb_history_update (SbStore *store, const SbTask *task, gboolean durable, GError **error)
{
  if (!durable)
    return update (store, task, error);

  return sb_store_begin (store, error) && sb_store_end (store, update (store, task, error), error);
}

gboolean
sb_history_interrupt_unfinished (SbStore *store, GError **error)
{
  g_autoptr (GError) reason = g_error_new (
      SB_ERROR, SB_ERROR_INTERRUPTED,
      "The daemon ended before this run did. It was not run again, and may have done part of its work.");
  g_autoptr (GString) result = sb_task_error_result (reason);

  return sb_query_run (
      sb_store_query (store,
                      "UPDATE tasks SET status = 'interrupted', error_code = 'interrupted',"
                      " ended_ms = ?, result = ? WHERE ended_ms IS NULL",
                      "is", g_get_real_time () / 1000, result->str),
      error);
}

gboolean
sb_history_find (SbStore *store, const char *id, gboolean with_output, SbTaskFunc func,
                 gpointer user_data, GError **error)
{
  g_autoptr (SbQuery) query =
      sb_store_query (store,
                      with_output ? "SELECT " SUMMARY ", console, result FROM tasks WHERE id = ?"
                                  : "SELECT " SUMMARY " FROM tasks WHERE id = ?",
                      "s", id);
  g_autofree char *shown = NULL;
  GError *failure = NULL;

  if (sb_query_step (query, &failure))
    {
      SbTask task = read_task (query);

      func (&task, user_data);
      return TRUE;
    }

  shown = sb_excerpt (id);
  if (failure == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "There is no task \"%s\". list_tasks and \"sunaba history\" show the ids.",
                    shown);

  g_propagate_error (error, failure);
  return FALSE;
}

gboolean
sb_history_list (SbStore *store, const char *tool, gint64 *cursor, gint64 limit, SbTaskFunc func,
                 gpointer user_data, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      tool != NULL ? "SELECT " SUMMARY " FROM tasks WHERE seq <= ?1 AND tool = ?2 ORDER BY seq DESC"
                   : "SELECT " SUMMARY
                     " FROM tasks WHERE seq <= ?1 AND ?2 IS NULL ORDER BY seq DESC",
      "is", *cursor, tool);
  GError *failure = NULL;

  *cursor = 0;
  for (gint64 count = 0; *cursor == 0 && sb_query_step (query, &failure); count++)
    {
      SbTask task = read_task (query);

      if (count < limit)
        func (&task, user_data);
      else
        *cursor = sqlite3_column_int64 (query, 0);
    }

  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

/* The scan stops at the first task that is new enough. */
static gboolean
remove_older (SbStore *store, gint64 before_ms)
{
  sb_query_run (
      sb_store_query (store, "DELETE FROM approval_requests WHERE time_ms < ?", "i", before_ms),
      NULL);
  return sb_query_run (
             sb_store_query (
                 store,
                 "DELETE FROM tasks WHERE ended_ms < ?1 AND seq < ifnull ("
                 " (SELECT seq FROM tasks WHERE created_ms >= ?1 ORDER BY seq LIMIT 1), ?2)",
                 "ii", before_ms, G_MAXINT64),
             NULL) &&
         sb_store_count_changed (store) > 0;
}

static gboolean
remove_oldest (SbStore *store)
{
  return sb_query_run (
             sb_store_query (
                 store,
                 "DELETE FROM tasks WHERE seq = (SELECT seq FROM tasks WHERE ended_ms IS NOT NULL ORDER BY seq LIMIT 1)",
                 ""),
             NULL) &&
         sb_store_count_changed (store) > 0;
}

gboolean
sb_history_trim (SbStore *store, gint64 before_ms, gsize max_bytes)
{
  gboolean removed = remove_older (store, before_ms);

  while (sb_store_get_size (store) > (gint64) max_bytes && remove_oldest (store))
    removed = TRUE;

  return removed;
}
