/* SPDX-License-Identifier: MIT */

/* The methods that show a rehearsal's changes, and make or discard them. */

#include "files/apply.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/store/operation.h"
#include "daemon/store/rehearsed.h"
#include "daemon/store/sealed.h"
#include "daemon/store/sequels.h"
#include "daemon/store/tools.h"
#include "files/journal.h"
#include "files/plan.h"

typedef struct
{
  char *id;
  GStrv tools; /* for which it has stored something */
  gint64 ended_ms;
  char *summary;
} Rehearsal;

static void
rehearsal_clear (Rehearsal *rehearsal)
{
  g_free (rehearsal->id);
  g_strfreev (rehearsal->tools);
  g_free (rehearsal->summary);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rehearsal, rehearsal_clear)

static void
note_task (const SbTask *task, gpointer user_data)
{
  Rehearsal *rehearsal = user_data;

  rehearsal->ended_ms = task->ended_ms;
  rehearsal->summary = sb_json_dup (sb_json_get (task->receipt, "rehearsal"));
}

/* As sb_run_claim_secrets() does for a run. */
static gboolean
claim_secrets (SbTrust *trust, const SbSubject *subject, GError **error)
{
  g_auto (SbNeed) need = { SB_SCOPE_SECRETS };
  SbVaultContent content;

  if (!sb_vault_survey (trust->vault, subject->name, NULL, &content, error))
    return FALSE;
  if (content != SB_VAULT_HAS_SECRETS)
    return sb_approval_bind_secrets (trust, subject, TRUE, error);

  return sb_approval_find_missing (trust, subject, &need, error) &&
         (need.scopes == 0 || sb_approval_refuse (trust, subject, &need, error));
}

static gboolean
check_tool (SbTrust *trust, const char *id, const char *tool, GError **error)
{
  g_autoptr (SbSubject) subject = sb_subject_find (trust, tool, error);
  gint64 n_secrets;

  return subject != NULL && sb_rehearsed_check (trust->store, id, tool, subject->digest, error) &&
         sb_rehearsed_count (trust->store, id, tool, SB_SPACE_SECRETS, &n_secrets, error) &&
         (n_secrets == 0 || claim_secrets (trust, subject, error));
}

static gboolean
check_stored (SbTrust *trust, Rehearsal *rehearsal, GError **error)
{
  if ((rehearsal->tools = sb_rehearsed_list_tools (trust->store, rehearsal->id, error)) == NULL)
    return FALSE;

  for (char **tool = rehearsal->tools; *tool != NULL; tool++)
    if (!check_tool (trust, rehearsal->id, *tool, error))
      return FALSE;

  return TRUE;
}

typedef struct
{
  SbTrust *trust;
  const Rehearsal *rehearsal;
  const char *task_id;
} Completion;

/* Other runs go on while the files are changed, and may have stored something meanwhile. */
static gboolean
apply_to_tool (SbTrust *trust, const char *id, const char *tool, GError **error)
{
  g_autoptr (SbSubject) subject = sb_subject_find (trust, tool, NULL);
  gint64 version;

  return sb_rehearsed_check (trust->store, id, tool, subject != NULL ? subject->digest : NULL,
                             error) &&
         sb_tools_find_version (trust->store, tool, &version, error) &&
         sb_rehearsed_apply (trust->store, id, tool, version, error);
}

static gboolean
apply_stored (gpointer user_data, GError **error)
{
  const Completion *completion = user_data;

  for (char **tool = completion->rehearsal->tools; *tool != NULL; tool++)
    if (!apply_to_tool (completion->trust, completion->rehearsal->id, *tool, error))
      return FALSE;

  sb_sequels_note (completion->trust->store, completion->task_id, completion->rehearsal->id);
  return TRUE;
}

static gboolean
find_ended (SbRunner *runner, Rehearsal *rehearsal, const char *verb, GError **error)
{
  return sb_history_find (runner->history, rehearsal->id, FALSE, note_task, rehearsal, error) &&
         sb_task_check_outermost (rehearsal->id, verb, error) &&
         (rehearsal->ended_ms != 0 ||
          sb_fail_for (error, SB_REASON ("run-not-ended"), SB_ERROR_BUSY,
                       "The task has not ended. Wait for it first.")) &&
         sb_journal_open_tree (runner->tree, error);
}

