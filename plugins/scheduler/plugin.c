/* SPDX-License-Identifier: MIT */

/* The plugin's methods. manifest.json describes them. */

#include "base/json-writer.h"
#include "common/host.h"
#include "scheduler/alarm.h"
#include "scheduler/edit.h"
#include "scheduler/firing.h"
#include "scheduler/request.h"
#include "scheduler/seen.h"
#include "scheduler/timetable.h"
#include "scheduler/watches.h"
#include "scheduler/zone.h"

#define MAX_LISTED_ARGUMENT_BYTES 4096

/* Adds members to @out, an open object, or fails. */
typedef gboolean Method (SbJson params, GString *out, GError **error);

static void
answer (sunaba_call *call, Method *method, SbJson params)
{
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (!sb_timetable_load (&error) || !method (params, out, &error))
    {
      sb_host_fail (call, error);
      return;
    }

  sb_firing_review ();
  if (sb_watches_update ())
    sb_watches_complete (call, sb_json_finish (out));
  else
    sb_host_complete (call, sb_json_finish (out));
}

static gboolean
add_checked (SbJson params, GString *out, GError **error)
{
  g_autoptr (SbSchedule) schedule = sb_request_read (params, error);

  if (schedule == NULL || !sb_timetable_add (schedule, sb_json_get (params, "arguments"), error))
    return FALSE;

  sb_schedule_write (schedule, schedule->settled, out);
  return TRUE;
}

static void
on_checked (sunaba_call *call, SbJson params)
{
  answer (call, add_checked, params);
}

static void
write_in_full (const SbSchedule *schedule, gint64 max_argument_bytes, GString *out)
{
  g_autofree char *arguments = sb_timetable_read_arguments (schedule, max_argument_bytes, NULL);
  gint64 n_due = schedule->folder != NULL ? sb_seen_count_due (schedule->id) : 0;

  sb_schedule_write (schedule, sb_now (), out);
  if (n_due > 0)
    sb_json_add_int (out, "waitingFiles", n_due);
  sb_json_add (out, "arguments", sb_json_of (arguments));
}

static gboolean
list (SbJson params, GString *out, GError **error)
{
  GPtrArray *all = sb_timetable_get_all ();

  sb_json_open (out, "schedules", '[');
  for (guint i = 0; i < all->len; i++)
    {
      sb_json_open (out, NULL, '{');
      write_in_full (all->pdata[i], MAX_LISTED_ARGUMENT_BYTES, out);
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
  return TRUE;
}

static SbSchedule *
find (SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "scheduleId");

  return sb_timetable_find (id, error);
}

static gboolean
get_one (SbJson params, GString *out, GError **error)
{
  const SbSchedule *schedule = find (params, error);

  if (schedule != NULL)
    write_in_full (schedule, G_MAXINT64, out);
  return schedule != NULL;
}

/* It may have been removed while the edit was checked. */
static gboolean
edit_checked (SbJson params, GString *out, GError **error)
{
  SbSchedule *schedule = find (params, error);

  if (schedule == NULL || !sb_edit_apply (schedule, params, error))
    return FALSE;

  write_in_full (schedule, MAX_LISTED_ARGUMENT_BYTES, out);
  return TRUE;
}

static void
on_edit_checked (sunaba_call *call, SbJson params)
{
  answer (call, edit_checked, params);
}

static void
check_edit (sunaba_call *call, SbJson changes)
{
  g_autoptr (GError) error = NULL;
  const SbSchedule *schedule = sb_timetable_load (&error) ? find (changes, &error) : NULL;
  g_autofree char *params = schedule != NULL ? sb_edit_complete (schedule, changes, &error) : NULL;

  if (params != NULL)
    sb_request_check (call, sb_json_of (params), on_edit_checked);
  else
    sb_host_fail (call, error);
}

static gboolean
remove_one (SbJson params, GString *out, GError **error)
{
  g_autoptr (GPtrArray) schedules = g_ptr_array_new ();
  SbSchedule *schedule = find (params, error);

  if (schedule == NULL)
    return FALSE;

  sb_json_add_string (out, "scheduleId", schedule->id);
  g_ptr_array_add (schedules, schedule);
  return sb_timetable_remove (schedules, NULL, error);
}

static gboolean
pause_one (SbJson params, GString *out, GError **error)
{
  SbSchedule *schedule = find (params, error);

  if (schedule == NULL || !sb_timetable_set_paused (schedule, TRUE, schedule->settled, error))
    return FALSE;

  sb_schedule_write (schedule, sb_now (), out);
  return TRUE;
}

