/* SPDX-License-Identifier: MIT */

/* A run: one call of a tool's main(), from the queue to the history. */

#pragma once

#include "daemon/daemon.h"
#include "daemon/metadata.h"
#include "daemon/task.h"

typedef struct SbRun SbRun;

/* Borrowed by sb_run_submit(). */
typedef struct
{
  SbCaller *caller;
  GBytes *source;    /* a JSON string */
  GBytes *arguments; /* a JSON object, or NULL */
  gboolean background;

  /* For an installed tool. */
  SbJson metadata;
  gint64 version;

  /* For a one-off script; either may be NULL. */
  const char *type;
  const char *sandbox_id;
} SbRunRequest;

/* Lives in its owner. After finished(), the run is gone. */
typedef struct
{
  void (*event) (const char *name, SbJson event, gpointer user_data);
  void (*finished) (SbJson task, gpointer user_data);
  gpointer user_data;
} SbRunWatcher;

/* Returns: (transfer none): a run that is in the queue and in daemon->runs. */
SbRun *sb_run_submit (SbDaemon *daemon, const SbRunRequest *request, GError **error);

void sb_run_watch (SbRun *run, SbRunWatcher *watcher);
void sb_run_unwatch (SbRun *run, SbRunWatcher *watcher);

/* The run as it is now. Valid until control returns to the main loop. */
SbTask sb_run_get_task (SbRun *run);

/* That of a one-off script is the default until its module has loaded. */
guint sb_run_get_timeout_ms (SbRun *run);

/* Moves a run that nobody waits for any more to the background, and puts it on
 * the disk, since its id is about to be relied on. */
void sb_run_detach (SbRun *run);

void sb_run_cancel (SbRun *run);

/* Ends every run, as the daemon stops. */
void sb_runs_interrupt (SbDaemon *daemon);
