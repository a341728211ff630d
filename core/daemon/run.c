/* SPDX-License-Identifier: MIT */

#include "daemon/run.h"

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/console.h"
#include "daemon/history.h"
#include "daemon/named-sandbox.h"
#include "daemon/result.h"

/* Progress is passed on this often, after a first burst. */
#define PROGRESS_BURST 100
#define PROGRESS_INTERVAL_US (50 * G_TIME_SPAN_MILLISECOND)

struct SbRun
{
  SbDaemon *daemon;
  char *id;
  SbTask task;
  SbTicket ticket;
  GSList *watchers;
  gboolean detached;

  GBytes *source;
  GBytes *arguments;
  char *type;
  SbMetadata *metadata; /* NULL until a one-off script has loaded */
  SbNamedSandbox *sandbox;

  SbSession *session; /* NULL while queued */
  SbCaller *caller;   /* of the worker's calls */
  SbConsole *console;
  char *progress;
  gint64 n_progress_events;
};

static void
run_free (SbRun *run)
{
  g_clear_pointer (&run->sandbox, sb_named_sandbox_release);
  g_clear_pointer (&run->metadata, sb_metadata_free);
  g_clear_pointer (&run->arguments, g_bytes_unref);
  g_bytes_unref (run->source);
  sb_caller_unref (run->caller);
  sb_console_free (run->console);
  g_free (run->progress);
  g_free (run->type);
  g_free (run->id);
  g_free (run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRun, run_free)

static GString *
write_receipt (SbRun *run)
{
  GString *receipt = sb_json_new ('{');

  sb_receipt_write (run->caller->receipt, receipt);
  if (run->session != NULL)
    {
      gsize peak_bytes = sb_session_get_peak_bytes (run->session);

      sb_json_add_int (receipt, "durationMs", sb_session_get_elapsed_us (run->session) / 1000);
      if (peak_bytes > 0)
        sb_json_add_int (receipt, "peakMemoryMb", (gint64) (peak_bytes / SB_MIB));
    }
  sb_json_close (receipt, '}');
  return receipt;
}

/* Stores the outcome, hands it to those who wait, and destroys the sandbox. */
static void
finish (SbRun *run, const char *status, SbJson result, gboolean keep_sandbox)
{
  SbDaemon *daemon = run->daemon;
  g_autoptr (GString) receipt = write_receipt (run);
  g_autoptr (GString) console = sb_console_to_json (run->console);
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSList) watchers = g_steal_pointer (&run->watchers);

  run->task.status = status;
  run->task.ended_ms = g_get_real_time () / 1000;
  run->task.receipt = sb_json_of_string (receipt);
  run->task.console = sb_json_of_string (console);
  run->task.result = result;
  if (!sb_history_update (daemon->store, &run->task, run->detached, &error))
    g_warning ("The result of task %s is not stored: %s", run->id, error->message);

  g_hash_table_remove (daemon->runs, run->id);
  sb_task_write (&run->task, json);
  for (GSList *link = watchers; link != NULL; link = link->next)
    {
      SbRunWatcher *watcher = link->data;

      watcher->finished (sb_json_of_string (json), watcher->user_data);
    }

  if (run->session != NULL && run->sandbox != NULL && keep_sandbox)
    sb_named_sandbox_return_session (run->sandbox, run->session);
  else if (run->session != NULL)
    sb_session_free (run->session);

  sb_queue_leave (daemon->queue, &run->ticket);
  run_free (run);
  sb_daemon_release (daemon);
}

static void
on_failed (const GError *error, gpointer user_data)
{
  SbRun *run = user_data;
  g_autoptr (GString) result = sb_task_error_result (error);
  gboolean stopped = g_error_matches (error, SB_ERROR, SB_ERROR_CANCELLED) ||
                     g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED);

  run->task.error_code = sb_error_code (error);
  finish (run, stopped ? run->task.error_code : "failed", sb_json_of_string (result), !stopped);
}

