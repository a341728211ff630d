/* SPDX-License-Identifier: MIT */

/* A schedule goes round: idle, checking, ready, running. It is looked at only while idle, so no
 * run overlaps the last, and all that fell due meanwhile is one firing. */

#include "scheduler/firing.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "common/host.h"
#include "scheduler/alarm.h"
#include "scheduler/batch.h"
#include "scheduler/connectivity.h"
#include "scheduler/outcome.h"
#include "scheduler/readiness.h"
#include "scheduler/seen.h"
#include "scheduler/timetable.h"

/* A firing that is later than this was missed. */
#define GRACE_S 10

/* Nothing announces an unlocked keyring or a mended file, so a firing that waits asks again. */
#define MAX_RETRY_DELAY_S 60

/* Each try of a run that fails before main() is a task and a notification, so those are rarer. */
#define MAX_RESTART_DELAY_S 3600

static guint review_source;
static gboolean is_stopped;

static void
start_call (SbSchedule *schedule, const char *method, GString *params,
            const sunaba_listener *listener)
{
  schedule->phase = SB_PHASE_RUNNING;
  schedule->call =
      sb_host_call (NULL, method, sb_json_finish (params), listener, sb_schedule_ref (schedule));
}

static void
end_call (SbSchedule *schedule)
{
  schedule->call = NULL;
  schedule->phase = SB_PHASE_IDLE;
  sb_firing_review ();
}

/* The daemon calls main() only after this has returned. So a kill before it loses no file, and
 * one after it gives none twice. */
static void
give_batch (SbSchedule *schedule)
{
  g_autofree char *task_id = sb_json_get_string (sb_json_of (schedule->last_run), "taskId");
  g_autoptr (GError) error = NULL;

  if (!sb_batch_give (schedule->batch, task_id, &error))
    {
      sb_notify (schedule, "waits-for-disk", error->message, NULL);
      sb_host->cancel (schedule->call);
      return;
    }

  g_clear_pointer (&schedule->batch, sb_batch_free);
  schedule->n_false_starts = 0;
  if (sb_seen_count_due (schedule->id) == 0)
    sb_schedule_set_due (schedule, FALSE);
}

/* After a run that did not get as far as main(). Its files are still due. */
static void
keep_batch (SbSchedule *schedule)
{
  g_clear_pointer (&schedule->batch, sb_batch_free);
  schedule->n_false_starts++;
  schedule->waits_for = "another try";
  schedule->retry_delay_s = MIN (1 << MIN (2 * schedule->n_false_starts, 16), MAX_RESTART_DELAY_S);
  schedule->retry = sb_now () + schedule->retry_delay_s;
}

static void
on_run_event (const char *name, const sunaba_message *event, void *user_data)
{
  SbSchedule *schedule = user_data;

  if (g_str_equal (name, "task"))
    sb_outcome_update (schedule, sb_message_json (event), NULL);
  else if (g_str_equal (name, "main") && schedule->batch != NULL)
    give_batch (schedule);
}

static void
end_run (SbSchedule *schedule, SbJson task, const sunaba_error *error)
{
  if (schedule->batch != NULL)
    keep_batch (schedule);
  sb_outcome_update (schedule, task, error);
}

static void
on_run_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autoptr (SbSchedule) schedule = user_data;

  end_call (schedule);
  end_run (schedule, sb_message_json (result), error);
}

/* Calls @method with the tool, and its arguments with the files of @batch, which may be NULL. */
static void
call_with_arguments (SbSchedule *schedule, const char *method, GString *params,
                     const SbBatch *batch, const sunaba_listener *listener)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *arguments = sb_timetable_read_arguments (schedule, G_MAXINT64, &error);
  g_autofree char *with_files =
      batch != NULL ? sb_batch_add_to (batch, sb_json_of (arguments)) : NULL;

  sb_json_add_string (params, "name", schedule->tool);
  sb_json_add (params, "arguments", sb_json_of (with_files != NULL ? with_files : arguments));
  if (error == NULL)
    start_call (schedule, method, params, listener);
  else
    end_run (schedule, SB_JSON_NONE, &(sunaba_error){ sb_error_code (error), error->message });
}

