/* SPDX-License-Identifier: MIT */

#include "daemon/store/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error-result.h"
#include "base/reason.h"

#define SUMMARY                                                                                    \
  "seq, id, tool, version, caller, status, error_code, created_ms, ended_ms, new_sandbox, receipt"

#define RETRY_S 1
#define ROW_BYTES 512

/* Of the results that wait for the database. */
#define MAX_WAITING_BYTES (256 * SB_MIB)

struct SbHistory
{
  SbStore *store;
  GHashTable *waiting; /* id → Waiting */
  gsize waiting_bytes;
  guint retry_timer;

  gsize growth, growth_step;
  GHookFunc on_grown;
  gpointer user_data;
};

/* An outcome that the database has not taken yet. */
typedef struct
{
  SbTask task;
  GStringChunk *texts; /* all that the task points to */
} Waiting;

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
    .report = has_output ? sb_query_json (query, 13) : SB_JSON_NONE,
    .input = has_output ? sb_query_json (query, 14) : SB_JSON_NONE,
  };
}

static void
give_row (SbHistory *history, SbQuery *query, gboolean with_output, SbTaskFunc func,
          gpointer user_data)
{
  SbTask task = read_task (query);
  const Waiting *waiting = g_hash_table_lookup (history->waiting, task.id);

  if (waiting != NULL)
    task = waiting->task;
  if (!with_output)
    task.console = task.result = task.report = task.input = SB_JSON_NONE;

  /* See sb_history_add(). */
  if (g_str_equal (task.status, "new"))
    task.status = "running";
  func (&task, user_data);
}

/* The status is one that no update repeats: SQLite would skip a write that
 * changes nothing, and with it the sync. */
gboolean
sb_history_add (SbHistory *history, const SbTask *task, GError **error)
{
  return sb_query_run (
      sb_store_query (history->store,
                      "INSERT INTO tasks (id, tool, version, caller, status, created_ms, receipt)"
                      " VALUES (?, ?, ?, ?, 'new', ?, ?)",
                      "ssisij", task->id, task->tool, task->version, task->caller, task->created_ms,
                      task->receipt),
      error);
}

static gboolean
update (SbStore *store, const SbTask *task, gboolean durable, GError **error)
{
  SbQuery *query = sb_store_query (
      store,
      "UPDATE tasks SET status = ?, error_code = ?, ended_ms = nullif (?, 0),"
      " new_sandbox = ?, receipt = ?, console = ?, result = ?, report = ?, input = ?"
      " WHERE id = ?",
      "ssisjjjjjs", task->status, task->error_code, task->ended_ms, task->new_sandbox,
      task->receipt, task->console, task->result, task->report, task->input, task->id);

  return durable ? sb_store_commit (store, query, error) : sb_query_run (query, error);
}

gboolean
sb_history_update (SbHistory *history, const SbTask *task, GError **error)
{
  return update (history->store, task, TRUE, error);
}

/* Stands for a result that is gone. */
static GString *
describe_loss (const char *cause)
{
  g_autoptr (GError) loss = g_error_new (
      SB_ERROR, SB_ERROR_NOT_FOUND,
      "The task has ended, but its result and console were not kept: %s. Its status is in "
      "list_tasks and \"sunaba history\", and it can still be undone.",
      cause);

  return sb_error_to_result (loss);
}

static const char *
keep_text (Waiting *waiting, const char *text)
{
  return text != NULL ? g_string_chunk_insert (waiting->texts, text) : NULL;
}

static SbJson
keep_json (Waiting *waiting, SbJson json)
{
  return json.text != NULL ? sb_json_view (g_string_chunk_insert_len (waiting->texts, json.text,
                                                                      (gssize) json.length),
                                           json.length)
                           : json;
}

static void
drop_output (Waiting *waiting)
{
  g_autoptr (GString) loss = describe_loss ("the database could not be written");

  waiting->task.console = waiting->task.report = waiting->task.input = SB_JSON_NONE;
  waiting->task.result = keep_json (waiting, sb_json_of_string (loss));
}

static void
waiting_free (gpointer data)
{
  Waiting *waiting = data;

  g_string_chunk_free (waiting->texts);
  g_free (waiting);
}

static gboolean
store_waiting (gpointer id, gpointer waiting, gpointer store)
{
  return update (store, &((Waiting *) waiting)->task, TRUE, NULL);
}

static gboolean
retry (gpointer user_data)
{
  SbHistory *history = user_data;

  g_hash_table_foreach_remove (history->waiting, store_waiting, history->store);
  if (sb_history_is_behind (history))
    return G_SOURCE_CONTINUE;

  history->waiting_bytes = 0;
  history->retry_timer = 0;
  return G_SOURCE_REMOVE;
}

void
sb_history_watch_growth (SbHistory *history, gsize bytes, GHookFunc func, gpointer user_data)
{
  history->growth_step = bytes;
  history->on_grown = func;
  history->user_data = user_data;
}

