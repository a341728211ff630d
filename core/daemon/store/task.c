/* SPDX-License-Identifier: MIT */

#include "daemon/store/task.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"

char *
sb_task_new_id (void)
{
  return g_strdup_printf ("%08x%08x", g_random_int (), g_random_int ());
}

gboolean
sb_task_check_outermost (const char *id, const char *verb, GError **error)
{
  return strchr (id, '.') == NULL ||
         sb_fail_for (
             error, SB_REASON ("run-nested"), SB_ERROR_INVALID_ARGUMENTS,
             "Another tool called that one. %s the task %.*s, which covers all of its calls.", verb,
             (int) strcspn (id, "."), id);
}

void
sb_task_write (const SbTask *task, GString *out)
{
  const char *last_dot = strrchr (task->id, '.');

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "taskId", task->id);
  if (last_dot != NULL)
    sb_json_add_text (out, "parentTaskId", task->id, last_dot - task->id);
  sb_json_add_string (out, "status", task->status);
  sb_json_add_string (out, "errorCode", task->error_code);
  sb_json_add_string (out, "name", task->tool);
  if (task->tool != NULL)
    sb_json_add_int (out, "version", task->version);
  sb_json_add_string (out, "caller", task->caller);
  sb_json_add_time (out, "createdAt", task->created_ms);
  if (task->ended_ms != 0)
    sb_json_add_time (out, "endedAt", task->ended_ms);
  sb_json_add_string (out, "newSandbox", task->new_sandbox);
  sb_json_add (out, "progress", task->progress);
  sb_json_add (out, "question", task->question);
  sb_json_add (out, "calls", task->calls);
  sb_json_add_members (out, task->extras);
  sb_json_add (out, "receipt", task->receipt);
  sb_json_add (out, "console", task->console);
  sb_json_add (out, "result", task->result);
  sb_json_add (out, "report", task->report);
  sb_json_close (out, '}');
}

GString *
sb_task_summarize (SbTask task)
{
  GString *json = g_string_new (NULL);

  task.console = task.result = task.report = task.receipt = SB_JSON_NONE;
  sb_task_write (&task, json);
  return json;
}

void
sb_task_announce (SbTask task, SbBus *bus)
{
  g_autoptr (GString) json = sb_bus_has_subscribers (bus) && strchr (task.id, '.') == NULL
                                 ? sb_task_summarize (task)
                                 : NULL;

  if (json != NULL)
    sb_bus_announce (bus, "task", sb_json_of_string (json));
}