static void
start_run (SbSchedule *schedule)
{
  static const sunaba_listener listener = { on_run_event, on_run_done };
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "origin", "schedule");
  if (schedule->version != 0)
    sb_json_add_int (params, "version", schedule->version);
  call_with_arguments (schedule, "unattended.run", params, schedule->batch, &listener);
}

static void
check_batch (SbSchedule *schedule, const SbBatch *batch, const sunaba_listener *listener)
{
  g_autoptr (GString) params = sb_json_new ('{');

  call_with_arguments (schedule, "unattended.check-arguments", params, batch, listener);
}

/* A tool that takes no file at all leaves them due. */
static void
on_fit_known (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autoptr (SbSchedule) schedule = user_data;

  end_call (schedule);
  if (error != NULL || is_stopped || schedule->is_removed)
    end_run (schedule, SB_JSON_NONE,
             error != NULL ? error : &(sunaba_error){ "cancelled", "The run did not start." });
  else
    start_run (schedule);
}

static void check_files (SbSchedule *schedule);

/* One file that the tool's inputSchema refuses must not take the others with it. The batch shrinks
 * until it fits, or is that file alone, whose run then tells the user. */
static void
on_files_checked (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  static const sunaba_listener listener = { .done = on_fit_known };
  g_autoptr (SbSchedule) schedule = user_data;
  g_autoptr (SbBatch) example = sb_batch_new_example (schedule);

  if (error == NULL || !g_str_equal (error->code, "invalid_arguments") || is_stopped ||
      schedule->is_removed)
    {
      on_fit_known (result, error, g_steal_pointer (&schedule));
      return;
    }

  end_call (schedule);
  if (sb_batch_halve (schedule->batch))
    check_files (schedule);
  else
    check_batch (schedule, example, &listener);
}

static void
check_files (SbSchedule *schedule)
{
  static const sunaba_listener listener = { .done = on_files_checked };

  check_batch (schedule, schedule->batch, &listener);
}

/* For a run that was under way when the last daemon died. The history knows how far it got. */
static void
recover_run (SbSchedule *schedule)
{
  static const sunaba_listener listener = { .done = on_run_done };
  SbJson task_id = sb_json_get (sb_json_of (schedule->last_run), "taskId");
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add (params, "taskId", task_id);
  if (task_id.text != NULL)
    start_call (schedule, "tasks.wait", params, &listener);
  else
    sb_outcome_update (
        schedule, SB_JSON_NONE,
        &(sunaba_error){ "interrupted", "The daemon ended as the run was to start." });
}

/* @advice is for the user, if they have to act. */
static void
wait_for (SbSchedule *schedule, const char *what, const char *advice)
{
  gint64 now = sb_now ();
  gint64 regular =
      schedule->folder == NULL ? sb_cron_next (&schedule->cron, schedule->zone, now) : SB_NEVER;
  g_autofree char *event = g_strconcat ("waits-for-", what, NULL);

  if (advice != NULL && g_strcmp0 (what, schedule->waits_for) != 0)
    sb_notify (schedule, event, advice, NULL);
  if (g_strcmp0 (what, schedule->waits_for) != 0)
    sb_announce_change ();

  schedule->waits_for = what;
  schedule->retry_delay_s = CLAMP (schedule->retry_delay_s * 2, 1, MAX_RETRY_DELAY_S);
  schedule->retry = MIN (now + schedule->retry_delay_s, regular);
}

static void
on_network_changed (void)
{
  GPtrArray *all = sb_timetable_get_all ();

  for (guint i = 0; i < all->len; i++)
    ((SbSchedule *) all->pdata[i])->retry = 0;

  sb_firing_review ();
}

static gboolean
should_wait_for_network (const SbSchedule *schedule, SbJson hosts)
{
  return schedule->is_late && sb_connectivity_is_missing (hosts, on_network_changed) &&
         !(sb_connectivity_is_uncertain () && schedule->retry_delay_s == MAX_RETRY_DELAY_S);
}

