/* SPDX-License-Identifier: MIT */

#include "daemon/run/repeat.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/store/offered.h"

typedef enum
{
  NO_OBSTACLE,
  OPERATION,
  CALLED,
  UNDER_WAY,
  NOT_KEPT,
  MASKED,
  SANDBOX,
  TOOL_GONE,
  TOOL_CHANGED,
} Obstacle;

static const struct
{
  const char *code;
  const char *reason;
} obstacles[] = {
  [OPERATION] = { "operation", "it ran no tool or script" },
  [CALLED] = { "called", "another tool called it. Repeat the task whose id is before the dot" },
  [UNDER_WAY] = { "under_way", "it has not ended. Wait for it, or cancel it first" },
  [NOT_KEPT] = { "not_kept",
                 "the history does not have all of its source and arguments. Start it anew" },
  [MASKED] = { "masked",
               "its source or arguments held a secret, which the history does not keep. Start it anew" },
  [SANDBOX] = { "sandbox", "it built on the earlier scripts of its sandboxId" },
  [TOOL_GONE] = { "tool_gone", "its tool is no longer there. Install it again first" },
  [TOOL_CHANGED] = { "tool_changed",
                     "the tool has changed since. To run the current version with the same arguments, add --current" },
};

static gboolean
is_operation (const SbTask *task)
{
  static const char *const kinds[] = { "undoOf", "applyOf", "uninstalled", "put" };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sb_json_get (task->receipt, kinds[i]).text != NULL)
      return TRUE;

  return FALSE;
}

static gint64
get_installed_ms (const SbTask *task)
{
  return sb_json_to_int (sb_json_get (task->input, "installedMs"), -1);
}

static Obstacle
compare_tool (SbStore *store, const SbTask *task)
{
  SbTool tool;
  g_autoptr (SbQuery) query = sb_tools_find_callable (store, task->tool, 0, &tool, NULL);

  if (query == NULL)
    return TOOL_GONE;

  return tool.version == task->version && tool.installed_ms == get_installed_ms (task)
             ? NO_OBSTACLE
             : TOOL_CHANGED;
}

static Obstacle
find_obstacle (SbStore *store, const SbTask *task)
{
  SbJson source, arguments, is_masked, sandbox_id;

  sb_json_unpack (task->input, "source", &source, "arguments", &arguments, "isMasked", &is_masked,
                  "sandboxId", &sandbox_id, NULL);
  if (is_operation (task))
    return OPERATION;
  if (strchr (task->id, '.') != NULL)
    return CALLED;
  if (task->ended_ms == 0)
    return UNDER_WAY;
  if (sandbox_id.text != NULL)
    return SANDBOX;
  if (sb_json_is_true (is_masked))
    return MASKED;
  if (arguments.text == NULL || (task->tool == NULL && source.text == NULL))
    return NOT_KEPT;

  return task->tool != NULL ? compare_tool (store, task) : NO_OBSTACLE;
}

gboolean
sb_repeat_describe (SbRunner *runner, const SbTask *task, GString *out, GError **error)
{
  static const char *const shown[] = { "source", "arguments", "isMasked", "dryRun" };
  Obstacle obstacle = find_obstacle (runner->store, task);
  gboolean can_repeat = obstacle == NO_OBSTACLE || obstacle == TOOL_CHANGED;

  for (gsize i = 0; i < G_N_ELEMENTS (shown); i++)
    sb_json_add (out, shown[i], sb_json_get (task->input, shown[i]));

  sb_json_add_boolean (out, "canRepeat", can_repeat);
  sb_json_add_string (out, "obstacle", can_repeat ? NULL : obstacles[obstacle].code);
  if (obstacle == TOOL_CHANGED)
    sb_json_add_boolean (out, "toolHasChanged", TRUE);

  return task->tool == NULL || sb_tools_write_past_source (runner->store, task->tool, task->version,
                                                           get_installed_ms (task), out, error);
}

typedef struct
{
  SbStore *store;
  Obstacle obstacle;
  char *tool;
  char *input;
} Original;

static void
note_original (const SbTask *task, gpointer user_data)
{
  Original *original = user_data;

  original->obstacle = find_obstacle (original->store, task);
  original->tool = g_strdup (task->tool);
  original->input = sb_json_dup (task->input);
}

static GBytes *
copy_member (SbJson object, const char *key)
{
  SbJson member = sb_json_get (object, key);

  return member.text != NULL ? g_bytes_new (member.text, member.length) : NULL;
}

static SbRun *
submit (SbRunner *runner, const char *tool, SbJson input, SbRunRequest request, GError **error)
{
  g_autoptr (GBytes) source = copy_member (input, "source");
  g_autoptr (GBytes) arguments = copy_member (input, "arguments");
  g_autofree char *type = sb_json_get_string (input, "type");

  request.source = source;
  request.arguments = arguments;
  request.type = type;
  request.is_rehearsal = sb_json_is_true (sb_json_get (input, "dryRun"));
  return tool != NULL ? sb_run_submit_tool (runner, tool, request, error)
                      : sb_run_submit (runner, &request, error);
}

SbRun *
sb_repeat (SbRunner *runner, const char *id, gboolean takes_current, SbRunRequest request,
           GError **error)
{
  Original original = { runner->store };
  gboolean is_found = sb_history_find (runner->history, id, TRUE, note_original, &original, error);
  g_autofree char *tool = original.tool;
  g_autofree char *input = original.input;

  if (!is_found)
    return NULL;
  if (original.obstacle == NO_OBSTACLE || (original.obstacle == TOOL_CHANGED && takes_current))
    return submit (runner, tool, sb_json_of (input), request, error);

  sb_fail_for (error, SB_REASON ("run-not-repeatable"), SB_ERROR_INVALID_ARGUMENTS,
               "That task cannot be repeated: %s.", obstacles[original.obstacle].reason);
  return NULL;
}
