/* SPDX-License-Identifier: MIT */

/* sunaba schedule */

#include "cli/cli.h"
#include "common/trigger-words.h"

/* Takes @params, an object that is still open. */
static char *
call_with_cron (SbCli *cli, const char *method, GString *params, const char *cron, GError **error)
{
  sb_json_add_string (params, "cron", cron);
  sb_json_add_string (params, "timezone", cli->zone);
  sb_json_close (params, '}');
  return sb_cli_call (cli, method, g_string_free (params, FALSE), error);
}

static void
print_detail (const char *label, SbJson value)
{
  g_autofree char *text = sb_json_to_string (value);

  if (text != NULL)
    sb_printf (stdout, "  %-12s %s\n", label, g_strdelimit (text, "\r\n", ' '));
}

static void
print_last_run (SbJson run)
{
  g_autofree char *time = sb_format_time (sb_json_get (run, "firedAt"));
  g_autofree char *status = sb_json_get_string (run, "status");

  sb_printf (stdout, "  %-12s %s, %s\n", "Last run:", time, status);
  print_detail ("Task:", sb_json_get (run, "taskId"));
  print_detail ("Error:", sb_json_get (run, "error"));
}

char *
sb_format_trigger (SbJson schedule)
{
  SbJson watch = sb_json_get (schedule, "watch");
  g_autofree char *path = sb_json_get_string (watch, "path");
  g_autofree char *pattern = sb_json_get_string (watch, "pattern");
  char *text = path != NULL
                   ? g_strconcat ("watches ", path, pattern != NULL ? " for " : NULL, pattern, NULL)
                   : sb_json_get_string (schedule, "cron");

  return g_strdelimit (text, "\r\n", ' ');
}

static void
print_reading (SbJson schedule)
{
  g_autofree char *expression = sb_json_get_string (schedule, "cron");
  g_autofree char *words = NULL;
  SbTiming timing;

  if (expression == NULL || !sb_timing_read (expression, &timing))
    return;

  words = sb_word_trigger (schedule);
  sb_printf (stdout, "  %-12s %s\n", "When:", words);
}

static void
print_schedule (SbJson schedule)
{
  g_autofree char *id = sb_json_get_string (schedule, "scheduleId");
  g_autofree char *name = sb_json_get_string (schedule, "name");
  g_autofree char *trigger = sb_format_trigger (schedule);
  g_autofree char *zone = sb_json_get_string (schedule, "timezone");
  SbJsonIter times = sb_json_iter (sb_json_get (schedule, "nextRuns"));
  g_autofree char *arguments = sb_json_dup (sb_json_get (schedule, "arguments"));
  g_autofree char *n_waiting = sb_json_dup (sb_json_get (schedule, "waitingFiles"));
  SbJson next;

  sb_printf (
      stdout, "%s  %s  %s%s%s%s%s\n", id, name, trigger, zone != NULL ? "  " : "",
      zone != NULL ? zone : "",
      zone == NULL || sb_json_is_true (sb_json_get (schedule, "catchUp")) ? "" : "  (no catch-up)",
      sb_json_is_true (sb_json_get (schedule, "paused")) ? "  (paused)" : "");
  print_reading (schedule);
  if (arguments != NULL)
    sb_printf (stdout, "  %-12s %s\n", "Arguments:", g_strdelimit (arguments, "\r\n", ' '));
  if (sb_json_next (&times, NULL, &next))
    print_detail ("Next run:", next);
  if (sb_json_get (schedule, "lastRun").text != NULL)
    print_last_run (sb_json_get (schedule, "lastRun"));
  print_detail ("Skipped:", sb_json_get (schedule, "lastSkipped"));
  if (n_waiting != NULL)
    sb_printf (stdout, "  %-12s %s\n", "Files due:", n_waiting);
  print_detail ("Waiting for:", sb_json_get (schedule, "waitingFor"));
  print_detail ("Warning:", sb_json_get (schedule, "warning"));
}

/* Takes @schedule, which is NULL after a failure. */
static gboolean
show (SbCli *cli, char *schedule)
{
  g_autofree char *owned = schedule;

  if (owned != NULL && !sb_cli_print_json (cli, owned))
    print_schedule (sb_json_of (owned));

  return owned != NULL;
}

