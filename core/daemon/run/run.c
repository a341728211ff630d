/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "base/error.h"
#include "daemon/run/run-private.h"

static gboolean
check_request (SbRunner *runner, const SbRunRequest *request, GError **error)
{
  SbJson arguments = sb_json_of_bytes (request->arguments);

  if (arguments.length > SB_MAX_PAYLOAD_BYTES ||
      sb_json_exceeds_depth (arguments, SB_MAX_JSON_DEPTH))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "Arguments may be at most %zu MB and %d levels deep.",
                    SB_MAX_PAYLOAD_BYTES / SB_MIB, SB_MAX_JSON_DEPTH);

  /* What it left behind, such as a timer, would go on for real in the next script. */
  if (request->is_rehearsal && request->sandbox_id != NULL)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED,
                    "A rehearsal needs a sandbox of its own. Leave out sandboxId.");

  return sb_config_refresh (runner->config, error) &&
         sb_session_check_source (sb_json_of_bytes (request->source), error) &&
         sb_queue_check_room (runner->engine.queue, arguments.length, error);
}

static void
enter_queue (SbRun *run, gboolean background)
{
  run->ticket = (SbTicket){
    .start = sb_run_start,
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

  sb_queue_enter (run->runner->engine.queue, &run->ticket);
}

SbRun *
sb_run_submit (SbRunner *runner, const SbRunRequest *request, GError **error)
{
  g_autoptr (SbRun) run = NULL;

  if (!check_request (runner, request, error))
    return NULL;

  run = g_new0 (SbRun, 1);
  run->runner = runner;
  run->id = sb_task_new_id ();
  run->source = g_bytes_ref (request->source);
  run->arguments = request->arguments != NULL ? g_bytes_ref (request->arguments) : NULL;
  run->lock = sb_json_dup (request->lock);
  run->type = g_strdup (request->type);
  run->caller = sb_caller_new (SB_CALLER_SESSION);
  run->console = sb_console_new ();
  run->held_output = g_string_new (NULL);
  run->mask = sb_mask_new ();
  run->private_accounts = g_ptr_array_new_with_free_func (g_free);
  run->may_ask = request->may_ask;

  if (request->metadata.text != NULL &&
      (run->metadata = sb_metadata_new (request->metadata, NULL, error)) == NULL)
    return NULL;
  if (request->sandbox_id != NULL &&
      (run->sandbox = sb_named_sandbox_claim (runner->sandboxes, request->caller,
                                              request->sandbox_id, error)) == NULL)
    return NULL;

  run->task = (SbTask){
    .id = run->id,
    .tool = run->metadata != NULL ? run->metadata->name : NULL,
    .version = request->version,
    .caller =
        request->origin != NULL ? request->origin : sb_caller_kind_name (request->caller->kind),
    .created_ms = g_get_real_time () / 1000,
  };
  if (!sb_history_add (runner->history, &run->task, error))
    return NULL;

  run->overlay = request->is_rehearsal ? sb_overlay_new (runner->tree, run->id) : NULL;
  run->caller->is_rehearsal = request->is_rehearsal;
  run->identity = (SbCallerRun){
    run->id, run->task.tool, run->mask, (SbSide *) run->overlay, sb_run_may_read_all, run
  };
  run->caller->run = &run->identity;
  g_hash_table_insert (runner->runs, run->id, run);
  sb_lifetime_hold (runner->lifetime);
  sb_run_enter (run, SB_RUN_QUEUED);
  enter_queue (run, request->background);
  return g_steal_pointer (&run);
}

SbRun *
sb_run_of (SbCall *call)
{
  const SbCallerRun *run = sb_call_get_caller (call)->run;

  return run != NULL ? run->user_data : NULL;
}

void
sb_run_watch (SbRun *run, SbRunWatcher *watcher)
{
  run->watchers = g_slist_prepend (run->watchers, watcher);
  sb_run_offer_question (run);
}

void
sb_run_unwatch (SbRun *run, SbRunWatcher *watcher)
{
  run->watchers = g_slist_remove (run->watchers, watcher);
}

void
sb_runs_note_uninstall (SbRunner *runner, const char *tool)
{
  g_autoptr (GList) runs = g_hash_table_get_values (runner->runs);

  for (GList *link = runs; link != NULL; link = link->next)
    {
      SbRun *run = link->data;

      run->uninstalled |= g_strcmp0 (run->task.tool, tool) == 0;
    }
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
  sb_queue_move_to_background (run->runner->engine.queue, &run->ticket);
  if (run->state != SB_RUN_CLOSING && !sb_history_update (run->runner->history, &run->task, &error))
    g_message ("Task %s is not on the disk: %s", run->id, error->message);
}

void
sb_run_cancel (SbRun *run)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The run was cancelled.");

  sb_run_fail (error, run);
}

void
sb_runs_interrupt (SbRunner *runner)
{
  g_autoptr (GList) runs = g_hash_table_get_values (runner->runs);
  g_autoptr (GError) error = g_error_new (
      SB_ERROR, SB_ERROR_INTERRUPTED,
      "The daemon was stopped before this run ended. It may have done part of its work.");

  for (GList *link = runs; link != NULL; link = link->next)
    sb_run_fail (error, link->data);
}
