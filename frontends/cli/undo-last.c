/* SPDX-License-Identifier: MIT */

/* Finds what "sunaba undo last" means. */

#include "cli/cli.h"

#define MAX_TOLD_SKIPS 5

typedef struct
{
  char *id; /* NULL if there is no such change */
  char *description;
  char *trial; /* the result of a dry run of its undo */
} Change;

static void
change_clear (Change *change)
{
  g_clear_pointer (&change->id, g_free);
  g_clear_pointer (&change->description, g_free);
  g_clear_pointer (&change->trial, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Change, change_clear)

static gboolean
has_any (const Change *change, const char *list)
{
  return sb_json_count (sb_json_get (sb_json_of (change->trial), list)) > 0;
}

static gboolean
can_undo (const Change *change)
{
  return has_any (change, "restored") || has_any (change, "removed");
}

static gboolean
try_undo (SbCli *cli, SbJson task, Change *change, GError **error)
{
  g_autofree char *name = sb_format_task_name (task);
  g_autofree char *time = sb_format_time (sb_json_get (task, "createdAt"));
  GString *params = sb_json_new ('{');

  change->id = sb_json_get_string (task, "taskId");
  change->description = g_strdup_printf ("the task %s: %s, at %s", change->id, name, time);
  sb_json_add_string (params, "taskId", change->id);
  sb_json_add_boolean (params, "dryRun", TRUE);
  change->trial = sb_cli_call (cli, "tasks.undo", sb_json_end (params), error);
  return change->trial != NULL;
}

/* Replaces @change with the one before it, or an empty one with the last. A task whose changes
 * have cancelled each other out is none. */
static gboolean
step_back (SbCli *cli, Change *change, GError **error)
{
  do
    {
      g_autofree char *result = sb_cli_call (cli, "tasks.find-change",
                                             sb_json_object ("before", change->id, NULL), error);
      SbJson task = sb_json_get (sb_json_of (result), "task");

      change_clear (change);
      if (task.text == NULL)
        return result != NULL;
      if (!try_undo (cli, task, change, error))
        return FALSE;
    }
  while (!can_undo (change) && !has_any (change, "skipped"));

  return TRUE;
}

static GString *
explain_obstacles (const Change *change)
{
  SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (change->trial), "skipped"));
  GString *text = g_string_new (NULL);
  SbJson item;

  g_string_printf (text, "Nothing was undone. The last change is %s, and it cannot be taken back:",
                   change->description);
  for (guint i = 0; i < MAX_TOLD_SKIPS && sb_json_next (&iter, NULL, &item); i++)
    {
      g_autofree char *path = sb_json_get_string (item, "path");
      g_autofree char *reason = sb_json_get_string (item, "reason");

      g_string_append_printf (text, "\n  %s: %s", path, reason);
    }

  if (sb_json_next (&iter, NULL, &item))
    g_string_append_printf (text, "\n  For the rest, see: sunaba undo %s --dry-run", change->id);
  return text;
}

/* The change before may have nothing to do with what the user means, so it is only named. */
static void
refuse (SbCli *cli, Change *change, GError **error)
{
  g_autoptr (GString) text = explain_obstacles (change);

  if (step_back (cli, change, NULL) && change->id != NULL)
    g_string_append_printf (text, "\nThe change before it is %s. To undo that: sunaba undo %s",
                            change->description, change->id);
  sb_fail (error, SB_ERROR_NOT_FOUND, "%s", text->str);
}

char *
sb_find_last_change (SbCli *cli, GError **error)
{
  g_auto (Change) change = { 0 };

  if (!step_back (cli, &change, error))
    return NULL;

  if (change.id == NULL)
    sb_fail (error, SB_ERROR_NOT_FOUND,
             "There is nothing left to undo. \"sunaba history\" lists the tasks.");
  else if (!can_undo (&change))
    refuse (cli, &change, error);
  else
    {
      sb_printf (stderr, "The last change is %s.\n", change.description);
      return g_steal_pointer (&change.id);
    }

  return NULL;
}
