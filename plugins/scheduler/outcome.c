/* SPDX-License-Identifier: MIT */

#include "scheduler/outcome.h"

#include "base/json-writer.h"
#include "common/host.h"
#include "scheduler/timetable.h"
#include "scheduler/zone.h"

#define MAX_ERROR_CHARS 300

char *
sb_outcome_new (gint64 now)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  GString *out = sb_json_new ('{');

  sb_zone_add_time (utc, out, "firedAt", now);
  sb_json_add_string (out, "status", "running");
  return sb_json_end (out);
}

gboolean
sb_outcome_is_open (const SbSchedule *schedule)
{
  return sb_json_equals (sb_json_get (sb_json_of (schedule->last_run), "status"), "running");
}

static void
on_notified (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  /* Without a plugin that notifies, the log and the listing still tell. */
}

void
sb_notify (const SbSchedule *schedule, const char *title, const char *body)
{
  static const sunaba_listener listener = { .done = on_notified };
  g_autofree char *params =
      sb_json_object ("tool", schedule->tool, "title", title, "body", body, NULL);

  sb_host->log (sb_context, params);
  sb_host_call (NULL, "notify", sb_json_of (params), &listener, NULL);
}

static char *
describe_failure (SbJson task)
{
  SbJsonIter blocks = sb_json_iter (sb_json_get (sb_json_get (task, "result"), "content"));
  SbJson block;

  while (sb_json_next (&blocks, NULL, &block))
    if (sb_json_equals (sb_json_get (block, "type"), "text"))
      {
        g_autofree char *start =
            sb_json_string_slice (sb_json_get (block, "text"), 0, MAX_ERROR_CHARS);

        return sb_json_to_string (sb_json_of (start));
      }

  return g_strdup ("The tool gave no reason.");
}

void
sb_outcome_update (SbSchedule *schedule, SbJson task, const sunaba_error *error)
{
  g_autofree char *status = sb_json_get_string (task, "status");
  g_autofree char *failure = NULL;
  GString *out = sb_json_new ('{');

  if (error != NULL)
    {
      /* The call is cancelled only as the daemon stops. */
      gboolean is_cut_off =
          g_str_equal (error->code, "interrupted") || g_str_equal (error->code, "cancelled");

      status = g_strdup (is_cut_off ? "interrupted" : "failed");
      failure = g_strdup_printf ("%s: %s", error->code, error->message);
    }
  else if (g_str_equal (status, "failed") || g_str_equal (status, "interrupted"))
    failure = describe_failure (task);

  sb_json_add (out, "firedAt", sb_json_get (sb_json_of (schedule->last_run), "firedAt"));
  sb_json_add_string (out, "status", g_str_equal (status, "queued") ? "running" : status);
  sb_json_add (out, "taskId", sb_json_get (task, "taskId"));
  sb_json_add (out, "version", sb_json_get (task, "version"));
  sb_json_add_string (out, "error", failure);
  sb_json_close (out, '}');

  g_free (schedule->last_run);
  schedule->last_run = g_string_free (out, FALSE);
  sb_timetable_note (schedule);
  if (failure != NULL)
    sb_notify (schedule, "A scheduled run failed", failure);
}
