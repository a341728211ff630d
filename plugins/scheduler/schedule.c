/* SPDX-License-Identifier: MIT */

#include "scheduler/schedule.h"

#include "base/json-writer.h"
#include "scheduler/zone.h"

#define N_NEXT_RUNS 3

/* A clock that is put back by less is simply waited for. */
#define FAR_AHEAD_S (G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND)

SbSchedule *
sb_schedule_new (const char *id, const char *tool, const char *expression, const char *zone_name,
                 gint64 settled)
{
  SbSchedule *schedule = g_rc_box_new0 (SbSchedule);

  schedule->id = g_strdup (id);
  schedule->tool = g_strdup (tool);
  schedule->expression = g_strdup (expression);
  if (sb_cron_parse (expression, &schedule->cron, &schedule->problem))
    schedule->zone = sb_zone_find (zone_name, &schedule->problem);
  if (schedule->zone == NULL)
    schedule->zone = g_time_zone_new_utc ();

  schedule->zone_name =
      g_strdup (zone_name != NULL ? zone_name : g_time_zone_get_identifier (schedule->zone));
  sb_schedule_settle (schedule, settled);
  return schedule;
}

SbSchedule *
sb_schedule_new_watch (const char *id, const char *tool, const char *folder, const char *glob)
{
  SbSchedule *schedule = g_rc_box_new (SbSchedule);

  *schedule = (SbSchedule){ .id = g_strdup (id),
                            .tool = g_strdup (tool),
                            .expression = g_strdup (""),
                            .zone_name = g_strdup (""),
                            .folder = g_strdup (folder),
                            .glob = g_strdup (glob),
                            .catches_up = TRUE,
                            .zone = g_time_zone_new_utc (),
                            .next = SB_NEVER };
  schedule->pattern = sb_pattern_new (glob, &schedule->problem);
  return schedule;
}

SbSchedule *
sb_schedule_ref (SbSchedule *schedule)
{
  return g_rc_box_acquire (schedule);
}

static void
schedule_clear (gpointer data)
{
  SbSchedule *schedule = data;

  g_clear_error (&schedule->problem);
  g_time_zone_unref (schedule->zone);
  g_free (schedule->id);
  g_free (schedule->tool);
  g_free (schedule->expression);
  g_free (schedule->zone_name);
  g_free (schedule->folder);
  g_free (schedule->glob);
  g_free (schedule->last_run);
  g_free (schedule->trouble);
  g_clear_pointer (&schedule->pattern, sb_pattern_free);
}

void
sb_schedule_unref (SbSchedule *schedule)
{
  g_rc_box_release_full (schedule, schedule_clear);
}

static gint64
find_next (const SbSchedule *schedule, gint64 after)
{
  return schedule->problem == NULL ? sb_cron_next (&schedule->cron, schedule->zone, after)
                                   : SB_NEVER;
}

void
sb_schedule_settle (SbSchedule *schedule, gint64 time)
{
  if (schedule->folder == NULL)
    {
      schedule->settled = time;
      schedule->next = find_next (schedule, time);
    }

  schedule->waits_for = NULL;
  schedule->retry = schedule->retry_delay_s = 0;
  schedule->has_warned = schedule->has_asked = FALSE;
}

static void
swap (gpointer a, gpointer b)
{
  gpointer first = *(gpointer *) a;

  *(gpointer *) a = *(gpointer *) b;
  *(gpointer *) b = first;
}

void
sb_schedule_take_trigger (SbSchedule *schedule, SbSchedule *other)
{
  swap (&schedule->expression, &other->expression);
  swap (&schedule->zone_name, &other->zone_name);
  swap (&schedule->zone, &other->zone);
  swap (&schedule->folder, &other->folder);
  swap (&schedule->glob, &other->glob);
  swap (&schedule->pattern, &other->pattern);
  swap (&schedule->problem, &other->problem);
  schedule->cron = other->cron;
  schedule->settled = other->settled;
  schedule->next = SB_NEVER;
  schedule->lacks_folder = FALSE;
}

void
sb_schedule_set_due (SbSchedule *schedule, gboolean is_due)
{
  schedule->next = is_due ? 0 : SB_NEVER;
}

gboolean
sb_schedule_is_ahead (const SbSchedule *schedule, gint64 now)
{
  return schedule->settled - now > FAR_AHEAD_S;
}

char *
sb_schedule_get_warning (const SbSchedule *schedule, gint64 now)
{
  if (schedule->problem != NULL)
    return g_strdup (schedule->problem->message);
  if (!sb_schedule_is_ahead (schedule, now))
    return NULL;

  return g_strdup_printf ("The clock has gone back, and nothing fires until it has caught up. If "
                          "it is right now, start from here with: sunaba schedule resume %s",
                          schedule->id);
}

void
sb_schedule_write_times (const SbSchedule *schedule, gint64 after, gint64 count, GString *out)
{
  sb_json_add_string (out, "timezone", schedule->zone_name);
  sb_json_open (out, "nextRuns", '[');
  while (count-- > 0 && (after = find_next (schedule, after)) != SB_NEVER)
    sb_zone_add_time (schedule->zone, out, NULL, after);
  sb_json_close (out, ']');
}

void
sb_schedule_write_trigger (const SbSchedule *schedule, GString *out)
{
  g_autofree char *watch =
      sb_json_object ("path", schedule->folder, "pattern", schedule->glob, NULL);

  if (schedule->folder != NULL)
    sb_json_add (out, "watch", sb_json_of (watch));
  else
    sb_json_add_string (out, "cron", schedule->expression);
}

static const char *
get_awaited (const SbSchedule *schedule, gint64 now)
{
  if (schedule->lacks_folder)
    return "folder";
  if (schedule->next > now)
    return NULL;

  return schedule->phase == SB_PHASE_RUNNING ? "last run" : schedule->waits_for;
}

static const char *
get_warning_code (const SbSchedule *schedule, gint64 now)
{
  if (schedule->problem != NULL)
    return "invalid";
  if (sb_schedule_is_ahead (schedule, now))
    return "clock";
  if (schedule->trouble == NULL)
    return NULL;

  return schedule->is_unreadable ? "unreadable" : "polling";
}

void
sb_schedule_write (const SbSchedule *schedule, gint64 now, GString *out)
{
  g_autofree char *warning = sb_schedule_get_warning (schedule, now);
  const char *awaited = schedule->is_paused ? NULL : get_awaited (schedule, now);

  sb_json_add_string (out, "scheduleId", schedule->id);
  sb_json_add_string (out, "name", schedule->tool);
  sb_schedule_write_trigger (schedule, out);
  if (schedule->folder == NULL)
    {
      sb_schedule_write_times (schedule, MAX (now, schedule->settled),
                               schedule->is_paused ? 0 : N_NEXT_RUNS, out);
      sb_json_add_boolean (out, "catchUp", schedule->catches_up);
    }
  sb_json_add_boolean (out, "paused", schedule->is_paused);
  sb_json_add (out, "lastRun", sb_json_of (schedule->last_run));
  if (schedule->skipped != 0)
    sb_zone_add_time (schedule->zone, out, "lastSkipped", schedule->skipped);
  sb_json_add_string (out, "waitingFor", awaited);
  if (schedule->lacks_account && g_strcmp0 (awaited, "settings") == 0)
    sb_json_add_boolean (out, "lacksAccount", TRUE);
  sb_json_add_string (out, "warning", warning != NULL ? warning : schedule->trouble);
  sb_json_add_string (out, "warningCode", get_warning_code (schedule, now));
}
