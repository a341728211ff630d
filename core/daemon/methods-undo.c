/* SPDX-License-Identifier: MIT */

/* The methods that undo a task, and that give up what undo keeps. */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/methods.h"
#include "daemon/operation.h"
#include "daemon/uninstall.h"
#include "files/kept.h"

typedef struct
{
  SbCall *call;
  SbOperation *operation; /* NULL in a dry run */
  SbUndoReport report;
} Undoing;

typedef struct
{
  gboolean has_ended;
  gboolean is_users;
} Facts;

static void
note_facts (const SbTask *task, gpointer facts)
{
  *(Facts *) facts = (Facts){ task->ended_ms != 0,
                              g_str_equal (task->caller, sb_caller_kind_name (SB_CALLER_USER)) };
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
  if (error != NULL)
    sb_call_return_error (undoing->call, error);
  else
    sb_call_return (undoing->call, sb_json_of_string (out));
}

static gboolean
undo (SbDaemon *daemon, const char *id, Undoing *undoing, GError **error)
{
  const char *undo_id =
      undoing->operation != NULL ? sb_operation_get_id (undoing->operation) : NULL;
  SbAccess *access = undo_id != NULL ? sb_access_new (daemon->tree, undo_id, NULL) : NULL;
  gboolean ok = sb_undo (daemon->tree, id, access, &undoing->report, error);

  g_clear_pointer (&access, sb_access_free);
  return ok && sb_uninstall_undo (daemon, id, undo_id, &undoing->report, finish, undoing, error);
}

gboolean
sb_method_tasks_undo (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  g_autoptr (GError) failure = NULL;
  SbOperation *operation = NULL;
  gboolean is_dry = sb_json_is_true (sb_json_get (params, "dryRun"));
  Facts facts;
  Undoing *undoing;

  if (!sb_history_find (daemon->history, id, FALSE, note_facts, &facts, error))
    return FALSE;
  if (!facts.has_ended)
    return sb_fail (error, SB_ERROR_BUSY,
                    "The task has not ended. Wait for it, or cancel it first.");

  /* By uninstalling a tool the user takes back its approvals, and the assistant cannot give any. */
  if (!is_dry && facts.is_users && sb_call_get_caller (call)->kind != SB_CALLER_USER &&
      !sb_uninstall_revoke (daemon, id, error))
    return FALSE;
  if (sb_daemon_get_tree (daemon, error) == NULL ||
      (!is_dry && (operation = sb_operation_begin (daemon, sb_call_get_caller (call), "undoOf", id,
                                                   error)) == NULL))
    return FALSE;

  /* The quota may have been raised for this. A mistake in the file does not hold up an undo. */
  sb_config_refresh (daemon->config, NULL);
  undoing = g_new (Undoing, 1);
  *undoing =
      (Undoing){ call, operation, { sb_json_new ('['), sb_json_new ('['), sb_json_new ('[') } };
  if (!undo (daemon, id, undoing, &failure))
    finish (SB_JSON_NONE, failure, undoing);
  return TRUE;
}

gboolean
sb_method_files_purge (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  gint64 before_ms =
      g_get_real_time () / 1000 - sb_json_to_int (sb_json_get (params, "olderThanMs"), 0);
  SbTree *tree = sb_daemon_get_tree (daemon, error);
  guint64 bytes = tree != NULL ? sb_kept_measure (tree) : 0;

  if (tree == NULL || !sb_kept_purge (tree, before_ms, error))
    return FALSE;

  sb_json_add_int (out, "freedBytes", (gint64) (bytes - MIN (bytes, sb_kept_measure (tree))));
  sb_json_open (out, "tools", '[');
  if (!sb_uninstall_purge (daemon, NULL, before_ms, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_method_tools_purge (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  sb_json_open (out, "tools", '[');
  if (!sb_uninstall_purge (daemon, name, G_MAXINT64, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}
