/* SPDX-License-Identifier: MIT */

/* From a run's outcome to the history, and to those who wait for it. */

#include "base/bounds.h"
#include "base/error-result.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/capability/sandboxes.h"
#include "daemon/policy/result.h"
#include "daemon/run/run-private.h"
#include "files/fiber.h"

void
sb_run_free (SbRun *run)
{
  g_clear_pointer (&run->sandbox, sb_named_sandbox_release);
  g_clear_pointer (&run->metadata, sb_metadata_free);
  g_clear_pointer (&run->arguments, g_bytes_unref);
  g_clear_pointer (&run->uploads, g_hash_table_unref);
  g_clear_pointer (&run->subject, sb_subject_unref);
  g_clear_pointer (&run->asked_subject, sb_subject_unref);
  g_clear_pointer (&run->flow, sb_flow_unref);
  g_clear_pointer (&run->clear_tools, g_hash_table_unref);
  g_clear_pointer (&run->grant, sb_grant_unref);
  if (run->parent == NULL)
    g_clear_pointer (&run->overlay, sb_overlay_free);
  if (run->summary != NULL)
    g_string_free (run->summary, TRUE);
  g_clear_pointer (&run->passwords, sb_mask_free);
  sb_mask_free (run->mask);
  g_bytes_unref (run->source);
  sb_caller_unref (run->caller);
  sb_console_free (run->console);
  g_string_free (run->held_output, TRUE);
  sb_need_clear (&run->asked);
  g_free (run->given_secret_of);
  g_free (run->login);
  g_free (run->login_secret);
  g_free (run->kept_arguments);
  g_free (run->kept_result);
  g_free (run->progress);
  g_free (run->report);
  g_free (run->reason);
  g_free (run->type);
  g_free (run->lock);
  g_free (run->name);
  g_free (run->id);
  g_free (run);
}

static GString *
write_receipt (SbRun *run)
{
  GString *receipt = sb_json_new ('{');

  sb_receipt_write (run->caller->receipt, receipt);
  sb_json_add (receipt, "reason", sb_json_of (run->reason));
  if (run->summary != NULL)
    sb_json_add (receipt, "rehearsal", sb_json_of_string (run->summary));
  if (run->duration_us >= 0)
    sb_json_add_int (receipt, "durationMs", run->duration_us / 1000);
  if (run->peak_bytes > 0)
    sb_json_add_int (receipt, "peakMemoryMb", (gint64) (run->peak_bytes / SB_MIB));
  sb_json_close (receipt, '}');
  return receipt;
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

  sb_receipt_note (run->caller->receipt, SB_REASON ("secret-masked"), notice);
  return mask (run, write_receipt (run));
}

static void
release_session (SbRun *run)
{
  SbSession *session = g_steal_pointer (&run->session);

  if (session != NULL && run->sandbox != NULL && run->keeps_sandbox)
    sb_named_sandbox_return_session (run->sandbox, session);
  else if (session != NULL)
    sb_session_free (session);
}

/* Stores the outcome, hands it to those who wait, and only then spends time on the sandbox. */
static void
conclude (gpointer user_data)
{
  SbRun *run = user_data;
  SbRunner *runner = run->runner;
  g_autoptr (GString) console = mask (run, sb_console_to_json (run->console));
  g_autoptr (GString) report = mask (run, g_string_new (run->report));
  g_autoptr (GString) receipt = write_masked_receipt (run);
  g_autofree char *input = sb_run_write_input (run);
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GSList) watchers = g_steal_pointer (&run->watchers);

  run->task.status = run->outcome;
  run->task.error_code = run->error_code;
  run->task.ended_ms = g_get_real_time () / 1000;
  run->task.receipt = sb_json_of_string (receipt);
  run->task.console = sb_json_of_string (console);
  run->task.result = run->result;
  run->task.report = run->report != NULL ? sb_json_of_string (report) : SB_JSON_NONE;
  run->task.input = sb_json_of (input);
  sb_history_end (runner->history, &run->task, run->detached);
  if (run->summary != NULL)
    sb_run_offer_rehearsal (run);

  if (run->parent != NULL)
    {
      sb_receipt_absorb (run->parent->caller->receipt, run->task.receipt);
      run->parent->children = g_list_remove (run->parent->children, run);
    }

  g_hash_table_remove (runner->runs, run->id);
  sb_task_write (&run->task, json);
  for (GSList *link = watchers; link != NULL; link = link->next)
    {
      SbRunWatcher *watcher = link->data;

      watcher->finished (sb_json_of_string (json), watcher->user_data);
    }
  sb_task_announce (run->task, runner->bus);

  release_session (run);
  sb_queue_leave (runner->engine.queue, &run->ticket);
  sb_run_free (run);
  sb_lifetime_release (runner->lifetime);
}

