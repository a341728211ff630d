/* SPDX-License-Identifier: MIT */

/* Shared by the files that make up a run. */

#pragma once

#include "daemon/approval.h"
#include "daemon/console.h"
#include "daemon/named-sandbox.h"
#include "daemon/run.h"
#include "daemon/vault.h"

struct SbRun
{
  SbDaemon *daemon;
  char *id;
  SbTask task;
  SbTicket ticket;
  GSList *watchers;
  gboolean detached;
  gboolean uninstalled;

  GBytes *source;
  GBytes *arguments;
  GHashTable *uploads; /* the paths that the arguments name with $file, or NULL */
  char *type;
  SbMetadata *metadata; /* NULL until a one-off script has loaded */
  SbNamedSandbox *sandbox;
  SbGrant *grant; /* once the module has loaded */

  SbSession *session; /* NULL while queued */
  SbCaller *caller;   /* of the worker's calls */
  SbConsole *console;
  GString *held_output; /* the console's last bytes, which may be the start of a secret */
  SbMask *mask;
  char *progress;
  gint64 n_progress_events;
  guint n_notifications;
  guint n_failures;
  guint n_notices;
  SbVaultJob *vault_job;

  char *private_file; /* the first that it has seen, for run-privacy.c */

  /* For run-approval.c. */
  SbSubject *subject;
  SbScopes approved;
  gboolean may_ask;
  char *question; /* the token of the one that is open */
  SbNeed asked;
  guint question_timer;
  GQueue parked; /* what waits for its answer */
};

/* run.c */
void sb_run_fail (const GError *error, gpointer run);
void sb_run_set_status (SbRun *run, const char *status);
void sb_run_emit (SbRun *run, const char *name, SbJson event);
SbLimits sb_run_get_limits (SbRun *run);

/* run-start.c: from a loaded module to main(). */
void sb_run_on_loaded (SbJson metadata, gpointer run);

/* run-events.c: what the worker reports meanwhile. */
void sb_run_on_event (const char *name, SbJson event, gpointer run);

/* Masks @length bytes of the held output, and passes them on. */
void sb_run_release_output (SbRun *run, gsize length);

/* run-approval.c */
void sb_run_drop_question (SbRun *run);
