/* SPDX-License-Identifier: MIT */

/* Run Again. */

#include "desktop/pages.h"
#include "desktop/window.h"

static void
on_started (gpointer window, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");

  sb_show_task (id);
}

/* Only the user's answer lets a changed tool run, also if it changes just now. */
static void
start (gpointer window, const char *id, gboolean takes_current)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "taskId", id);
  sb_json_add_boolean (params, "current", takes_current);
  sb_json_add_int (params, "waitMs", 0);
  sb_call (window, "tasks.repeat", sb_json_end (params), on_started);
}

static void
start_current (gpointer window, const char *id)
{
  start (window, id, TRUE);
}

static void
on_described (gpointer window, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");

  /* Its page says why. */
  if (!sb_json_is_true (sb_json_get (task, "canRepeat")))
    sb_show_task (id);
  else if (!sb_json_is_true (sb_json_get (task, "toolHasChanged")))
    start (window, id, FALSE);
  else
    sb_alert_set_response_appearance (
        sb_ask_first (
            window, _ ("Run the Current Version?"),
            _ ("The tool has changed since this run. It would get the same input, but may do something else with it."),
            _ ("_Run"), start_current, id),
        "yes", ADW_RESPONSE_SUGGESTED);
}

void
sb_repeat_task (const char *id)
{
  sb_call (sb_window_present (), "tasks.describe", sb_json_object ("taskId", id, NULL),
           on_described);
}
