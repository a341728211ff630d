/* SPDX-License-Identifier: MIT */

/* Runs that wait for the user, for their approval or for their answer to a tool's own question. */

#include "base/cleanup.h"
#include "daemon/run/run-private.h"
#include "daemon/store/waiting.h"

typedef struct
{
  SbRun *run;
  SbResumeFunc resume;
  gpointer user_data;
} Parked;

void
sb_run_open_question (SbRun *run, GSourceOnceFunc on_no_answer)
{
  SbRun *root = run->root;

  root->question = g_uuid_string_random ();
  root->asker = run;
  sb_clear_source (&root->question_timer);
  root->question_timer = g_timeout_add_once (
      sb_config_get_uint (run->runner->config, "limits.answer-seconds") * 1000, on_no_answer, root);
  sb_run_follow_question (root);
}

gboolean
sb_run_park (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error)
{
  g_queue_push_tail (&run->root->parked,
                     g_memdup2 (&(Parked){ run, resume, user_data }, sizeof (Parked)));
  g_set_error_literal (error, SB_WAITING, 0, "The user is being asked.");
  return FALSE;
}

void
sb_run_note_account (SbRun *run, const char *account)
{
  sb_waiting_note_account (run->runner->store, run->runner->bus, account, run->task.tool,
                           run->root->id);
}

/* The note of a question that the daemon's end cuts off stays, to tell the user so. */
static void
forget_question (SbRun *root)
{
  if (root->own_question != NULL && g_strcmp0 (root->outcome, "interrupted") != 0)
    {
      sb_waiting_forget (root->runner->store, SB_WAITS_QUESTION, root->id, NULL);
      sb_bus_announce_change (root->runner->bus, "waiting");
    }

  sb_clear_source (&root->question_timer);
  g_clear_pointer (&root->question, g_free);
  g_clear_pointer (&root->own_question, g_free);
  g_clear_pointer (&root->asking_call, sb_call_restart);
  root->asker = NULL;
}

/* What resumes may end the run, so the list is taken from it first. */
static void
resume_parked (gpointer user_data)
{
  SbRun *root = user_data;
  GQueue parked = root->parked;

  root->question_timer = 0;
  g_queue_init (&root->parked);
  for (Parked *next; (next = g_queue_pop_head (&parked)) != NULL; g_free (next))
    next->resume (next->user_data);
}

void
sb_run_close_question (SbRun *root)
{
  forget_question (root);
  sb_run_follow_question (root);
  resume_parked (root);
}

/* The calls that are resumed find that the run has ended. */
static void
unpark (SbRun *run)
{
  GQueue *parked = &run->root->parked;

  for (guint n = parked->length; n > 0; n--)
    {
      g_autofree Parked *next = g_queue_pop_head (parked);

      if (next->run != run)
        g_queue_push_tail (parked, g_steal_pointer (&next));
      else if (next->user_data != run)
        next->resume (next->user_data);
    }
}

void
sb_run_drop_question (SbRun *run)
{
  SbRun *root = run->root;

  if (run == root)
    forget_question (root);
  else if (run == root->asker)
    {
      /* The others go on later, since they may be about to end too. */
      forget_question (root);
      sb_run_follow_question (root);
      root->question_timer = g_timeout_add_once (0, resume_parked, root);
    }

  unpark (run);
}

SbRun *
sb_runs_find_asking (SbRunner *runner, const char *token, gboolean is_own)
{
  GHashTableIter iter;
  SbRun *run;

  g_hash_table_iter_init (&iter, runner->runs);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &run))
    if (g_strcmp0 (run->question, token) == 0 && (run->own_question != NULL) == is_own)
      return run;

  return NULL;
}