static void
note_growth (SbHistory *history, const SbTask *task)
{
  history->growth += task->result.length + task->console.length + task->report.length +
                     task->receipt.length + task->input.length + ROW_BYTES;
  if (history->on_grown == NULL || history->growth < history->growth_step)
    return;

  history->growth = 0;
  history->on_grown (history->user_data);
}

void
sb_history_end (SbHistory *history, const SbTask *task, gboolean durable)
{
  g_autoptr (GError) error = NULL;
  Waiting *waiting;

  note_growth (history, task);
  if (update (history->store, task, durable, &error))
    return;

  g_message ("The outcome of task %s is not stored yet: %s", task->id, error->message);
  waiting = g_memdup2 (&(Waiting){ *task, g_string_chunk_new (SB_KIB) }, sizeof (Waiting));
  waiting->task.id = keep_text (waiting, task->id);
  waiting->task.tool = keep_text (waiting, task->tool);
  waiting->task.caller = keep_text (waiting, task->caller);
  waiting->task.status = keep_text (waiting, task->status);
  waiting->task.error_code = keep_text (waiting, task->error_code);
  waiting->task.new_sandbox = keep_text (waiting, task->new_sandbox);
  waiting->task.progress = SB_JSON_NONE;
  waiting->task.receipt = keep_json (waiting, task->receipt);
  if (history->waiting_bytes + task->result.length > MAX_WAITING_BYTES)
    drop_output (waiting);
  else
    {
      waiting->task.console = keep_json (waiting, task->console);
      waiting->task.result = keep_json (waiting, task->result);
      waiting->task.report = keep_json (waiting, task->report);
      waiting->task.input = keep_json (waiting, task->input);
    }

  history->waiting_bytes += waiting->task.result.length + waiting->task.input.length;
  g_hash_table_replace (history->waiting, (gpointer) waiting->task.id, waiting);
  if (history->retry_timer == 0)
    history->retry_timer = g_timeout_add_seconds (RETRY_S, retry, history);
}

gboolean
sb_history_is_behind (SbHistory *history)
{
  return g_hash_table_size (history->waiting) > 0;
}

SbHistory *
sb_history_new (SbStore *store, GError **error)
{
  g_autoptr (GError) reason = g_error_new (
      SB_ERROR, SB_ERROR_INTERRUPTED,
      "The daemon ended before this run did. It was not run again, and may have done part of its work.");
  g_autoptr (GString) result = sb_error_to_result (reason);

  if (!sb_query_run (
          sb_store_query (store,
                          "UPDATE tasks SET status = 'interrupted', error_code = 'interrupted',"
                          " ended_ms = ?, result = ? WHERE ended_ms IS NULL",
                          "is", g_get_real_time () / 1000, result->str),
          error))
    return NULL;

  return g_memdup2 (
      &(SbHistory){ store, g_hash_table_new_full (g_str_hash, g_str_equal, NULL, waiting_free) },
      sizeof (SbHistory));
}

/* There may be room for the status, at least. */
static void
store_at_last (gpointer id, gpointer waiting, gpointer store)
{
  if (store_waiting (id, waiting, store))
    return;

  drop_output (waiting);
  store_waiting (id, waiting, store);
}

void
sb_history_free (SbHistory *history)
{
  sb_clear_source (&history->retry_timer);
  g_hash_table_foreach (history->waiting, store_at_last, history->store);
  g_hash_table_unref (history->waiting);
  g_free (history);
}

gboolean
sb_history_find (SbHistory *history, const char *id, gboolean with_output, SbTaskFunc func,
                 gpointer user_data, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      history->store,
      with_output ? "SELECT " SUMMARY ", console, result, report, input FROM tasks WHERE id = ?"
                  : "SELECT " SUMMARY " FROM tasks WHERE id = ?",
      "s", id);
  g_autofree char *shown = NULL;
  GError *failure = NULL;

  if (sb_query_step (query, &failure))
    {
      give_row (history, query, with_output, func, user_data);
      return TRUE;
    }

  shown = sb_excerpt (id);
  return sb_propagate (failure, error) &&
         sb_fail_for (error, SB_REASON ("run-gone"), SB_ERROR_NOT_FOUND,
                      "There is no task \"%s\". list_tasks and \"sunaba history\" show the ids.",
                      shown);
}

static void
note_facts (const SbTask *task, gpointer facts)
{
  *(SbTaskFacts *) facts =
      (SbTaskFacts){ TRUE, g_str_equal (task->status, "interrupted"), task->ended_ms };
}

gboolean
sb_history_get_facts (const char *id, SbTaskFacts *facts, gpointer history, GError **error)
{
  g_autoptr (GError) problem = NULL;

  *facts = (SbTaskFacts){ FALSE };
  return sb_history_find (history, id, FALSE, note_facts, facts, &problem) ||
         g_error_matches (problem, SB_ERROR, SB_ERROR_NOT_FOUND) ||
         sb_propagate (g_steal_pointer (&problem), error);
}