/* A run at a set time just fails for what it lacks. A watch's would take its files with it. */
static gboolean
hold_back_files (SbSchedule *schedule, const SbReadiness *readiness)
{
  g_autofree char *settings = sb_json_join (readiness->missing_settings);
  g_autofree char *account_problem = sb_json_to_string (readiness->account_problem);
  g_autofree char *how_to_set = g_strdup_printf (
      "Files have arrived, and the tool needs the settings: %s. Enter each with: sunaba settings set %s KEY",
      settings, schedule->tool);
  g_autofree char *how_to_approve = g_strdup_printf (
      "Files have arrived, and the tool needs your approval. Review it with: sunaba approve %s",
      schedule->tool);

  schedule->lacks_account =
      sb_json_count (readiness->missing_settings) == 0 && account_problem != NULL;
  if (readiness->error != NULL)
    wait_for (schedule, "tool", readiness->error->message);
  else if (!sb_json_is_true (sb_json_get (readiness->permissions, "fsEnabled")))
    wait_for (schedule, "tool", SB_WATCH_NEEDS_FILES);
  else if (sb_json_count (readiness->missing_settings) > 0)
    wait_for (schedule, "settings", how_to_set);
  else if (account_problem != NULL)
    wait_for (schedule, "settings", account_problem);
  else if (!readiness->is_approved)
    wait_for (schedule, "approval", how_to_approve);
  else
    return FALSE;

  return TRUE;
}

/* Any other error is left for the run to meet, and to report. */
static void
decide (SbSchedule *schedule, const SbReadiness *readiness)
{
  const sunaba_error *error = readiness->error;

  if (error != NULL && g_str_equal (error->code, "invalid_config"))
    wait_for (schedule, "configuration", error->message);
  else if (readiness->key_problem != NULL)
    wait_for (schedule, "keyring", readiness->key_problem);
  else if (schedule->folder != NULL && hold_back_files (schedule, readiness))
    return;
  else if (should_wait_for_network (schedule, readiness->hosts))
    wait_for (schedule, "network", NULL);
  else
    schedule->phase = SB_PHASE_READY;
}

static gboolean
waits_for_user (const SbSchedule *schedule)
{
  return schedule->phase == SB_PHASE_IDLE && (g_strcmp0 (schedule->waits_for, "approval") == 0 ||
                                              g_strcmp0 (schedule->waits_for, "settings") == 0);
}

static void
on_checked (SbSchedule *schedule, const SbReadiness *readiness)
{
  const char *awaited = schedule->waits_for;
  gboolean is_same = schedule->version == readiness->version;

  schedule->version = readiness->version;
  schedule->batch_limit = sb_batch_get_limit (readiness->input_schema);
  end_call (schedule);
  if (is_stopped || schedule->is_removed)
    return;

  /* If a check that did not ask has found something new, the next one asks. */
  decide (schedule, readiness);
  is_same &= g_strcmp0 (awaited, schedule->waits_for) == 0;
  schedule->has_asked = waits_for_user (schedule) && (!schedule->has_asked || is_same);
}

static void
start_checking (SbSchedule *schedule, gboolean is_late)
{
  schedule->is_late = is_late;
  schedule->phase = SB_PHASE_CHECKING;
  sb_readiness_check (schedule, on_checked);
}

static void
handle_time (SbSchedule *schedule, gint64 now)
{
  gint64 recent = now - GRACE_S - 1;
  gboolean has_one_on_time =
      sb_cron_next (&schedule->cron, schedule->zone, MAX (schedule->settled, recent)) <= now;

  if (!schedule->catches_up && !has_one_on_time)
    {
      schedule->skipped = schedule->next;
      sb_schedule_settle (schedule, now);
      sb_timetable_note (schedule);
      return;
    }

  /* Only a late firing waits for the network or the keyring. Once the next regular firing is due,
   * it stops waiting and runs. So if the network only seems to be down, or the key is lost for
   * good, the user sees a run or its failure rather than a schedule that is silent. */
  start_checking (schedule, schedule->catches_up && schedule->next <= recent &&
                                !(has_one_on_time && schedule->waits_for != NULL));
}

/* Files keep, so a watch waits for all that a late firing waits for. */
static void
handle_due (SbSchedule *schedule, gint64 now)
{
  if (schedule->folder != NULL)
    start_checking (schedule, TRUE);
  else
    handle_time (schedule, now);
}

