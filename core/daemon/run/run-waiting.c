/* SPDX-License-Identifier: MIT */

/* A run that waits for the user, for their approval or for their answer to its own question. */

#include "base/cleanup.h"
#include "daemon/run/run-private.h"

typedef struct
{
  SbResumeFunc resume;
  gpointer user_data;
} Parked;

void
sb_run_open_question (SbRun *run, GSourceOnceFunc on_no_answer)
{
  run->question = g_uuid_string_random ();
  run->question_timer = g_timeout_add_once (
      sb_config_get_uint (run->runner->config, "limits.answer-seconds") * 1000, on_no_answer, run);
  sb_run_enter (run, run->state == SB_RUN_IN_MAIN ? SB_RUN_ASKING_IN_MAIN : SB_RUN_ASKING_TO_START);
}

gboolean
sb_run_park (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error)
{
  g_queue_push_tail (&run->parked, g_memdup2 (&(Parked){ resume, user_data }, sizeof (Parked)));
  g_set_error_literal (error, SB_WAITING, 0, "The user is being asked.");
  return FALSE;
}

static void
forget_question (SbRun *run)
{
  sb_clear_source (&run->question_timer);
  g_clear_pointer (&run->question, g_free);
  g_clear_pointer (&run->own_question, g_free);
  g_clear_pointer (&run->asking_call, sb_call_restart);
}

/* What resumes may end the run, so the list is taken from it first. */
static void
resume_parked (SbRun *run, gboolean with_own)
{
  GQueue parked = run->parked;

  g_queue_init (&run->parked);
  for (Parked *next; (next = g_queue_pop_head (&parked)) != NULL; g_free (next))
    if (with_own || next->user_data != run)
      next->resume (next->user_data);
}

void
sb_run_close_question (SbRun *run)
{
  forget_question (run);
  sb_run_enter (run, run->state == SB_RUN_ASKING_IN_MAIN ? SB_RUN_IN_MAIN : SB_RUN_ADMITTING);
  resume_parked (run, TRUE);
}

/* The calls that are started again find that the run has ended. */
void
sb_run_drop_question (SbRun *run)
{
  forget_question (run);
  resume_parked (run, FALSE);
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
