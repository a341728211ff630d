/* SPDX-License-Identifier: MIT */

/* The methods that pick tasks out of the whole history: those that call for the user's attention,
 * and the latest that undo could take. */

#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/store/sequels.h"
#include "files/fiber.h"

/* Looked through between two pauses. */
#define PAGE_ROWS 2000

#define MAX_FAILURES 100
#define LATELY_MS (G_TIME_SPAN_DAY / 1000)

static void
write_task (const SbTask *task, gpointer out)
{
  sb_task_write (task, out);
}

/* The database knows of a run under way only that it exists. */
static gboolean
write_current (SbRunner *runner, const char *id, GString *out, GError **error)
{
  SbRun *run = g_hash_table_lookup (runner->runs, id);
  SbTask task;

  if (run == NULL)
    return sb_history_peek (runner->history, id, write_task, out, error);

  task = sb_run_get_task (run);
  sb_task_write (&task, out);
  return TRUE;
}

/* Takes @query, which gives ids. */
static gboolean
write_tasks (SbRunner *runner, const char *key, SbQuery *query, GString *out, GError **error)
{
  g_auto (GStrv) ids = sb_query_collect (query, error);
  gboolean ok = ids != NULL;

  sb_json_open (out, key, '[');
  for (char **id = ids; ok && *id != NULL; id++)
    ok = write_current (runner, *id, out, error);
  sb_json_close (out, ']');
  return ok;
}

/* A tool's failure is over once it has run again. */
static gboolean
tasks_survey (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  static const char unfinished[] =
      "SELECT id FROM tasks WHERE ended_ms IS NULL AND NOT instr (id, '.') ORDER BY seq";
  static const char failed[] =
      "SELECT id FROM tasks AS t WHERE status IN ('failed', 'interrupted') AND NOT instr (id, '.')"
      " AND seq > ifnull ((SELECT seq FROM tasks WHERE ended_ms < ?1 ORDER BY seq DESC LIMIT 1), 0)"
      " AND NOT EXISTS (SELECT 1 FROM tasks WHERE tool = t.tool AND seq > t.seq"
      "   AND NOT instr (id, '.'))"
      " ORDER BY seq DESC LIMIT ?2";
  gint64 since_ms = g_get_real_time () / 1000 - LATELY_MS;

  return write_tasks (runner, "running", sb_store_query (runner->store, unfinished, ""), out,
                      error) &&
         write_tasks (runner, "failed",
                      sb_store_query (runner->store, failed, "ii", since_ms, (gint64) MAX_FAILURES),
                      out, error);
}

typedef struct
{
  SbRunner *runner;
  GString *found;
  GError *failure;
} Search;

/* An undo counts only if it has redone a task, and then in that task's place. */
static void
take_if_in_effect (const SbTask *task, gpointer user_data)
{
  Search *search = user_data;
  g_autoptr (GString) sequels = sb_json_new ('{');
  SbJson undone_by, redone_by, is_redo;

  if (!sb_sequels_write (search->runner->store, search->runner->history, task, sequels,
                         &search->failure))
    return;

  sb_json_unpack (sb_json_finish (sequels), "undoneBy", &undone_by, "redoneBy", &redone_by,
                  "isRedo", &is_redo, NULL);
  if (undone_by.text == NULL && redone_by.text == NULL &&
      (sb_json_get (task->receipt, "undoOf").text == NULL || sb_json_is_true (is_redo)))
    sb_task_write (task, search->found);
}

static gboolean
search_page (Search *search, gint64 before, GError **error)
{
  g_auto (GStrv) ids =
      sb_query_collect (sb_store_query (search->runner->store,
                                        "SELECT id FROM tasks WHERE seq < ?1 AND seq >= ?1 - ?2"
                                        " AND ended_ms IS NOT NULL AND NOT instr (id, '.')"
                                        " AND (EXISTS (SELECT 1 FROM changes WHERE task = id)"
                                        "   OR EXISTS (SELECT 1 FROM tool_changes WHERE task = id))"
                                        " ORDER BY seq DESC",
                                        "ii", before, (gint64) PAGE_ROWS),
                        error);
  gboolean ok = ids != NULL;

  for (char **id = ids; ok && *id != NULL && search->found->len == 0; id++)
    ok = sb_history_find (search->runner->history, *id, FALSE, take_if_in_effect, search, error) &&
         sb_propagate (g_steal_pointer (&search->failure), error);

  return ok;
}

static gboolean
tasks_find_change (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *newer = sb_json_get_string (params, "before");
  g_autoptr (GString) found = g_string_new (NULL);
  Search search = { runner, found };
  gint64 before = 0;
  gboolean ok =
      sb_query_get_int (sb_store_query (runner->store,
                                        "SELECT iif (?1 IS NULL, (SELECT max (seq) + 1 FROM tasks),"
                                        " (SELECT seq FROM tasks WHERE id = ?1))",
                                        "s", newer),
                        &before, error);

  for (; ok && found->len == 0 && before > 0; before -= PAGE_ROWS, sb_fiber_pause ())
    ok = search_page (&search, before, error);

  if (found->len > 0)
    sb_json_add (out, "task", sb_json_of_string (found));
  return ok;
}

const SbMethod sb_api_survey[] = {
  { "tasks.survey", SB_QUICK, G_CALLBACK (tasks_survey) },
  { "tasks.find-change", SB_ON_FIBER, G_CALLBACK (tasks_find_change) },
  { NULL },
};
