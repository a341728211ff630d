/* SPDX-License-Identifier: MIT */

/* A run's one state, and all that follows from a change of it. */

#include "daemon/run/run-private.h"

#define TO(state) (1U << SB_RUN_##state)

/* Any state may also be followed by SB_RUN_CLOSING, which nothing follows. */
static const struct
{
  const char *status; /* as callers see it */
  guint next;
  gboolean is_frozen; /* the sandbox stands still, and its clock too */
  gboolean is_asking; /* it waits for the user */
} states[] = {
  [SB_RUN_NEW] = { NULL, TO (QUEUED) },
  [SB_RUN_QUEUED] = { "queued", TO (LOADING) },
  [SB_RUN_LOADING] = { "running", TO (AWAITING_MEMORY) | TO (ADMITTING) },
  [SB_RUN_AWAITING_MEMORY] = { "queued", TO (ADMITTING), TRUE },
  [SB_RUN_ADMITTING] = { "running", TO (ASKING_TO_START) | TO (IN_MAIN) },
  [SB_RUN_ASKING_TO_START] = { "running", TO (ADMITTING), TRUE, TRUE },
  [SB_RUN_IN_MAIN] = { "running", TO (ASKING_IN_MAIN) },
  [SB_RUN_ASKING_IN_MAIN] = { "running", TO (IN_MAIN), TRUE, TRUE },
  [SB_RUN_CLOSING] = { NULL },
};

void
sb_run_enter (SbRun *run, SbRunState state)
{
  SbRunState last = run->state;

  g_assert (state == SB_RUN_CLOSING ? last != state : states[last].next & 1U << state);

  run->state = state;
  if (state == SB_RUN_CLOSING)
    {
      /* A script that was frozen halfway would go on in the next. */
      run->keeps_sandbox &= !states[last].is_asking;
      return;
    }

  if (states[state].is_frozen != states[last].is_frozen)
    sb_session_set_paused (run->session, states[state].is_frozen);
  if (states[state].is_asking != states[last].is_asking)
    sb_queue_set_aside (run->runner->engine.queue, &run->ticket, states[state].is_asking);
  if (g_strcmp0 (states[state].status, run->task.status) != 0)
    {
      run->task.status = states[state].status;
      sb_task_announce (sb_run_get_task (run), run->runner->bus);
    }
}

void
sb_run_emit (SbRun *run, const char *name, SbJson event)
{
  for (GSList *link = run->watchers; link != NULL; link = link->next)
    {
      SbRunWatcher *watcher = link->data;

      watcher->event (name, event, watcher->user_data);
    }
}

SbLimits
sb_run_get_limits (SbRun *run)
{
  SbLimits limits = run->metadata != NULL ? run->metadata->limits : sb_limits_default ();

  if (run->sandbox != NULL)
    sb_named_sandbox_apply_limits (run->sandbox, &limits);

  return limits;
}

SbTask
sb_run_get_task (SbRun *run)
{
  SbTask task = run->task;

  task.progress = sb_json_of (run->progress);
  task.question = sb_json_of (run->own_question);
  return task;
}

const char *
sb_run_get_installed_tool (SbRun *run)
{
  return run->uninstalled ? NULL : run->task.tool;
}

SbMask *
sb_run_get_mask (SbRun *run)
{
  return run->mask;
}

const char *
sb_run_get_rehearsal (SbRun *run)
{
  return run->overlay != NULL ? run->id : NULL;
}

gboolean
sb_run_has_rehearsed_secrets (SbRun *run)
{
  return run->has_rehearsed_secrets;
}
