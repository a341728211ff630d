/* SPDX-License-Identifier: MIT */

/* A run that needs the user's approval. If its client can ask them, the run
 * stands still until they answer. Otherwise it is refused. */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/run/run-private.h"

const SbSubject *
sb_run_peek_subject (SbRun *run)
{
  return run->subject;
}

SbSubject *
sb_run_get_subject (SbRun *run)
{
  if (run->subject == NULL)
    {
      run->subject = sb_subject_new (run->task.tool, sb_json_of_bytes (run->source),
                                     sb_json_of (run->lock), run->grant);
      run->subject->shares_sandbox = run->sandbox != NULL;
      run->subject->description =
          sb_json_get_string (sb_json_of (run->metadata->json), "description");
      run->subject->task = g_strdup (run->root->id);
    }

  return run->subject;
}

static void
on_no_answer (gpointer user_data)
{
  SbRun *run = user_data;

  run->question_timer = 0;
  sb_run_answer (run, FALSE);
}

/* Returns FALSE, and sets @error only on a failure, if the user cannot be asked. */
static gboolean
ask (SbRun *run, SbSubject *subject, const SbNeed *missing, GError **error)
{
  g_autoptr (GString) event = sb_json_new ('{');
  SbRun *root = run->root;

  if (!root->may_ask || root->watchers == NULL || !sb_need_is_approvable (subject, missing) ||
      !sb_approval_write (run->runner->trust, subject, missing, event, error))
    return FALSE;

  sb_need_clear (&root->asked);
  root->asked = sb_need_copy (missing);
  g_clear_pointer (&root->asked_subject, sb_subject_unref);
  root->asked_subject = sb_subject_ref (subject);
  sb_run_open_question (run, on_no_answer);

  sb_json_add_string (event, "token", root->question);
  sb_run_emit (root, "question", sb_json_finish (event));
  return TRUE;
}

gboolean
sb_run_find_missing (SbRun *run, SbNeed *need, GError **error)
{
  SbScopes wanted = need->scopes;

  need->scopes &= ~run->approved;
  if (need->scopes != 0 &&
      !sb_approval_find_missing (run->runner->trust, sb_run_get_subject (run), need, error))
    return FALSE;

  /* Those hold for one tool's secrets, and one account's data, at a time. */
  run->approved |= wanted & ~need->scopes & ~SB_SCOPE_SECRET_FILES &
                   ~(need->account != NULL ? SB_SCOPE_FILES : 0);
  return TRUE;
}

gboolean
sb_run_demand (SbRun *run, SbSubject *subject, const SbNeed *missing, SbResumeFunc resume,
               gpointer user_data, GError **error)
{
  GError *failure = NULL;

  if (resume == NULL || (run->root->question == NULL && !ask (run, subject, missing, &failure)))
    return sb_propagate (failure, error) &&
           sb_approval_refuse (run->runner->trust, subject, missing, error);

  return sb_run_park (run, resume, user_data, error);
}

gboolean
sb_run_require (SbRun *run, const SbNeed *need, SbResumeFunc resume, gpointer user_data,
                GError **error)
{
  SbNeed missing = *need;

  return sb_run_find_missing (run, &missing, error) &&
         (missing.scopes == 0 ||
          sb_run_demand (run, run->subject, &missing, resume, user_data, error));
}

gboolean
sb_run_claim_secrets (SbRun *run, GError **error)
{
  SbVaultContent content;

  /* A rehearsal's first secret is bound when that is applied. */
  if (!sb_vault_survey (run->runner->trust->vault, run->task.tool, NULL, &content, error))
    return FALSE;
  if (content != SB_VAULT_HAS_SECRETS && run->overlay != NULL)
    return TRUE;

  return (content == SB_VAULT_HAS_SECRETS ||
          sb_approval_bind_secrets (run->runner->trust, sb_run_get_subject (run), TRUE, error)) &&
         sb_run_require (run, &(SbNeed){ SB_SCOPE_SECRETS }, NULL, NULL, error);
}

gboolean
sb_run_require_account (SbRun *run, const char *account, const char *request, SbResumeFunc resume,
                        gpointer user_data, GError **error)
{
  g_autofree char *masked = NULL;
  g_autofree char *start = NULL;

  if (run->approved & SB_SCOPE_ACCOUNTS)
    return TRUE;

  masked = sb_mask_text (run->mask, request);
  start = sb_excerpt (masked != NULL ? masked : request);

  /* It is shown in quotes, inside which the double ones of JSON would have to be escaped. */
  g_strdelimit (start, "\"", '\'');
  return sb_run_require (run,
                         &(SbNeed){ SB_SCOPE_ACCOUNTS, .account = (char *) account,
                                    .request = start, .request_account = (char *) account },
                         resume, user_data, error);
}

void
sb_run_answer (SbRun *run, gboolean approves)
{
  g_autoptr (GError) error = NULL;
  SbNeed missing = run->asked;

  if (approves &&
      !(sb_approval_grant (run->runner->trust, run->asked_subject, &run->asked, 0, &error) &&
        sb_approval_find_missing (run->runner->trust, run->asked_subject, &missing, &error)))
    g_message ("Cannot store an approval: %s", error->message);

  /* Whatever is still missing is now refused, and never asked twice. */
  run->may_ask = approves && error == NULL && missing.scopes == 0;
  sb_run_close_question (run);
}
