/* SPDX-License-Identifier: MIT */

/* Finds what "sunaba undo last" means. */

#include "cli/cli.h"

/* So far back, nobody would call it the last. */
#define MAX_PASSED_OVER 1000

/* Whether a later try could put back what a dry run has skipped. */
static gboolean
may_clear_up (SbJson skipped)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (skipped); sb_json_next (&iter, NULL, &item);)
    if (sb_json_equals (sb_json_get (item, "code"), "in_use") ||
        sb_json_equals (sb_json_get (item, "code"), "name_taken") ||
        sb_json_equals (sb_json_get (item, "code"), "ENODEV"))
      return TRUE;

  return FALSE;
}

static gboolean
try_undo (SbCli *cli, const char *id, gboolean *is_possible, GError **error)
{
  GString *params = sb_json_new ('{');
  g_autofree char *result = NULL;
  SbJson restored, removed, skipped;

  sb_json_add_string (params, "taskId", id);
  sb_json_add_boolean (params, "dryRun", TRUE);
  if ((result = sb_cli_call (cli, "tasks.undo", sb_json_end (params), error)) == NULL)
    return FALSE;

  sb_json_unpack (sb_json_of (result), "restored", &restored, "removed", &removed, "skipped",
                  &skipped, NULL);
  *is_possible = sb_json_count (restored) + sb_json_count (removed) > 0 || may_clear_up (skipped);
  return TRUE;
}

static void
tell_choice (SbJson task, guint n_passed_over)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *name = sb_format_task_name (task);
  g_autofree char *time = sb_format_time (sb_json_get (task, "createdAt"));

  if (n_passed_over > 0)
    sb_printf (
        stderr,
        "Passed over %u newer task%s whose files have changed since, or are no longer kept.\n",
        n_passed_over, n_passed_over == 1 ? "" : "s");
  sb_printf (stderr, "The last change is the task %s: %s, at %s.\n", id, name, time);
}

char *
sb_find_last_change (SbCli *cli, GError **error)
{
  g_autofree char *id = NULL;
  guint n_passed_over = 0;

  for (; n_passed_over < MAX_PASSED_OVER; n_passed_over++)
    {
      g_autofree char *result =
          sb_cli_call (cli, "tasks.find-change", sb_json_object ("before", id, NULL), error);
      SbJson task = sb_json_get (sb_json_of (result), "task");
      gboolean is_possible;

      g_free (id);
      id = sb_json_get_string (task, "taskId");
      if (result != NULL && id == NULL)
        break;
      if (result == NULL || !try_undo (cli, id, &is_possible, error))
        return NULL;
      if (is_possible)
        {
          tell_choice (task, n_passed_over);
          return g_steal_pointer (&id);
        }
    }

  sb_fail (
      error, SB_ERROR_NOT_FOUND, "%s \"sunaba history\" lists the tasks.",
      n_passed_over == 0
          ? "There is nothing left to undo."
          : "The last changes cannot be undone: their files have changed since, or are no longer kept.");
  return NULL;
}