/* What fell in a pause was not missed, and is not made up for. */
static gboolean
resume_one (SbJson params, GString *out, GError **error)
{
  SbSchedule *schedule = find (params, error);
  gint64 now = sb_now ();
  gboolean starts_anew;

  if (schedule == NULL)
    return FALSE;

  starts_anew =
      sb_schedule_is_ahead (schedule, now) || (schedule->is_paused && schedule->settled < now);
  if (!sb_timetable_set_paused (schedule, FALSE, starts_anew ? now : schedule->settled, error))
    return FALSE;

  sb_schedule_write (schedule, now, out);
  return TRUE;
}

static gboolean
preview (SbJson params, GString *out, GError **error)
{
  g_autoptr (SbSchedule) schedule = sb_request_read (params, error);
  g_autofree char *from = sb_json_get_string (params, "from");
  gint64 after = sb_now ();

  if (schedule == NULL ||
      (from != NULL && !sb_zone_parse_time (schedule->zone, from, &after, error)))
    return FALSE;

  sb_schedule_write_times (schedule, after, sb_json_to_int (sb_json_get (params, "count"), 1), out);
  return TRUE;
}

/* Names the schedules from the index @first on, if there are any. */
static void
write_briefly (GString *out, const char *key, GPtrArray *schedules, guint first)
{
  if (first == schedules->len)
    return;

  sb_json_open (out, key, '[');
  for (guint i = first; i < schedules->len; i++)
    {
      const SbSchedule *schedule = schedules->pdata[i];

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "scheduleId", schedule->id);
      sb_schedule_write_trigger (schedule, out);
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
}

static gboolean
end_with_tool (SbJson name, const char *shelf, GString *out, GError **error)
{
  g_autoptr (GPtrArray) ended = g_ptr_array_new ();
  GPtrArray *all = sb_timetable_get_all ();

  for (guint i = 0; i < all->len; i++)
    if (sb_json_equals (name, ((SbSchedule *) all->pdata[i])->tool))
      g_ptr_array_add (ended, all->pdata[i]);

  write_briefly (out, "endedSchedules", ended, 0);
  return ended->len == 0 || sb_timetable_remove (ended, shelf, error);
}

/* A new version may have what a watch has been waiting for. */
static void
end_waits (SbJson name)
{
  GPtrArray *all = sb_timetable_get_all ();

  for (guint i = 0; i < all->len; i++)
    {
      SbSchedule *schedule = all->pdata[i];

      if (schedule->folder != NULL && sb_json_equals (name, schedule->tool))
        sb_schedule_settle (schedule, schedule->settled);
    }
}

/* What fell while the tool was uninstalled was not missed, and is not made up for. */
static gboolean
follow_tool (SbJson params, GString *out, GError **error)
{
  g_autofree char *shelf = sb_json_get_string (params, "shelf");
  guint n_before = sb_timetable_get_all ()->len;

  if (sb_json_is_true (sb_json_get (params, "removed")))
    return end_with_tool (sb_json_get (params, "name"), shelf, out, error);
  if (shelf != NULL && !sb_timetable_restore (shelf, sb_now (), error))
    return FALSE;

  end_waits (sb_json_get (params, "name"));
  write_briefly (out, "restoredSchedules", sb_timetable_get_all (), n_before);
  return TRUE;
}

static gboolean
delete_shelf (SbJson params, GString *out, GError **error)
{
  g_autofree char *shelf = sb_json_get_string (params, "shelf");

  return sb_timetable_delete_shelf (shelf, error);
}

/* Every answer loads the timetable and reviews it, which is all that starting takes. */
static gboolean
start (SbJson params, GString *out, GError **error)
{
  return TRUE;
}

static void
invoke (sunaba_call *call, const char *name, const sunaba_message *params)
{
  static const struct
  {
    const char *name;
    Method *method;
  } methods[] = {
    { "scheduler.get", get_one },
    { "scheduler.list", list },
    { "scheduler.next", preview },
    { "scheduler.pause", pause_one },
    { "scheduler.remove", remove_one },
    { "scheduler.resume", resume_one },
    { "scheduler.shelf-deleted", delete_shelf },
    { "scheduler.start", start },
    { "scheduler.tools-changed", follow_tool },
  };

  if (g_str_equal (name, "scheduler.add"))
    sb_request_check (call, sb_message_json (params), on_checked);
  else if (g_str_equal (name, "scheduler.edit"))
    check_edit (call, sb_message_json (params));
  else if (g_str_equal (name, "scheduler.announce"))
    sb_host_complete (call, sb_json_of ("{}"));
  else if (g_str_equal (name, "scheduler.stop"))
    {
      sb_firing_stop ();
      sb_watches_stop (call);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (g_str_equal (name, methods[i].name))
      answer (call, methods[i].method, sb_message_json (params));
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 2,
  .init = sb_plugin_init,
  .invoke = invoke,
  .shutdown = sb_timetable_close,
};
