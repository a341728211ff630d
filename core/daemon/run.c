/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/capability/crew.h"
#include "daemon/changes.h"
#include "daemon/housekeeping.h"
#include "daemon/result.h"
#include "daemon/run-private.h"

static void
run_free (SbRun *run)
{
  g_clear_pointer (&run->sandbox, sb_named_sandbox_release);
  g_clear_pointer (&run->metadata, sb_metadata_free);
  g_clear_pointer (&run->arguments, g_bytes_unref);
  g_clear_pointer (&run->uploads, g_hash_table_unref);
  g_clear_pointer (&run->subject, sb_subject_free);
  g_clear_pointer (&run->grant, sb_grant_unref);
  sb_mask_free (run->mask);
  g_bytes_unref (run->source);
  sb_caller_unref (run->caller);
  sb_console_free (run->console);
  g_string_free (run->held_output, TRUE);
  sb_need_clear (&run->asked);
  g_free (run->private_file);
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

/* After this, nothing more is done in the run's name, and its receipt is whole. */
static void
stop_calls (SbRun *run)
{
  run->caller->run = NULL;
  g_cancellable_cancel (run->caller->gone);
  g_clear_pointer (&run->caller->crew, sb_crew_free);
  g_clear_pointer (&run->caller->files, sb_access_free);
  g_clear_pointer (&run->vault_job, sb_vault_job_forget);
  sb_run_drop_question (run);
}

/* Takes @json. A secret may have been stored after it was printed. */
static GString *
mask (SbRun *run, GString *json)
{
  g_autofree char *masked = sb_mask_json (run->mask, sb_json_of_string (json));

  return masked != NULL ? g_string_assign (json, masked) : json;
}

/* Comes after all other masking, so that it can tell of that. */
static GString *
write_masked_receipt (SbRun *run)
{
  g_autoptr (GString) receipt = mask (run, write_receipt (run));
  const char *notice = sb_mask_get_notice (run->mask);

  if (notice == NULL)
    return g_steal_pointer (&receipt);

  sb_receipt_record (run->caller->receipt, "notices", notice);
  return mask (run, write_receipt (run));
}

/* Stores the outcome, hands it to those who wait, and destroys the sandbox. */
static void
finish (SbRun *run, const char *status, SbJson result, gboolean keep_sandbox)
{
  SbDaemon *daemon = run->daemon;
  g_autoptr (GString) receipt = NULL;
  g_autoptr (GString) console = NULL;
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GSList) watchers = g_steal_pointer (&run->watchers);

  /* A script that was frozen halfway would go on in the next. */
  keep_sandbox = keep_sandbox && run->question == NULL;
  stop_calls (run);
  sb_run_release_output (run, run->held_output->len);
  console = mask (run, sb_console_to_json (run->console));
  receipt = write_masked_receipt (run);
  run->task.status = status;
  run->task.ended_ms = g_get_real_time () / 1000;
  run->task.receipt = sb_json_of_string (receipt);
  run->task.console = sb_json_of_string (console);
  run->task.result = result;
  sb_history_end (daemon->history, &run->task, run->detached);

  g_hash_table_remove (daemon->runs, run->id);
  sb_task_write (&run->task, json);
  for (GSList *link = watchers; link != NULL; link = link->next)
    {
      SbRunWatcher *watcher = link->data;

      watcher->finished (sb_json_of_string (json), watcher->user_data);
    }

  sb_changes_note_task (daemon, run->task);
  if (run->session != NULL && run->sandbox != NULL && keep_sandbox)
    sb_named_sandbox_return_session (run->sandbox, run->session);
  else if (run->session != NULL)
    sb_session_free (run->session);

  sb_housekeeping_note_growth (daemon, json->len);
  sb_queue_leave (daemon->queue, &run->ticket);
  run_free (run);
  sb_daemon_release (daemon);
}

void
sb_run_fail (const GError *error, gpointer user_data)
{
  SbRun *run = user_data;
  g_autofree char *masked = sb_mask_text (run->mask, error->message);
  g_autoptr (GString) result = sb_task_error_result (
      &(GError){ error->domain, error->code, masked != NULL ? masked : error->message });
  gboolean stopped = g_error_matches (error, SB_ERROR, SB_ERROR_CANCELLED) ||
                     g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED);

  run->task.error_code = sb_error_code (error);
  finish (run, stopped ? run->task.error_code : "failed", sb_json_of_string (result), !stopped);
}

static void
on_returned (SbJson result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *masked = sb_mask_json (sb_run_get_mask (user_data), result);
  gboolean is_error;

  if (masked != NULL)
    result = sb_json_of (masked);

  if (sb_result_check (result, &is_error, &error))
    finish (user_data, is_error ? "failed" : "completed", result, TRUE);
  else
    sb_run_fail (error, user_data);
}

