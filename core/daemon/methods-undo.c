/* SPDX-License-Identifier: MIT */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/history.h"
#include "daemon/methods.h"
#include "files/undo.h"

static void
ignore_task (const SbTask *task, gpointer user_data)
{
}

/* An undo is a task too, so that it can be undone. */
static gboolean
undo_as_task (SbDaemon *daemon, SbCall *call, const char *id, GString *out, GError **error)
{
  g_autofree char *undo_id = sb_task_new_id ();
  g_autofree char *receipt = sb_json_object ("undoOf", id, NULL);
  g_autoptr (GString) result = NULL;
  SbTask task = {
    .id = undo_id,
    .caller = sb_caller_kind_name (sb_call_get_caller (call)->kind),
    .created_ms = g_get_real_time () / 1000,
    .receipt = sb_json_of (receipt),
  };

  gboolean ok;

  if (!sb_history_add (daemon->store, &task, error))
    return FALSE;

  sb_json_add_string (out, "taskId", undo_id);
  ok = sb_undo (daemon->tree, id, undo_id, out, error);
  result = ok ? g_string_new (NULL) : sb_task_error_result (*error);
  if (ok)
    g_string_printf (result, "{\"structuredContent\":%s},\"isError\":false}", out->str);

  task.status = ok ? "completed" : "failed";
  task.result = sb_json_of_string (result);
  task.ended_ms = g_get_real_time () / 1000;
  return sb_history_update (daemon->store, &task, TRUE, ok ? error : NULL) && ok;
}

gboolean
sb_method_tasks_undo (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");

  if (g_hash_table_contains (daemon->runs, id))
    return sb_fail (error, SB_ERROR_BUSY,
                    "The task has not ended. Wait for it, or cancel it first.");
  if (!sb_history_find (daemon->store, id, FALSE, ignore_task, NULL, error) ||
      sb_daemon_get_tree (daemon, error) == NULL)
    return FALSE;
  if (!sb_json_is_true (sb_json_get (params, "dryRun")))
    return undo_as_task (daemon, call, id, out, error);

  return sb_undo (daemon->tree, id, NULL, out, error);
}