gboolean
sb_command_schedule_add (SbCli *cli, GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *watch = sb_json_object ("path", cli->watch, "pattern", cli->pattern, NULL);

  if (cli->watch != NULL ? cli->args[1] != NULL || cli->zone != NULL || cli->no_catch_up
                         : cli->args[1] == NULL || cli->pattern != NULL)
    {
      g_set_error (
          error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
          "Usage: sunaba schedule add TOOL CRON [--args JSON] [--tz ZONE] [--no-catch-up]\n"
          "       sunaba schedule add TOOL --watch PATH [--pattern GLOB] [--args JSON]");
      return FALSE;
    }

  if (cli->arguments != NULL && !sb_cli_add_arguments (params, cli->arguments, error))
    return FALSE;

  sb_json_add_string (params, "name", cli->args[0]);
  if (cli->watch != NULL)
    sb_json_add (params, "watch", sb_json_of (watch));
  else
    sb_json_add_boolean (params, "catchUp", !cli->no_catch_up);
  return show (
      cli, call_with_cron (cli, "scheduler.add", g_steal_pointer (&params), cli->args[1], error));
}

gboolean
sb_command_schedule_edit (SbCli *cli, GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *watch = sb_json_object ("path", cli->watch, "pattern", cli->pattern, NULL);
  gboolean sets_watch = cli->watch != NULL || cli->pattern != NULL;
  gboolean sets_times =
      cli->args[1] != NULL || cli->zone != NULL || cli->catch_up || cli->no_catch_up;

  if ((sets_watch && sets_times) || (cli->catch_up && cli->no_catch_up) ||
      !(sets_watch || sets_times || cli->arguments != NULL))
    {
      g_set_error (
          error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
          "Give what is to change. The rest stays as it is.\n"
          "Usage: sunaba schedule edit ID [CRON] [--args JSON] [--tz ZONE] [--catch-up|--no-catch-up]\n"
          "       sunaba schedule edit ID [--watch PATH] [--pattern GLOB] [--args JSON]");
      return FALSE;
    }

  if (cli->arguments != NULL && !sb_cli_add_arguments (params, cli->arguments, error))
    return FALSE;

  sb_json_add_string (params, "scheduleId", cli->args[0]);
  if (sets_watch)
    sb_json_add (params, "watch", sb_json_of (watch));
  if (cli->catch_up || cli->no_catch_up)
    sb_json_add_boolean (params, "catchUp", cli->catch_up);
  return show (
      cli, call_with_cron (cli, "scheduler.edit", g_steal_pointer (&params), cli->args[1], error));
}

gboolean
sb_command_schedule_list (SbCli *cli, GError **error)
{
  g_autofree char *result = sb_cli_call (cli, "scheduler.list", g_strdup ("{}"), error);
  SbJson schedules = sb_json_get (sb_json_of (result), "schedules");
  SbJson schedule;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  for (SbJsonIter iter = sb_json_iter (schedules); sb_json_next (&iter, NULL, &schedule);)
    print_schedule (schedule);
  if (sb_json_count (schedules) == 0)
    sb_printf (stderr, "There are no schedules.\n");

  return TRUE;
}

static char *
call_with_id (SbCli *cli, const char *method, GError **error)
{
  return sb_cli_call (cli, method, sb_json_object ("scheduleId", cli->args[0], NULL), error);
}

gboolean
sb_command_schedule_rm (SbCli *cli, GError **error)
{
  g_autofree char *result = call_with_id (cli, "scheduler.remove", error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "Removed %s\n", cli->args[0]);

  return result != NULL;
}

gboolean
sb_command_schedule_pause (SbCli *cli, GError **error)
{
  return show (cli, call_with_id (cli, "scheduler.pause", error));
}

gboolean
sb_command_schedule_resume (SbCli *cli, GError **error)
{
  return show (cli, call_with_id (cli, "scheduler.resume", error));
}

gboolean
sb_command_schedule_next (SbCli *cli, GError **error)
{
  GString *params = sb_json_new ('{');
  g_autofree char *result = NULL;
  g_auto (GStrv) times = NULL;

  sb_json_add_string (params, "from", cli->from);
  sb_json_add_int (params, "count", cli->count);
  result = call_with_cron (cli, "scheduler.next", params, cli->args[0], error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  times = sb_json_to_strv (sb_json_get (sb_json_of (result), "nextRuns"));
  for (char **time = times; *time != NULL; time++)
    sb_printf (stdout, "%s\n", *time);

  return TRUE;
}