void
sb_run_emit (SbRun *run, const char *name, SbJson event)
{
  for (GSList *link = run->watchers; link != NULL; link = link->next)
    {
      SbRunWatcher *watcher = link->data;

      watcher->event (name, event, watcher->user_data);
    }
}

void
sb_run_set_status (SbRun *run, const char *status)
{
  run->task.status = status;
  sb_changes_note_task (run->daemon, sb_run_get_task (run));
}

SbLimits
sb_run_get_limits (SbRun *run)
{
  SbLimits limits = run->metadata != NULL ? run->metadata->limits : sb_limits_default ();

  if (run->sandbox != NULL)
    sb_named_sandbox_apply_limits (run->sandbox, &limits);

  return limits;
}

static gboolean
load (SbRun *run, GError **error)
{
  static const SbScriptHandlers handlers = { sb_run_on_event, sb_run_on_loaded, on_returned,
                                             sb_run_fail };
  SbScript script = { .source = run->source,
                      .reads_metadata = run->metadata == NULL,
                      .caller = run->caller };

  if (run->sandbox != NULL && (run->session = sb_named_sandbox_take_session (run->sandbox)) == NULL)
    run->task.new_sandbox = sb_named_sandbox_get_id (run->sandbox);
  if (run->session == NULL && (run->session = sb_session_new (run->daemon, error)) == NULL)
    return FALSE;

  script.limits = sb_run_get_limits (run);
  sb_run_set_status (run, "running");
  return sb_session_load (run->session, &script, &handlers, run, error);
}

static void
on_turn (gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!load (user_data, &error))
    sb_run_fail (error, user_data);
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
    .memory_mb = sb_run_get_limits (run).memory_mb,
    .argument_bytes = sb_json_of_bytes (run->arguments).length,
  };

  if (run->sandbox != NULL)
    {
      run->ticket.group = sb_named_sandbox_get_key (run->sandbox);
      run->ticket.group_limit = 1;
      run->ticket.in_order = TRUE;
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
  run->id = sb_task_new_id ();
  run->source = g_bytes_ref (request->source);
  run->arguments = request->arguments != NULL ? g_bytes_ref (request->arguments) : NULL;
  run->type = g_strdup (request->type);
  run->caller = sb_caller_new (SB_CALLER_SESSION);
  run->caller->run = run;
  run->console = sb_console_new ();
  run->held_output = g_string_new (NULL);
  run->mask = sb_mask_new ();
  run->may_ask = request->may_ask;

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
    .caller =
        request->origin != NULL ? request->origin : sb_caller_kind_name (request->caller->kind),
    .created_ms = g_get_real_time () / 1000,
  };
  if (!sb_history_add (daemon->history, &run->task, error))
    return NULL;

  g_hash_table_insert (daemon->runs, run->id, run);
  sb_daemon_hold (daemon);
  sb_run_set_status (run, "queued");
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

void
sb_runs_note_uninstall (SbDaemon *daemon, const char *tool)
{
  g_autoptr (GList) runs = g_hash_table_get_values (daemon->runs);

  for (GList *link = runs; link != NULL; link = link->next)
    {
      SbRun *run = link->data;

      run->uninstalled |= g_strcmp0 (run->task.tool, tool) == 0;
    }
}

const char *
sb_run_get_installed_tool (SbRun *run)
{
  return run->uninstalled ? NULL : run->task.tool;
}

SbMask *
sb_run_get_mask (SbRun *run)
{
  return run->mask;
}

gboolean
sb_run_was_given_file (SbRun *run, const char *path)
{
  return run->uploads != NULL && g_hash_table_contains (run->uploads, path);
}

guint
sb_run_get_timeout_ms (SbRun *run)
{
  return sb_run_get_limits (run).timeout_ms;
}

void
sb_run_detach (SbRun *run)
{
  g_autoptr (GError) error = NULL;

  if (run->detached)
    return;

  run->detached = TRUE;
  sb_queue_move_to_background (run->daemon->queue, &run->ticket);
  if (!sb_history_update (run->daemon->history, &run->task, &error))
    g_message ("Task %s is not on the disk: %s", run->id, error->message);
}

void
sb_run_cancel (SbRun *run)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The run was cancelled.");

  sb_run_fail (error, run);
}

void
sb_runs_interrupt (SbDaemon *daemon)
{
  g_autoptr (GList) runs = g_hash_table_get_values (daemon->runs);
  g_autoptr (GError) error = g_error_new (
      SB_ERROR, SB_ERROR_INTERRUPTED,
      "The daemon was stopped before this run ended. It may have done part of its work.");

  for (GList *link = runs; link != NULL; link = link->next)
    sb_run_fail (error, link->data);
}
