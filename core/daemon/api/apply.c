/* SPDX-License-Identifier: MIT */

/* The method that makes a rehearsal's changes. */

#include "files/apply.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/store/operation.h"
#include "daemon/store/rehearsed.h"
#include "daemon/store/sealed.h"
#include "daemon/store/tools.h"
#include "files/journal.h"

typedef struct
{
  char *id;
  GStrv tools; /* for which it has stored something */
  gboolean has_ended;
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

  rehearsal->has_ended = task->ended_ms != 0;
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

  return TRUE;
}

static gboolean
tasks_apply (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_auto (Rehearsal) rehearsal = { sb_json_get_string (params, "taskId") };
  g_autoptr (GString) result = sb_json_new ('{');
  SbOperation *operation;

  if (!sb_history_find (runner->history, rehearsal.id, FALSE, note_task, &rehearsal, error) ||
      !sb_task_check_outermost (rehearsal.id, "Apply", error))
    return FALSE;
  if (!rehearsal.has_ended)
    return sb_fail_for (error, SB_REASON ("run-not-ended"), SB_ERROR_BUSY,
                        "The task has not ended. Wait for it first.");
  if (!sb_config_refresh (runner->config, error) || !sb_journal_open_tree (runner->tree, error) ||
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
            &(Completion){ runner->trust, &rehearsal }, error);
  sb_operation_end (operation, sb_json_of_string (result), *error);
  return *error == NULL;
}

const SbMethod sb_api_apply[] = {
  { "tasks.apply", SB_ON_FIBER, G_CALLBACK (tasks_apply) },
  { NULL },
};
