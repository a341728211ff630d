/* SPDX-License-Identifier: MIT */

/* What a worker reports while it runs. All that is passed on is masked, and
 * bounded, so that no tool can flood a client or the desktop. */

#include "base/json-writer.h"
#include "daemon/policy/result.h"
#include "daemon/run/run-private.h"

/* Progress is passed on this often, after a first burst. */
#define PROGRESS_BURST 100
#define PROGRESS_INTERVAL_US (50 * G_TIME_SPAN_MILLISECOND)

#define MAX_NOTIFICATIONS 100
#define MAX_FAILURES 100
#define MAX_NOTICES 20
#define MAX_TITLE_CHARS 200
#define MAX_BODY_CHARS 1000
#define MAX_REPORT_CHARS 20000

static void
on_progress (SbRun *run, SbJson event)
{
  char *progress = sb_result_read_progress (event);

  if (progress == NULL)
    return;

  g_free (run->progress);
  run->progress = progress;
  if (run->n_progress_events >
      PROGRESS_BURST + sb_session_get_elapsed_us (run->session) / PROGRESS_INTERVAL_US)
    return;

  run->n_progress_events++;
  sb_run_emit (run, "progress", sb_json_of (progress));
  sb_task_announce (sb_run_get_task (run), run->runner->bus);
}

static char *
get_start (SbJson event, const char *key, gsize max_chars)
{
  g_autofree char *slice = sb_json_string_slice (sb_json_get (event, key), 0, max_chars);

  return slice != NULL ? sb_json_to_string (sb_json_of (slice)) : g_strdup ("");
}

static void
on_notification (SbRun *run, SbJson event)
{
  g_autofree char *title = get_start (event, "title", MAX_TITLE_CHARS);
  g_autofree char *body = get_start (event, "body", MAX_BODY_CHARS);
  g_autofree char *line = g_strconcat (title, *body != '\0' ? ": " : "", body, NULL);
  g_autofree char *params =
      sb_json_object ("title", title, "body", body, "tool", run->task.tool, NULL);

  if (run->caller->grant == NULL || run->n_notifications == MAX_NOTIFICATIONS)
    return;

  run->n_notifications++;
  sb_receipt_record (run->caller->receipt, "notifications", line);
  if (run->overlay == NULL)
    sb_bus_call_role (run->runner->bus, "notify", sb_json_of (params), NULL, NULL);
}

/* Adds @event, a string, to a list of the receipt. */
static void
record_line (SbRun *run, const char *list, SbJson event)
{
  g_autofree char *start = sb_json_string_slice (event, 0, MAX_BODY_CHARS);
  g_autofree char *line = sb_json_to_string (sb_json_of (start));

  if (line != NULL)
    sb_receipt_record (run->caller->receipt, list, line);
}

/* Each report replaces the last, and null withdraws it. So a worker can leave one in case the run
 * is ended from outside. */
static void
on_report (SbRun *run, SbJson event)
{
  g_free (run->report);
  run->report = sb_json_string_slice (event, 0, MAX_REPORT_CHARS);
}

void
sb_run_release_output (SbRun *run, gsize length)
{
  g_autoptr (GString) json = g_string_new (NULL);
  g_autofree char *masked = NULL;
  SbJson text;

  sb_json_add_text (json, NULL, run->held_output->str, length);
  g_string_erase (run->held_output, 0, (gssize) length);
  masked = sb_mask_json (run->mask, sb_json_of_string (json));
  text = masked != NULL ? sb_json_of (masked) : sb_json_of_string (json);
  if (length > 0 && sb_console_append (run->console, text))
    sb_run_emit (run, "console", text);
}

void
sb_run_on_event (const char *name, SbJson event, gpointer user_data)
{
  SbRun *run = user_data;
  g_autofree char *masked = NULL;

  if (g_str_equal (name, "console"))
    {
      sb_json_decode (event, run->held_output);
      sb_run_release_output (run, sb_mask_count_settled (run->mask, run->held_output));
      return;
    }

  if ((masked = sb_mask_json (run->mask, event)) != NULL)
    event = sb_json_of (masked);

  if (g_str_equal (name, "progress"))
    on_progress (run, event);
  else if (g_str_equal (name, "notification"))
    on_notification (run, event);
  else if (g_str_equal (name, "report"))
    on_report (run, event);
  else if (g_str_equal (name, "failure") && run->n_failures++ < MAX_FAILURES)
    record_line (run, "failedCalls", event);
  else if (g_str_equal (name, "notice") && run->n_notices++ < MAX_NOTICES)
    record_line (run, "notices", event);
}
