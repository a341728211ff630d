/* SPDX-License-Identifier: MIT */

#include "base/words/schedule.h"

#include <string.h>

typedef struct
{
  const char *awaited;
  const char *words;
  const char *command;
  const char *argument; /* a member of the schedule */
} Hold;

/* A wait for its own last run is no problem. */
static const Hold holds[] = {
  { "approval", "for your approval", "approve", "name" },
  { "settings", "for its tool's settings or accounts", "settings list", "name" },
  { "tool", "for its tool to have access to files again", "show", "name" },
  { "another try", "to try again after a failure", "schedule resume", "scheduleId" },
  { "folder", "for its folder to be back, and shared", "files usage" },
  { "keyring", "for the keyring to be unlocked", "doctor" },
  { "configuration", "for a mistake in the configuration to be mended", "doctor" },
  { "disk", "for room on the disk", "files purge" },
  { "network", "for the network", "schedule list" },
};

static const Hold *
find_hold (SbJson schedule)
{
  for (gsize i = 0; i < G_N_ELEMENTS (holds); i++)
    if (sb_json_equals (sb_json_get (schedule, "waitingFor"), holds[i].awaited))
      return &holds[i];

  return NULL;
}

static gboolean
is_paused (SbJson schedule)
{
  return sb_json_is_true (sb_json_get (schedule, "paused"));
}

/* Takes @text. A tool's error has its stack on further lines. */
static char *
keep_first_line (char *text)
{
  g_autofree char *owned = text;

  owned[strcspn (owned, "\r\n")] = '\0';
  return g_strconcat (owned, strchr (".?!", owned[strlen (owned) - 1]) != NULL ? "" : ".", NULL);
}

char *
sb_schedule_describe_problem (SbJson schedule)
{
  const Hold *hold = find_hold (schedule);
  g_autofree char *failure = sb_json_get_string (sb_json_get (schedule, "lastRun"), "error");

  if (hold != NULL)
    return g_strdup_printf ("It is held back, and waits %s.", hold->words);
  if (failure == NULL)
    return sb_json_get_string (schedule, "warning");

  return keep_first_line (g_strconcat (is_paused (schedule) ? "It is paused, and its" : "Its",
                                       " last run failed: ", failure, NULL));
}

char *
sb_schedule_advise (SbJson schedule)
{
  const Hold *hold = find_hold (schedule);
  SbJson last_run = sb_json_get (schedule, "lastRun");
  g_autofree char *argument =
      hold != NULL && hold->argument != NULL ? sb_json_get_string (schedule, hold->argument) : NULL;
  g_autofree char *task_id = sb_json_get_string (last_run, "taskId");

  if (hold != NULL)
    return g_strjoin (" ", "sunaba", hold->command, argument, NULL);
  if (task_id != NULL && sb_json_get (last_run, "error").text != NULL)
    return g_strconcat ("sunaba task ", task_id, NULL);

  return g_strdup ("sunaba schedule list");
}
