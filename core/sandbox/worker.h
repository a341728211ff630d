/* SPDX-License-Identifier: MIT */

/* One script worker, or one plugin's host, in its sandbox, seen from the daemon. */

#pragma once

#include "base/channel.h"
#include "sandbox/launcher.h"

typedef struct SbWorker SbWorker;

/* Each may free the worker. */
typedef struct
{
  void (*ready) (gpointer user_data);
  void (*frame) (const SbFrame *frame, gpointer user_data);

  /* Nothing follows. */
  void (*ended) (const GError *reason, gpointer user_data);
} SbWorkerHandlers;

SbWorker *sb_worker_start (SbLauncher *launcher, GError **error);

/* Destroys the sandbox. */
void sb_worker_free (SbWorker *worker);

void sb_worker_set_handlers (SbWorker *worker, const SbWorkerHandlers *handlers,
                             gpointer user_data);
gboolean sb_worker_is_ready (SbWorker *worker);

/* One that has a parent has no channel until it is ready. */
SbChannel *sb_worker_get_channel (SbWorker *worker);

GError *sb_memory_limit_error_new (guint limit_mb);

/* The rest need a worker that is ready. */

/* Kills the process of a worker that has a parent. It is ready again once that has forked the next.
 * Returns FALSE if it was ending anyway, and must be freed. */
gboolean sb_worker_renew (SbWorker *worker);

gboolean sb_worker_limit_memory (SbWorker *worker, guint limit_mb, GError **error);

/* A frozen worker executes nothing, whatever state it is in. */
void sb_worker_set_frozen (SbWorker *worker, gboolean frozen);

pid_t sb_worker_get_pid (SbWorker *worker);
