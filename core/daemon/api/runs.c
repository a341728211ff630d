/* SPDX-License-Identifier: MIT */

/* The methods that start runs and wait for them. */

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/repeat.h"

/* A caller that would wait longer than LONG_WAIT_MS keeps its place in the foreground only for
 * FOREGROUND_MS, so that long runs do not hold up those that are answered at once. */
#define LONG_WAIT_MS 55000
#define FOREGROUND_MS 10000

/* A call that waits for a run. */
typedef struct
{
  SbCall *call;
  SbRun *run;
  SbRunWatcher watcher;
  guint timer;
  gboolean started_run;
  SbJson extension; /* "_extension": {waitMs, maxTimeoutMs}, a further wait for a short run */
  guint rest_ms;    /* of a long wait, which goes on with the run in the background */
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

  /* No client has a use for that event, which would cost each call a message. */
  if (!g_str_equal (name, "main") ||
      g_str_equal (sb_call_get_method (waiter->call), "unattended.run"))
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
  SbJson extension = waiter->extension;

  waiter->timer = 0;
  waiter->extension = SB_JSON_NONE;
  if (waiter->rest_ms > 0)
    {
      sb_run_detach (waiter->run);
      waiter->timer = g_timeout_add_once (waiter->rest_ms, on_wait_over, waiter);
      waiter->rest_ms = 0;
      return;
    }

  /* Decided only now, because a one-off script's timeout is not known at first. */
  if (sb_run_get_timeout_ms (waiter->run) <=
      sb_json_to_int (sb_json_get (extension, "maxTimeoutMs"), -1))
    waiter->timer = g_timeout_add_once (sb_json_to_int (sb_json_get (extension, "waitMs"), 0),
                                        on_wait_over, waiter);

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

static SbPrompt
find_prompt (SbCall *call, SbJson may_ask, SbJson has_terminal)
{
  if (sb_call_get_caller (call)->kind == SB_CALLER_USER && sb_json_is_true (has_terminal))
    return SB_PROMPT_PRIVATE;

  return sb_json_is_true (may_ask) ? SB_PROMPT_SHARED : SB_PROMPT_NONE;
}

/* Without "waitMs", until the run ends. */
static void
wait_for (SbRun *run, SbCall *call, gboolean started_run)
{
  Waiter *waiter = g_new (Waiter, 1);
  gint64 wait_ms;
  SbJson wait, may_ask, has_terminal;

  *waiter = (Waiter){ call, run, { on_run_event, answer, waiter }, .started_run = started_run };
  sb_json_unpack (sb_call_get_params (call), "waitMs", &wait, "_extension", &waiter->extension,
                  "_mayAsk", &may_ask, "_hasTerminal", &has_terminal, NULL);
  waiter->watcher.prompt = find_prompt (call, may_ask, has_terminal);
  wait_ms = MIN (sb_json_to_int (wait, -1), G_MAXUINT);
  if (wait_ms == 0)
    {
      answer_pending (waiter);
      return;
    }

  if (started_run && wait_ms > LONG_WAIT_MS)
    waiter->rest_ms = wait_ms - FOREGROUND_MS;
  if (wait_ms > 0)
    waiter->timer = g_timeout_add_once (wait_ms - waiter->rest_ms, on_wait_over, waiter);
  sb_call_on_cancel (call, on_wait_cancelled, waiter);
  sb_run_watch (run, &waiter->watcher);
}

/* Runs the script of @request if it has one, and otherwise the tool that @call names. */
static SbRun *
submit (SbRunner *runner, SbCall *call, SbRunRequest request, GError **error)
{
  g_autoptr (GBytes) kept = NULL;
  g_autofree char *name = NULL;
  SbJson name_param, arguments, may_ask, dry_run;
  SbRun *run;

  sb_json_unpack (sb_call_get_params (call), "name", &name_param, "arguments", &arguments,
                  "_mayAsk", &may_ask, "dryRun", &dry_run, NULL);
  name = sb_json_to_string (name_param);
  request.caller = sb_call_get_caller (call);
  kept = sb_call_keep (call, arguments);
  request.arguments = kept;
  request.may_ask = sb_json_is_true (may_ask);
  request.is_rehearsal = sb_json_is_true (dry_run);
  run = request.source != NULL ? sb_run_submit (runner, &request, error)
                               : sb_run_submit_tool (runner, name, request, error);
  if (run != NULL)
    wait_for (run, call, TRUE);

  return run;
}

static gboolean
runs_start (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return submit (runner, call, (SbRunRequest){ 0 }, error) != NULL;
}

static gboolean
runs_enqueue (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return submit (runner, call, (SbRunRequest){ .background = TRUE }, error) != NULL;
}

static gboolean
unattended_run (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *origin = sb_json_get_string (params, "origin");
  g_autoptr (GString) out = g_string_new (NULL);
  SbRunRequest request = { .origin = g_intern_string (origin),
                           .background = TRUE,
                           .version = sb_json_to_int (sb_json_get (params, "version"), 0) };
  SbRun *run = submit (runner, call, request, error);
  sunaba_message event;
  SbTask task;

  if (run == NULL)
    return FALSE;

  task = sb_run_get_task (run);
  sb_task_write (&task, out);
  event = sb_message (sb_json_of_string (out), -1);
  sb_call_emit (call, "task", &event);
  return TRUE;
}

static gboolean
runs_eval (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *type = NULL;
  g_autofree char *sandbox_id = NULL;
  g_autoptr (GBytes) source = NULL;
  SbJson type_param, content, sandbox_param;

  sb_json_unpack (params, "type", &type_param, "content", &content, "sandboxId", &sandbox_param,
                  NULL);
  type = sb_json_to_string (type_param);
  sandbox_id = sb_json_string_length (sandbox_param) > 0 ? sb_json_to_string (sandbox_param) : NULL;
  source = sb_call_keep (call, content);
  return submit (runner, call,
                 (SbRunRequest){ .source = source, .type = type, .sandbox_id = sandbox_id },
                 error) != NULL;
}

static gboolean
tasks_repeat (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  SbRunRequest request = { .caller = sb_call_get_caller (call),
                           .may_ask = sb_json_is_true (sb_json_get (params, "_mayAsk")) };
  SbRun *run =
      sb_repeat (runner, id, sb_json_is_true (sb_json_get (params, "current")), request, error);

  if (run != NULL)
    wait_for (run, call, TRUE);
  return run != NULL;
}

static gboolean
tasks_wait (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autoptr (GString) out = g_string_new (NULL);
  SbRun *run = g_hash_table_lookup (runner->runs, id);

  if (run != NULL)
    wait_for (run, call, FALSE);
  else if (sb_history_find (runner->history, id, TRUE, write_task, out, error))
    sb_call_return (call, sb_json_of_string (out));
  else
    return FALSE;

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
  g_autoptr (GList) runs = sb_runs_list_roots (runner);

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
runs_time_left (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_add_int (out, "ms", sb_run_get_time_left_ms (sb_run_of (call)));
  return TRUE;
}

const SbMethod sb_api_runs[] = {
  { "runs.start", SB_SLOW, G_CALLBACK (runs_start) },
  { "runs.enqueue", SB_SLOW, G_CALLBACK (runs_enqueue) },
  { "runs.eval", SB_SLOW, G_CALLBACK (runs_eval) },
  { "runs.time-left", SB_QUICK, G_CALLBACK (runs_time_left) },
  { "unattended.run", SB_SLOW, G_CALLBACK (unattended_run) },
  { "tasks.wait", SB_SLOW, G_CALLBACK (tasks_wait) },
  { "tasks.repeat", SB_SLOW, G_CALLBACK (tasks_repeat) },
  { "tasks.cancel", SB_SLOW, G_CALLBACK (tasks_cancel) },
  { "changes.watch", SB_SLOW, G_CALLBACK (changes_watch) },
  { NULL },
};
