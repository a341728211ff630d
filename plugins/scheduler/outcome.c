/* SPDX-License-Identifier: MIT */

#include "scheduler/outcome.h"

#include "base/json-writer.h"
#include "base/reason.h"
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

/* Without a plugin that notifies, the log and the listing still tell. */
static void
tell (const SbSchedule *schedule, const char *event, const char *text, SbJson reason, SbJson task)
{
  g_autofree char *line =
      sb_json_object ("tool", schedule->tool, "event", event, "text", text, NULL);
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "tool", schedule->tool);
  sb_json_add_string (params, "event", event);
  sb_json_add (params, "reason", reason);
  sb_json_add (params, "task", task);
  sb_host->log (sb_context, line);
  sb_host_tell ("notify", sb_json_finish (params));
}

/* The daemon announces a change as a method ends, so there is one that does nothing else. */
void
sb_announce_change (void)
{
  sb_host_tell ("scheduler.announce", sb_json_of ("{}"));
}

void
sb_notify (const SbSchedule *schedule, const char *event, const char *text, const GError *cause)
{
  tell (schedule, event, text, sb_reason_of (cause), SB_JSON_NONE);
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

static void
write_cause (SbJson task, const sunaba_error *error, GString *out)
{
  g_autofree char *code = sb_json_get_string (task, "errorCode");

  sb_json_add_string (out, "errorCode", error != NULL ? error->code : code);
  sb_json_add (out, "reason",
               error != NULL ? sb_reason_of (error)
                             : sb_json_get (sb_json_get (task, "receipt"), "reason"));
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
  write_cause (task, error, out);
  sb_json_close (out, '}');

  g_free (schedule->last_run);
  schedule->last_run = g_string_free (out, FALSE);
  sb_timetable_note (schedule);
  if (failure != NULL)
    tell (schedule, "run-failed", failure, sb_reason_of (error), task);
}