static void
note_error (SbRun *run, const GError *error)
{
  run->error_code = sb_error_code (error);
  g_free (run->reason);
  run->reason = sb_json_dup (sb_reason_of (error));
}

/* It is queued after all of the run's other work on the fiber. After it, the receipt is whole. */
static void
close_files (gpointer user_data)
{
  SbRun *run = user_data;
  g_autoptr (GError) error = NULL;

  sb_sandboxes_free (run->caller);
  g_clear_pointer (&run->caller->files, sb_access_free);
  if (run->overlay == NULL || run->parent != NULL ||
      sb_run_end_rehearsal (run, g_str_equal (run->outcome, "completed"), &error))
    return;

  g_free (run->kept_result);
  run->result = sb_json_of (run->kept_result = g_string_free (sb_error_to_result (error), FALSE));
  run->outcome = "failed";
  note_error (run, error);
}

static void
stop_children (SbRun *run)
{
  g_autoptr (GList) children = g_list_copy (run->children);
  g_autoptr (GError) error = NULL;

  if (children == NULL)
    return;

  sb_fail (&error,
           g_str_equal (run->outcome, "interrupted") ? SB_ERROR_INTERRUPTED : SB_ERROR_CANCELLED,
           "The run that called it has ended.");
  for (GList *link = children; link != NULL; link = link->next)
    sb_run_fail (error, link->data);
}

/* After this, nothing more is begun in the run's name. */
static void
finish (SbRun *run, const char *outcome, SbJson result, gboolean keeps_sandbox)
{
  run->keeps_sandbox = keeps_sandbox;
  run->outcome = outcome;
  run->result = result;
  sb_run_enter (run, SB_RUN_CLOSING);

  sb_queue_withdraw (run->runner->engine.queue, &run->ticket);
  stop_children (run);
  run->caller->run = NULL;
  g_cancellable_cancel (run->caller->gone);
  sb_sandboxes_stop (run->caller);
  g_clear_pointer (&run->vault_job, sb_vault_job_forget);
  g_clear_pointer (&run->login_call, sb_call_abandon);
  sb_run_drop_question (run);
  sb_run_release_output (run, run->held_output->len);
  run->duration_us = run->session != NULL ? sb_session_get_elapsed_us (run->session) : -1;
  run->peak_bytes = run->session != NULL ? sb_session_get_peak_bytes (run->session) : 0;
  if (run->caller->files == NULL && run->overlay == NULL && run->children == NULL)
    {
      conclude (run);
      return;
    }

  /* The fiber may be busy for a while. Children that are left are ahead of it there. */
  run->result = sb_json_of (run->kept_result = sb_json_dup (result));
  release_session (run);
  sb_fiber_queue (close_files, conclude, run);
}

void
sb_run_fail (const GError *error, gpointer user_data)
{
  SbRun *run = user_data;
  g_autofree char *masked = sb_mask_text (run->mask, error->message);
  g_autoptr (GString) result = sb_error_to_result (
      &(GError){ error->domain, error->code, masked != NULL ? masked : error->message });
  gboolean stopped = g_error_matches (error, SB_ERROR, SB_ERROR_CANCELLED) ||
                     g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED);

  if (run->state == SB_RUN_CLOSING)
    return;

  note_error (run, error);
  finish (run, stopped ? run->error_code : "failed", sb_json_of_string (result), !stopped);
}

void
sb_run_on_returned (SbJson result, gpointer user_data)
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
