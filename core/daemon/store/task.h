/* SPDX-License-Identifier: MIT */

/* A task: a run as callers see it, whether it is under way or in the history.
 *
 * The id of a run that a tool has called is its caller's, with a dot and the call's number. */

#pragma once

#include "daemon/bus/bus.h"

/* Borrows everything. What is not known yet is NULL, absent or 0. */
typedef struct
{
  const char *id;
  const char *tool; /* NULL for a one-off script */
  gint64 version;
  const char *caller;
  const char *status;     /* queued, running; completed, failed, cancelled, interrupted */
  const char *error_code; /* NULL also when the tool itself returned isError */
  gint64 created_ms;
  gint64 ended_ms;
  const char *new_sandbox; /* the sandboxId, if the run began it */
  SbJson progress;
  SbJson question; /* that of tool.ask, while it is open */
  SbJson calls;    /* in a listing: the tasks beneath it */
  SbJson extras;   /* in a listing: an object of further members */
  SbJson receipt;
  SbJson console; /* a string */
  SbJson result;  /* without "content", that is the text of its structuredContent */
  SbJson report;  /* a string: the state in which the run left its session plugin, such as a page */

  /* What a run was started with. It is for the user alone, so sb_task_write() leaves it out.
   *
   *   source, type   of a script. A source that is too large is absent
   *   installedMs    of a tool's version, whose number alone may be used again after an uninstall
   *   arguments      absent if they are too large, or their schema never became known
   *   isMasked       a secret has been taken out of the source or the arguments
   *   sandboxId, dryRun */
  SbJson input;
} SbTask;

char *sb_task_new_id (void);

/* The files of a called tool are changed in the name of its outermost caller. So this fails for its
 * @id, and says to do @verb to that one. */
gboolean sb_task_check_outermost (const char *id, const char *verb, GError **error);

void sb_task_write (const SbTask *task, GString *out);

/* The same without its receipt and output. */
GString *sb_task_summarize (SbTask task);

/* Tells the bus's subscribers of each step, by the event "task". A called tool's steps are
 * left out. */
void sb_task_announce (SbTask task, SbBus *bus);