static void
on_returned (SbJson result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  gboolean is_error;

  if (sb_result_check (result, &is_error, &error))
    finish (user_data, is_error ? "failed" : "completed", result, TRUE);
  else
    on_failed (error, user_data);
}

static gboolean
note_progress (SbRun *run, SbJson event)
{
  char *progress = sb_result_read_progress (event);

  if (progress == NULL)
    return FALSE;

  g_free (run->progress);
  run->progress = progress;
  if (run->n_progress_events >
      PROGRESS_BURST + sb_session_get_elapsed_us (run->session) / PROGRESS_INTERVAL_US)
    return FALSE;

  run->n_progress_events++;
  return TRUE;
}

/* What is passed on is bounded, so that no tool can flood a client. */
static void
on_event (const char *name, SbJson event, gpointer user_data)
{
  SbRun *run = user_data;

  if (g_str_equal (name, "progress") && note_progress (run, event))
    event = sb_json_of (run->progress);
  else if (!g_str_equal (name, "console") || sb_json_string_length (event) == 0 ||
           !sb_console_append (run->console, event))
    return;

  for (GSList *link = run->watchers; link != NULL; link = link->next)
    {
      SbRunWatcher *watcher = link->data;

      watcher->event (name, event, watcher->user_data);
    }
}

static SbLimits
get_limits (SbRun *run)
{
  SbLimits limits = run->metadata != NULL ? run->metadata->limits : sb_limits_default ();

  if (run->sandbox != NULL)
    sb_named_sandbox_apply_limits (run->sandbox, &limits);

  return limits;
}

static gboolean
call_main (SbRun *run, SbJson exported_metadata, GError **error)
{
  g_autoptr (GBytes) arguments = g_steal_pointer (&run->arguments);
  SbLimits limits;
  SbGrant *grant;

  /* An installed tool runs under what was stored, whatever it exports today. */
  if (run->metadata == NULL &&
      (run->metadata = sb_metadata_new (exported_metadata, run->type, error)) == NULL)
    return FALSE;

  grant = run->sandbox != NULL ? sb_named_sandbox_admit (run->sandbox, run->metadata, error)
                               : run->metadata->grant;
  if (grant == NULL)
    return FALSE;

  limits = get_limits (run);
  run->ticket.memory_mb = limits.memory_mb;
  sb_caller_grant (run->caller, run->id, grant);
  return sb_session_call_main (run->session, run->id, run->metadata, sb_json_of_bytes (arguments),
                               &limits, error);
}

static void
on_loaded (SbJson metadata, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!call_main (user_data, metadata, &error))
    on_failed (error, user_data);
}

static gboolean
load (SbRun *run, GError **error)
{
  static const SbScriptHandlers handlers = { on_event, on_loaded, on_returned, on_failed };
  SbScript script = { .source = run->source,
                      .reads_metadata = run->metadata == NULL,
                      .caller = run->caller };

  if (run->sandbox != NULL && (run->session = sb_named_sandbox_take_session (run->sandbox)) == NULL)
    run->task.new_sandbox = sb_named_sandbox_get_id (run->sandbox);
  if (run->session == NULL && (run->session = sb_session_new (run->daemon, error)) == NULL)
    return FALSE;

  script.limits = get_limits (run);
  run->task.status = "running";
  return sb_session_load (run->session, &script, &handlers, run, error);
}

static void
on_turn (gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!load (user_data, &error))
    on_failed (error, user_data);
}

static gboolean
check_request (SbDaemon *daemon, const SbRunRequest *request, GError **error)
{
  SbJson arguments = sb_json_of_bytes (request->arguments);

  if (arguments.length > SB_MAX_PAYLOAD_BYTES ||
      sb_json_exceeds_depth (arguments, SB_MAX_JSON_DEPTH))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "Arguments may be at most %zu MB and %d levels deep.",
                    SB_MAX_PAYLOAD_BYTES / SB_MIB, SB_MAX_JSON_DEPTH);

  return sb_config_refresh (daemon->config, error) &&
         sb_session_check_source (sb_json_of_bytes (request->source), error) &&
         sb_queue_check_room (daemon->queue, arguments.length, error);
}

