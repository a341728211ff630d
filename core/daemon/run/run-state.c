/* SPDX-License-Identifier: MIT */

/* A run's one state, and all that follows from a change of it. */

#include <string.h>

#include "daemon/run/run-private.h"

#define TO(state) (1U << SB_RUN_##state)

/* Any state may also be followed by SB_RUN_CLOSING, which nothing follows. */
static const struct
{
  const char *status; /* as callers see it */
  guint next;
} states[] = {
  [SB_RUN_NEW] = { NULL, TO (QUEUED) },
  [SB_RUN_QUEUED] = { "queued", TO (LOADING) },
  [SB_RUN_LOADING] = { "running", TO (AWAITING_ROOM) | TO (ADMITTING) },
  [SB_RUN_AWAITING_ROOM] = { "queued", TO (ADMITTING) },
  [SB_RUN_ADMITTING] = { "running", TO (IN_MAIN) },
  [SB_RUN_IN_MAIN] = { "running" },
  [SB_RUN_CLOSING] = { NULL },
};

static gboolean
waits_for_user (SbRun *run)
{
  return run->root->question != NULL &&
         (run->state == SB_RUN_ADMITTING || run->state == SB_RUN_IN_MAIN);
}

static void
freeze_or_thaw (SbRun *run)
{
  gboolean is_frozen = waits_for_user (run) || run->state == SB_RUN_AWAITING_ROOM;

  if (is_frozen == run->is_frozen || run->state == SB_RUN_CLOSING)
    return;

  run->is_frozen = is_frozen;
  sb_session_set_paused (run->session, is_frozen);
  sb_queue_set_aside (run->runner->engine.queue, &run->ticket, waits_for_user (run));
}

void
sb_run_follow_question (SbRun *run)
{
  freeze_or_thaw (run);
  for (GList *link = run->children; link != NULL; link = link->next)
    sb_run_follow_question (link->data);
}

void
sb_run_enter (SbRun *run, SbRunState state)
{
  g_assert (state == SB_RUN_CLOSING ? run->state != state : states[run->state].next & 1U << state);

  /* A script that was frozen halfway would go on in the next. */
  if (state == SB_RUN_CLOSING && waits_for_user (run))
    run->keeps_sandbox = FALSE;

  run->state = state;
  freeze_or_thaw (run);
  if (state != SB_RUN_CLOSING && g_strcmp0 (states[state].status, run->task.status) != 0)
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

gboolean
sb_run_is_direct (SbRun *run)
{
  return run->name != NULL && strchr (run->name, '/') != NULL;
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

void
sb_run_mask_secrets (SbRun *run, SbJson secrets)
{
  sb_mask_add (run->mask, secrets);
  if (run->sandbox != NULL && secrets.text != NULL)
    sb_named_sandbox_keep_secrets (run->sandbox, secrets);
}

gint64
sb_run_get_time_left_ms (SbRun *run)
{
  return sb_run_get_limits (run).timeout_ms - sb_session_get_elapsed_us (run->session) / 1000;
}

const char *
sb_run_get_rehearsal (SbRun *run)
{
  return run->overlay != NULL ? run->root->id : NULL;
}
