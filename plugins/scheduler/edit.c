/* SPDX-License-Identifier: MIT */

#include "scheduler/edit.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "scheduler/alarm.h"
#include "scheduler/request.h"
#include "scheduler/timetable.h"
#include "scheduler/watches.h"

static char *
get_or_keep (SbJson changes, const char *key, const char *present)
{
  char *given = sb_json_get_string (changes, key);

  return given != NULL ? given : g_strdup (present);
}

static gboolean
complete_watch (const SbSchedule *schedule, SbJson changes, GString *out, GError **error)
{
  g_autofree char *path = get_or_keep (changes, "path", schedule->folder);
  g_autofree char *glob = get_or_keep (changes, "pattern", schedule->glob);

  if (path == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The schedule runs at set times. To make it a watch, give a folder too.");

  sb_json_open (out, "watch", '{');
  sb_json_add_string (out, "path", path);
  sb_json_add_string (out, "pattern", g_strcmp0 (glob, "") != 0 ? glob : NULL);
  sb_json_close (out, '}');
  return TRUE;
}

/* Of duplicate keys the last wins, so what the schedule has comes before the changes. */
char *
sb_edit_complete (const SbSchedule *schedule, SbJson changes, GError **error)
{
  g_autoptr (GString) out = sb_json_new ('{');
  GError *failure = NULL;
  g_autofree char *arguments = sb_timetable_read_arguments (schedule, G_MAXINT64, &failure);
  SbJson watch = sb_json_get (changes, "watch");
  gboolean is_watch = watch.text != NULL ||
                      (schedule->folder != NULL && sb_json_get (changes, "cron").text == NULL);

  if (!sb_propagate (failure, error))
    return NULL;

  sb_json_add_string (out, "name", schedule->tool);
  sb_json_add (out, "arguments", sb_json_of (arguments));
  if (!is_watch && schedule->folder == NULL)
    {
      sb_json_add_string (out, "cron", schedule->expression);
      sb_json_add_string (out, "timezone", schedule->zone_name);
      sb_json_add_boolean (out, "catchUp", schedule->catches_up);
    }

  sb_json_add_members (out, changes);
  if (is_watch && !complete_watch (schedule, watch, out, error))
    return NULL;

  return sb_json_end (g_steal_pointer (&out));
}

static gboolean
has_same_trigger (const SbSchedule *a, const SbSchedule *b)
{
  return g_str_equal (a->expression, b->expression) && g_str_equal (a->zone_name, b->zone_name) &&
         g_strcmp0 (a->folder, b->folder) == 0 && g_strcmp0 (a->glob, b->glob) == 0;
}

gboolean
sb_edit_apply (SbSchedule *schedule, SbJson params, GError **error)
{
  g_autoptr (SbSchedule) edited = sb_request_read (params, error);
  gboolean is_retimed;

  if (edited == NULL)
    return FALSE;

  /* A batch names its files within the folder, and they are not recorded as given yet. */
  is_retimed = !has_same_trigger (schedule, edited);
  if (is_retimed && schedule->batch != NULL)
    return sb_fail (error, SB_ERROR_BUSY,
                    "A run of the watch is about to start. Try again once it has.");

  /* What the new times would have fired before now was not missed. */
  edited->settled = is_retimed ? MAX (schedule->settled, sb_now ()) : schedule->settled;
  if (!sb_timetable_store_edit (schedule, edited, sb_json_get (params, "arguments"), error))
    return FALSE;

  schedule->catches_up = edited->catches_up;
  if (is_retimed)
    {
      sb_watches_drop (schedule);
      sb_schedule_take_trigger (schedule, edited);
    }
  sb_schedule_settle (schedule, edited->settled);
  return TRUE;
}
