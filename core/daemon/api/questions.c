/* SPDX-License-Identifier: MIT */

/* The methods by which a run asks the user something, and by which they answer. */

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"

static gboolean
approvals_require_account (SbRunner *runner, SbCall *call, SbJson params, GString *out,
                           GError **error)
{
  g_autofree char *account = sb_json_get_string (params, "account");
  g_autofree char *request = sb_json_get_string (params, "request");

  return !sb_grant_guards_account (sb_call_get_caller (call)->grant, account,
                                   !sb_json_equals (sb_json_get (params, "effect"), "read")) ||
         sb_run_require_account (sb_run_of (call), account, request, sb_call_restart, call, error);
}

static gboolean
approvals_answer (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *token = sb_json_get_string (params, "token");
  SbRun *run = sb_runs_find_asking (runner, token, FALSE);

  if (run == NULL)
    return sb_fail_for (error, SB_REASON ("question-closed"), SB_ERROR_NOT_FOUND,
                        "The question has been answered, or has expired. Call the tool again.");

  sb_json_add_string (out, "taskId", sb_run_get_task (run).id);
  sb_run_answer (run, sb_json_is_true (sb_json_get (params, "approves")));
  return TRUE;
}

static gboolean
questions_ask (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "taskId");
  SbRun *run = sb_run_of (call);

  if (sb_call_get_caller (call)->kind == SB_CALLER_SERVICE && id != NULL)
    run = g_hash_table_lookup (runner->runs, id);

  return run != NULL ? sb_run_ask (run, call, error)
                     : sb_fail (error, SB_ERROR_CANCELLED, "The run has ended.");
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  gint64 difference =
      sb_run_get_task ((SbRun *) a).created_ms - sb_run_get_task ((SbRun *) b).created_ms;

  return (int) CLAMP (difference, -1, 1);
}

static gboolean
questions_list (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (GList) runs = g_list_sort (g_hash_table_get_values (runner->runs), compare_ages);

  sb_json_open (out, "questions", '[');
  for (GList *link = runs; link != NULL; link = link->next)
    sb_run_write_question (link->data, out);
  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
questions_answer (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *token = sb_json_get_string (params, "token");
  SbRun *run = sb_runs_find_asking (runner, token, TRUE);
  SbJson answer = sb_json_get (params, "answer");

  if (run == NULL)
    return sb_fail_for (error, SB_REASON ("question-closed"), SB_ERROR_NOT_FOUND,
                        "The question has been answered, or its run has ended.");
  if (sb_call_get_caller (call)->kind == SB_CALLER_USER && answer.text != NULL)
    return sb_run_answer_question (run, answer, error);

  /* A client's form may give anything. The user can then still answer elsewhere. */
  if (sb_json_is_true (sb_json_get (params, "declines")))
    sb_run_decline_question (run);
  else if (answer.text == NULL || !sb_run_answer_question (run, answer, NULL))
    sb_run_announce_question (run);
  return TRUE;
}

const SbMethod sb_api_questions[] = {
  { "approvals.require-account", SB_QUICK, G_CALLBACK (approvals_require_account) },
  { "approvals.answer", SB_QUICK, G_CALLBACK (approvals_answer) },
  { "questions.ask", SB_SLOW, G_CALLBACK (questions_ask) },
  { "questions.list", SB_QUICK, G_CALLBACK (questions_list) },
  { "questions.answer", SB_QUICK, G_CALLBACK (questions_answer) },
  { NULL },
};