gboolean
sb_history_list (SbHistory *history, const char *tool, gint64 *cursor, gint64 limit,
                 SbTaskFunc func, gpointer user_data, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      history->store,
      tool != NULL
          ? "SELECT " SUMMARY " FROM tasks WHERE seq <= ?1 AND tool = ?2 ORDER BY seq DESC"
          : "SELECT " SUMMARY
            " FROM tasks WHERE seq <= ?1 AND ?2 IS NULL AND NOT instr (id, '.') ORDER BY seq DESC",
      "is", *cursor, tool);
  GError *failure = NULL;

  *cursor = 0;
  for (gint64 count = 0; *cursor == 0 && sb_query_step (query, &failure); count++)
    if (count < limit)
      give_row (history, query, FALSE, func, user_data);
    else
      *cursor = sqlite3_column_int64 (query, 0);

  return sb_propagate (failure, error);
}

gboolean
sb_history_peek (SbHistory *history, const char *id, SbTaskFunc func, gpointer user_data,
                 GError **error)
{
  g_autoptr (SbQuery) query =
      sb_store_query (history->store, "SELECT " SUMMARY " FROM tasks WHERE ? = id", "s", id);
  GError *failure = NULL;

  if (sb_query_step (query, &failure))
    give_row (history, query, FALSE, func, user_data);
  return sb_propagate (failure, error);
}

static int
compare_ids (const void *a, const void *b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

gboolean
sb_history_list_calls (SbHistory *history, const char *id, gint64 limit, SbTaskFunc func,
                       gpointer user_data, GError **error)
{
  g_auto (GStrv) ids = sb_query_collect (
      sb_store_query (history->store,
                      "SELECT id FROM tasks WHERE id > ?1 || '.' AND id < ?1 || '/'"
                      " ORDER BY +seq LIMIT ?2",
                      "si", id, limit),
      error);

  if (ids == NULL)
    return FALSE;

  qsort (ids, g_strv_length (ids), sizeof *ids, compare_ids);
  for (char **each = ids; *each != NULL; each++)
    if (!sb_history_peek (history, *each, func, user_data, error))
      return FALSE;

  return TRUE;
}

/* The scan stops at the first task that is new enough. */
static gboolean
remove_older (SbStore *store, gint64 before_ms, GError **error)
{
  return sb_query_run (sb_store_query (store, "DELETE FROM approval_requests WHERE time_ms < ?",
                                       "i", before_ms),
                       error) &&
         sb_query_run (
             sb_store_query (
                 store, "DELETE FROM waiting WHERE time_ms < ? AND kind IN ('settings', 'account')",
                 "i", before_ms),
             error) &&
         sb_query_run (
             sb_store_query (
                 store,
                 "DELETE FROM tasks WHERE ended_ms < ?1 AND seq < ifnull ("
                 " (SELECT seq FROM tasks WHERE created_ms >= ?1 ORDER BY seq LIMIT 1), ?2)",
                 "ii", before_ms, G_MAXINT64),
             error);
}

static gboolean
drop_oldest_large_output (SbStore *store, GError **error)
{
  g_autoptr (GString) loss = describe_loss ("the history was full");

  return sb_query_run (
      sb_store_query (
          store,
          "UPDATE tasks SET result = ?, console = NULL, report = NULL, input = NULL,"
          " receipt = iif (length (receipt) > 32768, '{\"truncated\":true}', receipt)"
          " WHERE seq = (SELECT min (seq) FROM tasks INDEXED BY tasks_large WHERE " SB_TASK_IS_LARGE
          ")",
          "s", loss->str),
      error);
}

static gboolean
remove_oldest_without_undo (SbStore *store, GError **error)
{
  return sb_query_run (
      sb_store_query (
          store,
          "DELETE FROM tasks WHERE seq IN (SELECT seq FROM tasks WHERE ended_ms IS NOT NULL"
          " AND NOT EXISTS (SELECT 1 FROM changes WHERE task = id)"
          " AND NOT EXISTS (SELECT 1 FROM tool_changes WHERE task = id)"
          " ORDER BY seq LIMIT 100)",
          ""),
      error);
}

/* Repeats @drop until the database fits, or nothing is left to drop. */
static gboolean
shrink_by (SbStore *store, gboolean (*drop) (SbStore *store, GError **error), gsize max_bytes,
           gboolean *has_shrunk, GError **error)
{
  gint64 bytes;

  while (sb_store_get_size (store, &bytes, error))
    {
      if (bytes <= (gint64) max_bytes)
        return TRUE;
      if (!drop (store, error))
        return FALSE;
      if (sb_store_count_changed (store) == 0)
        return TRUE;

      *has_shrunk = TRUE;
    }

  return FALSE;
}

gboolean
sb_history_trim (SbHistory *history, gint64 before_ms, gsize max_bytes, gboolean *has_shrunk,
                 GError **error)
{
  SbStore *store = history->store;

  if (!remove_older (store, before_ms, error))
    return FALSE;

  *has_shrunk = sb_store_count_changed (store) > 0;
  return shrink_by (store, drop_oldest_large_output, max_bytes, has_shrunk, error) &&
         shrink_by (store, remove_oldest_without_undo, max_bytes, has_shrunk, error);
}