/* Returns whether a watch has files for a run. */
static gboolean
take_batch (SbSchedule *schedule)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SbBatch) batch = sb_batch_new (schedule, schedule->batch_limit, &error);

  if (batch == NULL)
    wait_for (schedule, "disk", error->message);
  else if (sb_batch_is_empty (batch))
    sb_schedule_set_due (schedule, FALSE);
  else
    schedule->batch = g_steal_pointer (&batch);

  return schedule->batch != NULL;
}

/* The record comes first: a kill between the two loses a run, and never repeats one. */
static void
fire_ready (GPtrArray *all, gint64 now)
{
  g_autoptr (GPtrArray) ready = g_ptr_array_new ();
  g_autofree char *last_run = sb_outcome_new (now);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < all->len; i++)
    {
      SbSchedule *schedule = all->pdata[i];

      if (schedule->phase != SB_PHASE_READY)
        continue;

      schedule->phase = SB_PHASE_IDLE;
      if (!schedule->is_paused && schedule->next <= now &&
          (schedule->folder == NULL || take_batch (schedule)))
        g_ptr_array_add (ready, schedule);
    }

  if (ready->len > 0)
    sb_timetable_record_firings (ready, now, last_run, &error);

  for (guint i = 0; i < ready->len; i++)
    if (error == NULL)
      (((SbSchedule *) ready->pdata[i])->batch != NULL ? check_files : start_run) (ready->pdata[i]);
    else
      {
        g_clear_pointer (&((SbSchedule *) ready->pdata[i])->batch, sb_batch_free);
        wait_for (ready->pdata[i], "disk", error->message);
      }
}

static void
warn_once (SbSchedule *schedule, gint64 now)
{
  g_autofree char *warning = schedule->has_warned ? NULL : sb_schedule_get_warning (schedule, now);

  if (warning == NULL)
    return;

  schedule->has_warned = TRUE;
  sb_notify (schedule, schedule->problem != NULL ? "not-firing" : "clock-went-back", warning,
             schedule->problem);
}

/* When the schedule next needs a look. No retry is set further ahead than its delay. If one
 * is, the clock has been set back since, and the retry is ignored. */
static gint64
get_wake_time (const SbSchedule *schedule, gint64 now)
{
  if (schedule->phase != SB_PHASE_IDLE || schedule->is_paused)
    return SB_NEVER;

  return schedule->retry > now + MAX (schedule->retry_delay_s, MAX_RETRY_DELAY_S)
             ? schedule->next
             : MAX (schedule->next, schedule->retry);
}

static gboolean
review (gpointer user_data)
{
  GPtrArray *all = sb_timetable_get_all ();
  g_autoptr (GError) error = NULL;
  gint64 now = sb_now ();
  gint64 earliest = SB_NEVER;

  review_source = 0;
  fire_ready (all, now);
  for (guint i = 0; i < all->len; i++)
    {
      SbSchedule *schedule = all->pdata[i];
      gint64 wake_time;

      if (schedule->phase == SB_PHASE_IDLE && sb_outcome_is_open (schedule))
        recover_run (schedule);
      if (get_wake_time (schedule, now) <= now)
        handle_due (schedule, now);
      if (!schedule->is_paused)
        warn_once (schedule, now);

      wake_time = get_wake_time (schedule, now);
      earliest = MIN (earliest, wake_time);
    }

  if (all->len == 0)
    sb_alarm_close ();
  else if (sb_alarm_open (sb_firing_review, &error))
    sb_alarm_set (earliest);
  else
    sb_notify (all->pdata[0], "not-firing", error->message, error);

  return G_SOURCE_REMOVE;
}

void
sb_firing_review (void)
{
  if (review_source == 0 && !is_stopped)
    review_source = g_idle_add_full (G_PRIORITY_DEFAULT, review, NULL, NULL);
}

void
sb_firing_stop (void)
{
  GPtrArray *all = sb_timetable_get_all ();

  is_stopped = TRUE;
  sb_clear_source (&review_source);
  sb_alarm_close ();
  sb_connectivity_stop ();
  for (guint i = 0; all != NULL && i < all->len; i++)
    if (((SbSchedule *) all->pdata[i])->call != NULL)
      sb_host->cancel (((SbSchedule *) all->pdata[i])->call);
}