static gboolean
check_is_rehearsal (const Rehearsal *rehearsal, GError **error)
{
  return rehearsal->summary != NULL ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "That task was no rehearsal. To take back its changes, undo it.");
}

static gboolean
tasks_apply (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_auto (Rehearsal) rehearsal = { sb_json_get_string (params, "taskId") };
  g_autoptr (GString) result = sb_json_new ('{');
  SbOperation *operation;

  if (!sb_config_refresh (runner->config, error) ||
      !find_ended (runner, &rehearsal, "Apply", error) ||
      !sb_apply_check (runner->tree, rehearsal.id, error) ||
      !check_stored (runner->trust, &rehearsal, error) ||
      (operation = sb_operation_begin (runner->history, call, "applyOf", rehearsal.id, error)) ==
          NULL)
    return FALSE;

  sb_json_add_string (result, "taskId", sb_operation_get_id (operation));
  sb_json_add (result, "applied", sb_json_get (sb_json_of (rehearsal.summary), "counts"));
  sb_json_add_members (out, sb_json_finish (result));
  sb_apply (runner->tree, rehearsal.id, sb_operation_get_id (operation),
            sb_operation_get_receipt (operation), apply_stored,
            &(Completion){ runner->trust, &rehearsal, sb_operation_get_id (operation) }, error);
  sb_operation_end (operation, sb_json_of_string (result), *error);
  return *error == NULL;
}

static gboolean
tasks_discard (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_auto (Rehearsal) rehearsal = { sb_json_get_string (params, "taskId") };

  if (!find_ended (runner, &rehearsal, "Discard", error) ||
      !check_is_rehearsal (&rehearsal, error) ||
      !sb_apply_check_untried (runner->tree, rehearsal.id, error) ||
      !sb_plan_drop (runner->tree, rehearsal.id, error))
    return FALSE;

  sb_bus_announce_change (runner->bus, "waiting");
  return TRUE;
}

static void
write_readiness (SbTree *tree, const char *id, GString *out)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", tree->rehearsed_fd);
  g_autofree char *parent = g_file_read_link (link, NULL);
  g_autofree char *folder = parent != NULL ? g_build_filename (parent, id, NULL) : NULL;
  g_autoptr (GError) obstacle = NULL;

  sb_apply_check (tree, id, &obstacle);
  sb_json_add_string (out, "state",
                      obstacle == NULL                                           ? "ready"
                      : g_error_matches (obstacle, SB_ERROR, SB_ERROR_NOT_FOUND) ? "unreachable"
                                                                                 : "changed");
  sb_json_add_string (out, "reason", obstacle != NULL ? obstacle->message : NULL);
  sb_json_add_string (out, "folder", folder);
}

static gboolean
tasks_changes (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_auto (Rehearsal) rehearsal = { sb_json_get_string (params, "taskId") };
  g_auto (GStrv) row = NULL;
  gboolean has_expired;

  /* The lists are missing for one that was stored before they were. */
  if (!find_ended (runner, &rehearsal, "Look at", error) ||
      !check_is_rehearsal (&rehearsal, error) ||
      (row = sb_query_collect (sb_store_query (runner->store,
                                               "SELECT ifnull (changes, ?2) FROM rehearsals"
                                               " LEFT JOIN rehearsed_changes USING (task)"
                                               " WHERE task = ?1 AND NOT is_applied",
                                               "ss", rehearsal.id, rehearsal.summary),
                               error)) == NULL)
    return FALSE;

  has_expired = rehearsal.ended_ms + SB_PLAN_LIFE_MS <= g_get_real_time () / 1000;
  sb_json_add (out, "changes", sb_json_of (row[0] != NULL ? row[0] : rehearsal.summary));
  if (row[0] != NULL && !has_expired)
    write_readiness (runner->tree, rehearsal.id, out);
  else
    sb_json_add_string (out, "state", has_expired ? "expired" : "gone");
  return TRUE;
}

const SbMethod sb_api_apply[] = {
  { "tasks.changes", SB_ON_FIBER, G_CALLBACK (tasks_changes) },
  { "tasks.discard", SB_ON_FIBER, G_CALLBACK (tasks_discard) },
  { "tasks.apply", SB_ON_FIBER, G_CALLBACK (tasks_apply) },
  { NULL },
};
