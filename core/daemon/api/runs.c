/* SPDX-License-Identifier: MIT */

/* The methods that start runs, wait for them, and list them. */

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/store/tools.h"

/* A tool with a timeout up to SHORT_TOOL_MS is waited for, though not as long
 * as that, since clients give up at 60 s. Any other becomes a task sooner. */
#define SHORT_TOOL_MS 60000
#define WAIT_FOR_SHORT_MS 55000
#define WAIT_FOR_LONG_MS 10000
#define WAIT_FOR_TASK_MS 45000

#define PAGE_TASKS 20

/* A call that waits for a run. */
typedef struct
{
  SbCall *call;
  SbRun *run;
  SbRunWatcher watcher;
  guint timer;
  gboolean started_run;
  gboolean may_wait_longer;
  guint rest_ms; /* of a long wait, which goes on with the run in the background */
} Waiter;

static void
write_task (const SbTask *task, gpointer out)
{
  sb_task_write (task, out);
}

static void
on_run_event (const char *name, SbJson event, gpointer user_data)
{
  Waiter *waiter = user_data;
  sunaba_message message = sb_message (event, -1);

  sb_call_emit (waiter->call, name, &message);
}

static void
answer (SbJson task, gpointer user_data)
{
  g_autofree Waiter *waiter = user_data;

  sb_clear_source (&waiter->timer);
  sb_call_return (waiter->call, task);
}

static void
answer_pending (Waiter *waiter)
{
  g_autoptr (GString) out = g_string_new (NULL);
  SbTask task = sb_run_get_task (waiter->run);

  sb_run_unwatch (waiter->run, &waiter->watcher);
  if (waiter->started_run)
    sb_run_detach (waiter->run);

  sb_task_write (&task, out);
  answer (sb_json_of_string (out), waiter);
}

static void
on_wait_over (gpointer user_data)
{
  Waiter *waiter = user_data;

  waiter->timer = 0;

  if (waiter->rest_ms > 0)
    {
      sb_run_detach (waiter->run);
      waiter->timer = g_timeout_add_once (waiter->rest_ms, on_wait_over, waiter);
      waiter->rest_ms = 0;
      return;
    }

  /* Decided only now, because a one-off script's timeout is not known at first. */
  if (waiter->may_wait_longer && sb_run_get_timeout_ms (waiter->run) <= SHORT_TOOL_MS)
    waiter->timer = g_timeout_add_once (WAIT_FOR_SHORT_MS - WAIT_FOR_LONG_MS, on_wait_over, waiter);
  waiter->may_wait_longer = FALSE;

  if (waiter->timer == 0)
    answer_pending (waiter);
}

/* A run outlives a client that goes away, but not one that says stop. */
static void
on_wait_cancelled (void *user_data)
{
  Waiter *waiter = user_data;

  if (waiter->started_run && !sb_call_is_abandoned (waiter->call))
    sb_run_cancel (waiter->run);
  else
    answer_pending (waiter);
}

static void
wait_for (SbRun *run, SbCall *call, SbJson wait_param, gboolean started_run)
{
  gint64 wait_ms = sb_json_to_int (wait_param, started_run ? WAIT_FOR_LONG_MS : WAIT_FOR_TASK_MS);
  Waiter *waiter = g_new (Waiter, 1);

  *waiter = (Waiter){
    .call = call,
    .run = run,
    .watcher = { on_run_event, answer, waiter },
    .started_run = started_run,
    .may_wait_longer = started_run && wait_param.text == NULL,
  };

  if (wait_ms == 0)
    {
      answer_pending (waiter);
      return;
    }

  wait_ms = MIN (wait_ms, G_MAXUINT);
  if (started_run && wait_ms > WAIT_FOR_SHORT_MS)
    waiter->rest_ms = wait_ms - WAIT_FOR_LONG_MS;
  waiter->timer = g_timeout_add_once (wait_ms - waiter->rest_ms, on_wait_over, waiter);
  sb_run_watch (run, &waiter->watcher);
  sb_call_on_cancel (call, on_wait_cancelled, waiter);
}

