/* SPDX-License-Identifier: MIT */

/* The methods that undo a task, that give up what undo keeps, and that make a task of the
 * user's own changes. */

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/run/uninstall.h"
#include "daemon/store/operation.h"
#include "daemon/store/sequels.h"
#include "files/apply.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/kept.h"
#include "files/plan.h"

typedef struct
{
  SbCall *call;
  SbOperation *operation; /* NULL in a dry run */
  SbUndoReport report;
  SbRunner *runner;
  char *id;
  GError *failure;
} Undoing;

typedef struct
{
  gboolean has_ended;
  gboolean is_users;
  gboolean is_rehearsal;
} Facts;

static void
note_facts (const SbTask *task, gpointer facts)
{
  *(Facts *) facts = (Facts){ task->ended_ms != 0,
                              g_str_equal (task->caller, sb_caller_kind_name (SB_CALLER_USER)),
                              sb_json_get (task->receipt, "rehearsal").text != NULL };
}

static void
add_list (GString *out, const char *key, GString *list)
{
  sb_json_close (list, ']');
  sb_json_add (out, key, sb_json_of_string (list));
  g_string_free (list, TRUE);
}

static void
finish (SbJson from_services, const GError *error, gpointer user_data)
{
  g_autofree Undoing *undoing = user_data;
  g_autoptr (GString) out = sb_json_new ('{');

  if (undoing->operation != NULL &&
      (undoing->report.restored->len > 1 || undoing->report.removed->len > 1))
    sb_sequels_note (undoing->runner->store, sb_operation_get_id (undoing->operation), undoing->id);

  g_free (undoing->id);
  if (undoing->operation != NULL)
    sb_json_add_string (out, "taskId", sb_operation_get_id (undoing->operation));

  /* First, so that a preview of a long reply shows it. */
  add_list (out, "skipped", undoing->report.skipped);
  add_list (out, "restored", undoing->report.restored);
  add_list (out, "removed", undoing->report.removed);
  sb_json_add_members (out, from_services);
  sb_json_close (out, '}');

  if (undoing->operation != NULL)
    sb_operation_end (undoing->operation, sb_json_of_string (out), error);
  sb_call_answer (undoing->call, sb_json_of_string (out), error);
}

static const char *
get_undo_id (const Undoing *undoing)
{
  return undoing->operation != NULL ? sb_operation_get_id (undoing->operation) : NULL;
}

static void
undo_files (gpointer user_data)
{
  Undoing *undoing = user_data;
  SbTree *tree = undoing->runner->tree;
  SbAccess *access;

  if (!sb_journal_open_tree (tree, &undoing->failure))
    return;

  access = undoing->operation != NULL ? sb_access_new (tree, get_undo_id (undoing), NULL) : NULL;
  sb_undo (tree, undoing->id, access, &undoing->report, &undoing->failure);
  g_clear_pointer (&access, sb_access_free);
}

static void
undo_tool (gpointer user_data)
{
  Undoing *undoing = user_data;
  g_autoptr (GError) failure = g_steal_pointer (&undoing->failure);

  if (failure != NULL || !sb_uninstall_undo (undoing->runner, undoing->id, get_undo_id (undoing),
                                             &undoing->report, finish, undoing, &failure))
    finish (SB_JSON_NONE, failure, undoing);
}

static gboolean
tasks_undo (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  SbOperation *operation = NULL;
  gboolean is_dry = sb_json_is_true (sb_json_get (params, "dryRun"));
  g_autofree char *applied_by = NULL;
  Facts facts;
  Undoing *undoing;

  if (!sb_history_find (runner->history, id, FALSE, note_facts, &facts, error) ||
      !sb_task_check_outermost (id, "Undo", error))
    return FALSE;
  if (!facts.has_ended)
    return sb_fail_for (error, SB_REASON ("run-not-ended"), SB_ERROR_BUSY,
                        "The task has not ended. Wait for it, or cancel it first.");

  if (!sb_apply_find (runner->tree, id, &applied_by, error))
    return FALSE;
  if (applied_by != NULL)
    return sb_fail_for (error, SB_REASON ("undo-rehearsal"), SB_ERROR_INVALID_ARGUMENTS,
                        "That was a rehearsal. Undo the task %s, which applied it.", applied_by);
  if (facts.is_rehearsal)
    return sb_fail_for (
        error, SB_REASON ("undo-rehearsal"), SB_ERROR_INVALID_ARGUMENTS,
        "That was a rehearsal, which changed nothing. If it was applied, undo the task that did so.");

  /* By uninstalling a tool the user takes back its approvals, and the assistant cannot give any. */
  if (!is_dry && facts.is_users && sb_call_get_caller (call)->kind != SB_CALLER_USER &&
      !sb_uninstall_revoke (runner, id, error))
    return FALSE;
  if (!is_dry &&
      (operation = sb_operation_begin (runner->history, call, "undoOf", id, error)) == NULL)
    return FALSE;

  /* The quota may have been raised for this. A mistake in the file does not hold up an undo. */
  sb_config_refresh (runner->config, NULL);
  undoing = g_new (Undoing, 1);
  *undoing = (Undoing){ call,
                        operation,
                        { sb_json_new ('['), sb_json_new ('['), sb_json_new ('[') },
                        runner,
                        g_steal_pointer (&id) };
  sb_fiber_queue (undo_files, undo_tool, undoing);
  return TRUE;
}