static void
enter_queue (SbRun *run, gboolean background)
{
  run->ticket = (SbTicket){
    .start = on_turn,
    .user_data = run,
    .background = background,
    .memory_mb = get_limits (run).memory_mb,
    .argument_bytes = sb_json_of_bytes (run->arguments).length,
  };

  if (run->sandbox != NULL)
    {
      run->ticket.group = sb_named_sandbox_get_key (run->sandbox);
      run->ticket.group_limit = 1;
    }
  else if (run->metadata != NULL && run->metadata->concurrency > 0)
    {
      run->ticket.group = run->metadata->name;
      run->ticket.group_limit = run->metadata->concurrency;
    }

  sb_queue_enter (run->daemon->queue, &run->ticket);
}

SbRun *
sb_run_submit (SbDaemon *daemon, const SbRunRequest *request, GError **error)
{
  g_autoptr (SbRun) run = NULL;

  if (!check_request (daemon, request, error))
    return NULL;

  run = g_new0 (SbRun, 1);
  run->daemon = daemon;
  run->id = g_strdup_printf ("%08x%08x", g_random_int (), g_random_int ());
  run->source = g_bytes_ref (request->source);
  run->arguments = request->arguments != NULL ? g_bytes_ref (request->arguments) : NULL;
  run->type = g_strdup (request->type);
  run->caller = sb_caller_new (SB_CALLER_SESSION);
  run->console = sb_console_new ();

  if (request->metadata.text != NULL &&
      (run->metadata = sb_metadata_new (request->metadata, NULL, error)) == NULL)
    return NULL;
  if (request->sandbox_id != NULL &&
      (run->sandbox =
           sb_named_sandbox_claim (daemon, request->caller, request->sandbox_id, error)) == NULL)
    return NULL;

  run->task = (SbTask){
    .id = run->id,
    .tool = run->metadata != NULL ? run->metadata->name : NULL,
    .version = request->version,
    .caller = sb_caller_kind_name (request->caller->kind),
    .status = "queued",
    .created_ms = g_get_real_time () / 1000,
  };
  if (!sb_history_add (daemon->store, &run->task, error))
    return NULL;

  g_hash_table_insert (daemon->runs, run->id, run);
  sb_daemon_hold (daemon);
  enter_queue (run, request->background);
  return g_steal_pointer (&run);
}

void
sb_run_watch (SbRun *run, SbRunWatcher *watcher)
{
  run->watchers = g_slist_prepend (run->watchers, watcher);
}

void
sb_run_unwatch (SbRun *run, SbRunWatcher *watcher)
{
  run->watchers = g_slist_remove (run->watchers, watcher);
}

SbTask
sb_run_get_task (SbRun *run)
{
  SbTask task = run->task;

  task.progress = sb_json_of (run->progress);
  return task;
}

guint
sb_run_get_timeout_ms (SbRun *run)
{
  return get_limits (run).timeout_ms;
}

void
sb_run_detach (SbRun *run)
{
  g_autoptr (GError) error = NULL;

  if (run->detached)
    return;

  run->detached = TRUE;
  sb_queue_move_to_background (run->daemon->queue, &run->ticket);
  if (!sb_history_update (run->daemon->store, &run->task, TRUE, &error))
    g_warning ("Task %s is not on the disk: %s", run->id, error->message);
}

void
sb_run_cancel (SbRun *run)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The run was cancelled.");

  on_failed (error, run);
}

void
sb_runs_interrupt (SbDaemon *daemon)
{
  g_autoptr (GList) runs = g_hash_table_get_values (daemon->runs);
  g_autoptr (GError) error = g_error_new (
      SB_ERROR, SB_ERROR_INTERRUPTED,
      "The daemon was stopped before this run ended. It may have done part of its work.");

  for (GList *link = runs; link != NULL; link = link->next)
    on_failed (error, link->data);
}