void
sb_methods_follow_run (SbRun *run, SbCall *call)
{
  g_autoptr (GString) out = g_string_new (NULL);
  SbTask task = sb_run_get_task (run);
  Waiter *waiter = g_new (Waiter, 1);

  *waiter = (Waiter){
    .call = call, .run = run, .watcher = { on_run_event, answer, waiter }, .started_run = TRUE
  };
  sb_run_watch (run, &waiter->watcher);
  sb_call_on_cancel (call, on_wait_cancelled, waiter);
  sb_task_write (&task, out);
  on_run_event ("task", sb_json_of_string (out), waiter);
}

static gboolean
submit (SbRunner *runner, SbCall *call, SbRunRequest *request, SbJson arguments, SbJson wait,
        GError **error)
{
  g_autoptr (GBytes) kept = sb_call_keep (call, arguments);
  SbRun *run;

  request->caller = sb_call_get_caller (call);
  request->arguments = kept;
  request->may_ask = sb_json_is_true (sb_json_get (sb_call_get_params (call), "_mayAsk"));
  run = sb_run_submit (runner, request, error);
  if (run != NULL)
    wait_for (run, call, wait, TRUE);

  return run != NULL;
}

static gboolean
start_tool (SbRunner *runner, SbCall *call, SbJson params, gboolean background, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *metadata = NULL;
  g_autoptr (GBytes) source = NULL;
  SbJson name_param, arguments, wait;
  SbQuery *query;
  SbTool tool;

  sb_json_unpack (params, "name", &name_param, "arguments", &arguments, "waitMs", &wait, NULL);
  name = sb_json_to_string (name_param);
  query = sb_tools_find (runner->store, name, &tool, error);
  if (query == NULL)
    return FALSE;

  /* The run keeps this version, whatever is installed while it waits. */
  source = g_bytes_new (tool.source.text, tool.source.length);
  metadata = sb_json_dup (tool.metadata);
  sb_query_reset (query);

  return submit (runner, call,
                 &(SbRunRequest){ .source = source,
                                  .metadata = sb_json_of (metadata),
                                  .version = tool.version,
                                  .background = background },
                 arguments, wait, error);
}

static gboolean
runs_start (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return start_tool (runner, call, params, FALSE, error);
}

static gboolean
runs_enqueue (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return start_tool (runner, call, params, TRUE, error);
}

static gboolean
runs_eval (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *type = NULL;
  g_autofree char *sandbox_id = NULL;
  g_autoptr (GBytes) source = NULL;
  SbJson type_param, content, sandbox_param, arguments, wait;

  sb_json_unpack (params, "type", &type_param, "content", &content, "sandboxId", &sandbox_param,
                  "arguments", &arguments, "waitMs", &wait, NULL);
  type = sb_json_to_string (type_param);
  sandbox_id = sb_json_string_length (sandbox_param) > 0 ? sb_json_to_string (sandbox_param) : NULL;
  source = sb_call_keep (call, content);
  return submit (runner, call,
                 &(SbRunRequest){ .source = source, .type = type, .sandbox_id = sandbox_id },
                 arguments, wait, error);
}

static gboolean
tasks_wait (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autoptr (GString) out = g_string_new (NULL);
  SbRun *run = g_hash_table_lookup (runner->runs, id);

  if (run != NULL)
    wait_for (run, call, sb_json_get (params, "waitMs"), FALSE);
  else if (sb_history_find (runner->history, id, TRUE, write_task, out, error))
    sb_call_return (call, sb_json_of_string (out));
  else
    return FALSE;

  return TRUE;
}

typedef struct
{
  SbRunner *runner;
  GString *out;
} Listing;

/* The database knows of a run under way only that it exists. */
static void
list_task (const SbTask *stored, gpointer user_data)
{
  Listing *listing = user_data;
  SbRun *run = g_hash_table_lookup (listing->runner->runs, stored->id);
  SbTask task = run != NULL ? sb_run_get_task (run) : *stored;

  sb_task_write (&task, listing->out);
}