static gboolean
files_purge (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  gint64 before_ms =
      g_get_real_time () / 1000 - sb_json_to_int (sb_json_get (params, "olderThanMs"), 0);
  SbTree *tree = sb_journal_open_tree (runner->tree, error) ? runner->tree : NULL;
  guint64 bytes = tree != NULL ? sb_kept_measure (tree) : 0;

  if (tree == NULL || !sb_kept_purge (tree, before_ms, error) ||
      !sb_plans_prune (tree, before_ms, error))
    return FALSE;

  sb_json_add_int (out, "freedBytes", (gint64) (bytes - MIN (bytes, sb_kept_measure (tree))));
  sb_json_open (out, "tools", '[');
  if (!sb_uninstall_purge (runner, NULL, before_ms, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
tools_purge (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  sb_json_open (out, "tools", '[');
  if (!sb_uninstall_purge (runner, name, G_MAXINT64, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

/* In the data of the caller whose changes to files make up a task. */
#define PUT_KEY "put"

static void on_caller_gone (GCancellable *gone, gpointer caller);

static void
end_put (SbCaller *caller, SbJson value, const GError *failure)
{
  SbOperation *operation = g_datalist_remove_no_notify (&caller->data, PUT_KEY);

  if (operation == NULL)
    return;

  g_signal_handlers_disconnect_by_func (caller->gone, on_caller_gone, caller);
  g_clear_pointer (&caller->files, sb_access_free);
  sb_operation_end (operation, value, failure);
}

static void
interrupt_put (gpointer caller)
{
  g_autoptr (GError) error =
      g_error_new (SB_ERROR, SB_ERROR_INTERRUPTED, "The copy was not finished.");

  end_put (caller, SB_JSON_NONE, error);
}

static void
on_caller_gone (GCancellable *gone, gpointer caller)
{
  sb_fiber_queue (interrupt_put, (SbFiberFunc) sb_caller_unref, sb_caller_ref (caller));
}

static gboolean
files_begin_task (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbCaller *caller = sb_call_get_caller (call);
  SbOperation *operation;

  if (!sb_journal_open_tree (runner->tree, error))
    return FALSE;
  if (g_datalist_get_data (&caller->data, PUT_KEY) != NULL ||
      g_cancellable_is_cancelled (caller->gone))
    return sb_fail (error, SB_ERROR_BUSY, "The last task has not ended.");
  if ((operation = sb_operation_begin (runner->history, call, "put", path, error)) == NULL)
    return FALSE;

  g_datalist_set_data (&caller->data, PUT_KEY, operation);
  g_signal_connect (caller->gone, "cancelled", G_CALLBACK (on_caller_gone), caller);
  g_clear_pointer (&caller->files, sb_access_free);
  caller->files = sb_access_new (runner->tree, sb_operation_get_id (operation),
                                 sb_operation_get_receipt (operation));
  sb_json_add_string (out, "taskId", sb_operation_get_id (operation));
  return TRUE;
}

static gboolean
files_end_task (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *message = sb_json_get_string (params, "failure");
  g_autoptr (GError) failure =
      message != NULL ? g_error_new_literal (SB_ERROR, SB_ERROR_INTERRUPTED, message) : NULL;

  if (g_datalist_get_data (&sb_call_get_caller (call)->data, PUT_KEY) == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND, "No task has begun.");

  end_put (sb_call_get_caller (call), params, failure);
  return TRUE;
}

const SbMethod sb_api_undo[] = {
  { "tasks.undo", SB_SLOW, G_CALLBACK (tasks_undo) },
  { "files.purge", SB_ON_FIBER, G_CALLBACK (files_purge) },
  { "tools.purge", SB_QUICK, G_CALLBACK (tools_purge) },
  { "files.begin-task", SB_ON_FIBER, G_CALLBACK (files_begin_task) },
  { "files.end-task", SB_ON_FIBER, G_CALLBACK (files_end_task) },
  { NULL },
};
