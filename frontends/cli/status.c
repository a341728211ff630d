/* SPDX-License-Identifier: MIT */

/* sunaba status */

#include <string.h>

#include "base/words/schedule.h"
#include "base/words/wishes.h"
#include "cli/cli.h"

#define MAX_PRINTED_FAILURES 5
#define MAX_SUMMARY_CHARS 200

typedef struct
{
  SbCli *cli;
  GString *json;
  const char *heading; /* until its first entry is printed */
  guint n_entries;
  GHashTable *task_ids; /* of those that have an entry */
} Status;

typedef void Describe (Status *status, SbJson item);

/* What a tool wrote must not pass for further entries. */
static char *
shorten (const char *text)
{
  g_autofree char *line = g_strndup (text, strcspn (text, "\r\n"));
  glong n_chars = g_utf8_strlen (line, -1);
  g_autofree char *start = g_utf8_substring (line, 0, MIN (n_chars, MAX_SUMMARY_CHARS));

  return g_strconcat (start, n_chars > MAX_SUMMARY_CHARS ? "…" : "", NULL);
}

/* Takes @summary and @command. */
static void
add_entry (Status *status, SbJson item, char *summary, char *command)
{
  g_autofree char *line = shorten (summary);
  g_autoptr (GString) entry = sb_json_new ('{');

  sb_json_add_members (entry, item);
  sb_json_add_string (entry, "summary", line);
  sb_json_add_string (entry, "command", command);
  sb_json_add (status->json, NULL, sb_json_finish (entry));

  if (!status->cli->json && status->heading != NULL)
    sb_printf (stdout, "%s%s:\n", status->n_entries > 0 ? "\n" : "", status->heading);
  if (!status->cli->json)
    sb_printf (stdout, "  %s\n      %s\n", line, command);

  status->heading = NULL;
  status->n_entries++;
  g_free (summary);
  g_free (command);
}

/* Returns FALSE if the task of @item has an entry already. */
static gboolean
claim_task (Status *status, SbJson item)
{
  char *id = sb_json_get_string (item, "taskId");

  return id == NULL || g_hash_table_add (status->task_ids, id);
}

static void
describe_running (Status *status, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *name = sb_format_task_name (task);
  g_autofree char *state = sb_json_get_string (task, "status");
  g_autofree char *time = sb_format_time (sb_json_get (task, "createdAt"));

  add_entry (status, task, g_strdup_printf ("%s is %s, since %s.", name, state, time),
             g_strconcat ("sunaba cancel ", id, NULL));
}

static gboolean
is_kind (SbJson item, const char *kind)
{
  return sb_json_equals (sb_json_get (item, "kind"), kind);
}

static void
describe_account (Status *status, SbJson item, const char *name)
{
  gboolean is_server = sb_json_is_true (sb_json_get (item, "isServer"));
  const char *kind = is_server ? "server" : "account";

  if (is_kind (item, "login"))
    add_entry (status, item, g_strdup_printf ("The login of the %s %s has lapsed.", kind, name),
               g_strdup_printf ("sunaba %s renew %s", kind, name));
  else
    add_entry (status, item,
               g_strdup_printf ("A tool needs the %s %s, which is not added.", kind, name),
               g_strdup_printf ("sunaba %s add %s %s", kind, name,
                                is_server ? "--url URL" : "--host HOST"));
}

static void
describe_settings (Status *status, SbJson item, const char *name)
{
  g_auto (GStrv) keys = sb_json_to_strv (sb_json_get (item, "missingSettings"));
  g_autofree char *list = g_strjoinv (", ", keys);
  gboolean is_plain = keys[0] != NULL && g_regex_match_simple ("^[\\w.-]+\\z", keys[0], 0, 0);

  add_entry (status, item, g_strdup_printf ("%s needs settings: %s.", name, list),
             g_strdup_printf ("sunaba settings set %s %s", name, is_plain ? keys[0] : "KEY"));
}

static void
describe_approval (Status *status, SbJson item, const char *name)
{
  g_auto (GStrv) wishes = sb_approval_list_wishes (item, NULL);

  add_entry (status, item, g_strdup (wishes[0]), g_strconcat ("sunaba approve ", name, NULL));
}