static gboolean
tasks_list (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autofree char *tool = sb_json_get_string (params, "name");
  g_autofree char *cursor = sb_json_get_string (params, "cursor");
  gint64 limit = sb_json_to_int (sb_json_get (params, "limit"), PAGE_TASKS);
  Listing listing = { runner, out };
  gint64 position = G_MAXINT64;

  if (cursor != NULL && *cursor != '\0' &&
      !g_ascii_string_to_signed (cursor, 10, 1, G_MAXINT64, &position, NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "cursor must be the nextCursor of an earlier reply.");

  sb_json_open (out, "tasks", '[');
  if (id != NULL
          ? !sb_history_find (runner->history, id, FALSE, list_task, &listing, error)
          : !sb_history_list (runner->history, tool, &position, limit, list_task, &listing, error))
    return FALSE;
  sb_json_close (out, ']');

  g_free (cursor);
  cursor = id == NULL && position != 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, position) : NULL;
  sb_json_add_string (out, "nextCursor", cursor);
  return TRUE;
}

static void
answer_with_status (SbJson task, gpointer user_data)
{
  g_autofree Waiter *waiter = user_data;
  g_autoptr (GString) out = sb_json_new ('{');

  sb_json_add (out, "taskId", sb_json_get (task, "taskId"));
  sb_json_add (out, "status", sb_json_get (task, "status"));
  sb_call_return (waiter->call, sb_json_finish (out));
}

static gboolean
tasks_cancel (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autoptr (GString) task = g_string_new (NULL);
  SbRun *run = g_hash_table_lookup (runner->runs, id);
  Waiter *waiter;

  if (run == NULL && !sb_history_find (runner->history, id, FALSE, write_task, task, error))
    return FALSE;

  waiter = g_new (Waiter, 1);
  *waiter = (Waiter){ .call = call, .watcher = { on_run_event, answer_with_status, waiter } };
  if (run == NULL)
    answer_with_status (sb_json_of_string (task), waiter);
  else
    {
      sb_run_watch (run, &waiter->watcher);
      sb_run_cancel (run);
    }
  return TRUE;
}

/* Those that are under way are announced to it at once. */
static gboolean
changes_watch (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (GList) runs = g_hash_table_get_values (runner->runs);

  sb_bus_subscribe (runner->bus, call);
  for (GList *link = runs; link != NULL; link = link->next)
    {
      g_autoptr (GString) json = sb_task_summarize (sb_run_get_task (link->data));
      sunaba_message event = sb_message (sb_json_of_string (json), -1);

      sb_call_emit (call, "task", &event);
    }

  return TRUE;
}

static gboolean
approvals_answer (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *token = sb_json_get_string (params, "token");
  GHashTableIter iter;
  gpointer id, run;

  g_hash_table_iter_init (&iter, runner->runs);
  while (g_hash_table_iter_next (&iter, &id, &run))
    if (sb_run_awaits (run, token))
      {
        sb_json_add_string (out, "taskId", id);
        sb_run_answer (run, sb_json_is_true (sb_json_get (params, "approves")));
        return TRUE;
      }

  return sb_fail (error, SB_ERROR_NOT_FOUND,
                  "The question has been answered, or has expired. Call the tool again.");
}

const SbMethod sb_api_runs[] = {
  { "runs.start", SB_SLOW, G_CALLBACK (runs_start) },
  { "runs.enqueue", SB_SLOW, G_CALLBACK (runs_enqueue) },
  { "runs.eval", SB_SLOW, G_CALLBACK (runs_eval) },
  { "tasks.wait", SB_SLOW, G_CALLBACK (tasks_wait) },
  { "tasks.list", SB_QUICK, G_CALLBACK (tasks_list) },
  { "tasks.cancel", SB_SLOW, G_CALLBACK (tasks_cancel) },
  { "changes.watch", SB_SLOW, G_CALLBACK (changes_watch) },
  { "approvals.answer", SB_QUICK, G_CALLBACK (approvals_answer) },
  { NULL },
};
