/* SPDX-License-Identifier: MIT */

/* The methods that read the history. */

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/run/repeat.h"
#include "daemon/store/sequels.h"

#define PAGE_TASKS 20

/* Of the calls beneath a task: in a listing, and for one that is asked for by its id. */
#define LISTED_CALLS 10
#define MAX_CALLS 1000

typedef struct
{
  SbRunner *runner;
  GString *out;
  gint64 max_calls;
  gboolean is_for_user;
} Listing;

/* The database knows of a run under way only that it exists. */
static SbTask
update_task (SbRunner *runner, const SbTask *stored)
{
  SbRun *run = g_hash_table_lookup (runner->runs, stored->id);

  return run != NULL ? sb_run_get_task (run) : *stored;
}

static void
list_call (const SbTask *stored, gpointer user_data)
{
  Listing *listing = user_data;
  g_autoptr (GString) summary = sb_task_summarize (update_task (listing->runner, stored));

  sb_json_add (listing->out, NULL, sb_json_of_string (summary));
}

/* Reasons are for the user's frontends. Returns NULL for an absent @receipt. */
static char *
drop_reasons (SbJson receipt)
{
  g_autoptr (GString) rest = sb_json_new ('{');
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (receipt); sb_json_next (&iter, &key, &value);)
    if (!sb_json_equals (key, "reason") && !g_str_has_prefix (key.text, "\"" SB_NOTICES_FOR))
      sb_json_add_member (rest, key, value);

  return receipt.text != NULL ? sb_json_end (g_steal_pointer (&rest)) : NULL;
}

/* @extras is an open object. */
static void
write_in_full (const Listing *listing, SbTask task, GString *extras)
{
  SbRunner *runner = listing->runner;
  g_autoptr (GString) calls = sb_json_new ('[');
  g_autofree char *receipt = listing->is_for_user ? NULL : drop_reasons (task.receipt);

  if (sb_history_list_calls (runner->history, task.id, listing->max_calls, list_call,
                             &(Listing){ runner, calls }, NULL) &&
      calls->len > 1)
    task.calls = sb_json_finish (calls);
  if (listing->is_for_user)
    sb_sequels_write (runner->store, runner->history, &task, extras, NULL);
  else
    task.receipt = sb_json_of (receipt);

  task.extras = sb_json_finish (extras);
  sb_task_write (&task, listing->out);
}

static void
list_task (const SbTask *stored, gpointer user_data)
{
  Listing *listing = user_data;
  g_autoptr (GString) extras = sb_json_new ('{');

  write_in_full (listing, update_task (listing->runner, stored), extras);
}

static gboolean
tasks_list (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autofree char *tool = sb_json_get_string (params, "name");
  g_autofree char *cursor = sb_json_get_string (params, "cursor");
  gint64 limit = sb_json_to_int (sb_json_get (params, "limit"), PAGE_TASKS);
  Listing listing = { runner, out, id != NULL ? MAX_CALLS : LISTED_CALLS,
                      sb_call_get_caller (call)->kind == SB_CALLER_USER };
  gint64 position = G_MAXINT64;

  if (cursor != NULL && *cursor != '\0' &&
      !g_ascii_string_to_signed (cursor, 10, 1, G_MAXINT64, &position, NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "cursor must be the nextCursor of an earlier reply.");

  sb_json_open (out, "tasks", '[');
  if (id != NULL
          ? !sb_history_find (runner->history, id, FALSE, list_task, &listing, error)
          : !sb_history_list (runner->history, tool, &position, limit, list_task, &listing, error))
    return FALSE;
  sb_json_close (out, ']');

  g_free (cursor);
  cursor = id == NULL && position != 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, position) : NULL;
  sb_json_add_string (out, "nextCursor", cursor);
  return TRUE;
}

static gboolean
has_changes (SbStore *store, const char *id)
{
  gint64 found = 0;

  sb_query_get_int (sb_store_query (store,
                                    "SELECT EXISTS (SELECT 1 FROM changes WHERE task = ?1)"
                                    " OR EXISTS (SELECT 1 FROM tool_changes WHERE task = ?1)",
                                    "s", id),
                    &found, NULL);
  return found != 0;
}

static void
describe_task (const SbTask *stored, gpointer user_data)
{
  Listing *listing = user_data;
  SbRun *run = g_hash_table_lookup (listing->runner->runs, stored->id);
  g_autofree char *input = run != NULL ? sb_run_write_input (run) : NULL;
  g_autoptr (GString) extras = sb_json_new ('{');
  SbTask task = update_task (listing->runner, stored);

  if (input != NULL)
    task.input = sb_json_of (input);
  sb_repeat_describe (listing->runner, &task, extras, NULL);
  sb_json_add_boolean (extras, "canUndo",
                       task.ended_ms != 0 && has_changes (listing->runner->store, task.id));

  task.console = task.result = task.report = SB_JSON_NONE;
  write_in_full (listing, task, extras);
}

static gboolean
tasks_describe (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autoptr (GString) task = g_string_new (NULL);

  if (!sb_history_find (runner->history, id, TRUE, describe_task,
                        &(Listing){ runner, task, MAX_CALLS, TRUE }, error))
    return FALSE;

  sb_json_add_members (out, sb_json_of_string (task));
  return TRUE;
}

const SbMethod sb_api_history[] = {
  { "tasks.list", SB_QUICK, G_CALLBACK (tasks_list) },
  { "tasks.describe", SB_QUICK, G_CALLBACK (tasks_describe) },
  { NULL },
};