static void
describe_waiting (Status *status, SbJson item)
{
  g_autofree char *id = sb_json_get_string (item, "taskId");
  g_autofree char *name = sb_json_get_string (item, "name");
  const char *who = name != NULL ? name : "A script";

  claim_task (status, item);
  if (is_kind (item, "approval"))
    describe_approval (status, item, name);
  else if (is_kind (item, "settings"))
    describe_settings (status, item, name);
  else if (is_kind (item, "account") || is_kind (item, "login"))
    describe_account (status, item, name);
  else if (is_kind (item, "rehearsal"))
    add_entry (status, item,
               g_strdup_printf ("%s has rehearsed changes, which are not made yet.", who),
               g_strdup_printf ("sunaba task %s    # then apply or discard", id));
  else if (sb_json_is_true (sb_json_get (item, "isCutOff")))
    add_entry (status, item, g_strdup_printf ("%s was interrupted while it had a question.", who),
               g_strconcat ("sunaba repeat ", id, NULL));
  else
    add_entry (status, item, g_strdup_printf ("%s has a question for you.", who),
               g_strconcat ("sunaba answer ", id, NULL));
}

static void
describe_schedule (Status *status, SbJson schedule)
{
  g_autofree char *problem = sb_schedule_describe_problem (schedule);
  g_autofree char *name = sb_json_get_string (schedule, "name");

  if (problem == NULL)
    return;

  claim_task (status, sb_json_get (schedule, "lastRun"));
  add_entry (status, schedule, g_strdup_printf ("%s: %s", name, problem),
             sb_schedule_advise (schedule));
}

static void
describe_failed (Status *status, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *name = sb_format_task_name (task);
  g_autofree char *code = sb_json_get_string (task, "errorCode");
  g_autofree char *time = sb_format_time (sb_json_get (task, "createdAt"));

  if (claim_task (status, task))
    add_entry (status, task,
               g_strdup_printf ("%s, at %s: %s", name, time, code != NULL ? code : "tool_error"),
               g_strconcat ("sunaba task ", id, NULL));
}

static void
add_section (Status *status, const char *key, const char *heading, SbJson items, Describe *describe,
             guint max_printed)
{
  guint n_earlier = status->n_entries;
  SbJsonIter iter = sb_json_iter (items);
  SbJson item;

  status->heading = heading;
  sb_json_open (status->json, key, '[');
  while (sb_json_next (&iter, NULL, &item))
    {
      if (!status->cli->json && status->n_entries - n_earlier == max_printed)
        {
          sb_printf (stdout, "  And earlier ones.\n      sunaba history\n");
          break;
        }
      describe (status, item);
    }
  sb_json_close (status->json, ']');
}

/* The scheduler is a plugin, which need not be installed. */
static char *
list_schedules (SbCli *cli, GError **error)
{
  g_autoptr (GError) problem = NULL;
  char *result = sb_cli_call (cli, "scheduler.list", g_strdup ("{}"), &problem);

  if (g_error_matches (problem, SB_ERROR, SB_ERROR_NOT_FOUND))
    return g_strdup ("{}");

  sb_propagate (g_steal_pointer (&problem), error);
  return result;
}

gboolean
sb_command_status (SbCli *cli, GError **error)
{
  g_autoptr (GHashTable) task_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) json = sb_json_new ('{');
  Status status = { cli, json, .task_ids = task_ids };
  g_autofree char *tasks = sb_cli_call (cli, "tasks.survey", g_strdup ("{}"), error);
  g_autofree char *waiting =
      tasks != NULL ? sb_cli_call (cli, "waiting.list", g_strdup ("{}"), error) : NULL;
  g_autofree char *schedules = waiting != NULL ? list_schedules (cli, error) : NULL;

  if (schedules == NULL)
    return FALSE;

  add_section (&status, "running", "Running", sb_json_get (sb_json_of (tasks), "running"),
               describe_running, G_MAXUINT);
  add_section (&status, "waiting", "Waiting for you", sb_json_get (sb_json_of (waiting), "items"),
               describe_waiting, G_MAXUINT);
  add_section (&status, "schedules", "Schedules that fail or are held back",
               sb_json_get (sb_json_of (schedules), "schedules"), describe_schedule, G_MAXUINT);
  add_section (&status, "failed", "Failed in the last day",
               sb_json_get (sb_json_of (tasks), "failed"), describe_failed, MAX_PRINTED_FAILURES);

  if (!sb_cli_print_json (cli, sb_json_finish (json).text) && status.n_entries == 0)
    sb_printf (stdout, "Nothing is running, waits for you, or has failed in the last day.\n");
  return TRUE;
}
