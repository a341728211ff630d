/* SPDX-License-Identifier: MIT */

/* The method that makes a rehearsal's changes. */

#include "files/apply.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/store/operation.h"
#include "daemon/store/rehearsed.h"
#include "daemon/store/sealed.h"
#include "files/journal.h"

typedef struct
{
  char *id;
  char *tool; /* NULL for a one-off script */
  gint64 version;
  gboolean has_ended;
  char *summary;
} Rehearsal;

static void
rehearsal_clear (Rehearsal *rehearsal)
{
  g_free (rehearsal->id);
  g_free (rehearsal->tool);
  g_free (rehearsal->summary);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rehearsal, rehearsal_clear)

static void
note_task (const SbTask *task, gpointer user_data)
{
  Rehearsal *rehearsal = user_data;

  rehearsal->tool = g_strdup (task->tool);
  rehearsal->version = task->version;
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
check_stored (SbTrust *trust, const Rehearsal *rehearsal, GError **error)
{
  g_autoptr (SbSubject) subject = NULL;
  gint64 has_stored, n_secrets;

  if (!sb_rehearsed_count (trust->store, rehearsal->id, SB_SPACE_DIGEST, &has_stored, error) ||
      !sb_rehearsed_count (trust->store, rehearsal->id, SB_SPACE_SECRETS, &n_secrets, error))
    return FALSE;

  return !has_stored || ((subject = sb_subject_find (trust, rehearsal->tool, error)) != NULL &&
                         sb_rehearsed_check (trust->store, rehearsal->id, rehearsal->tool,
                                             subject->digest, error) &&
                         (n_secrets == 0 || claim_secrets (trust, subject, error)));
}

typedef struct
{
  SbTrust *trust;
  const Rehearsal *rehearsal;
} Completion;

/* Other runs go on while the files are changed, and may have stored something meanwhile. */
static gboolean
apply_stored (gpointer user_data, GError **error)
{
  const Completion *completion = user_data;
  const Rehearsal *rehearsal = completion->rehearsal;
  SbStore *store = completion->trust->store;
  g_autoptr (SbSubject) subject =
      rehearsal->tool != NULL ? sb_subject_find (completion->trust, rehearsal->tool, NULL) : NULL;

  return rehearsal->tool == NULL ||
         (sb_rehearsed_check (store, rehearsal->id, rehearsal->tool,
                              subject != NULL ? subject->digest : NULL, error) &&
          sb_rehearsed_apply (store, rehearsal->id, rehearsal->tool, rehearsal->version, error));
}

static gboolean
tasks_apply (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_auto (Rehearsal) rehearsal = { sb_json_get_string (params, "taskId") };
  g_autoptr (GString) result = sb_json_new ('{');
  SbOperation *operation;

  if (!sb_history_find (runner->history, rehearsal.id, FALSE, note_task, &rehearsal, error))
    return FALSE;
  if (!rehearsal.has_ended)
    return sb_fail (error, SB_ERROR_BUSY, "The task has not ended. Wait for it first.");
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
