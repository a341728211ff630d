/* SPDX-License-Identifier: MIT */

/* Shared by the files that make up a run. */

#pragma once

#include "daemon/run/console.h"
#include "daemon/run/named-sandbox.h"
#include "daemon/run/run.h"
#include "daemon/trust/approval.h"
#include "daemon/trust/vault.h"
#include "files/overlay.h"

/* run-state.c has the way from each to the next. */
typedef enum
{
  SB_RUN_NEW,
  SB_RUN_QUEUED,
  SB_RUN_LOADING,       /* its top-level code runs */
  SB_RUN_AWAITING_ROOM, /* it needs more memory than it was queued for, or a login that is in use */
  SB_RUN_ADMITTING,     /* its approval and its settings are looked up */
  SB_RUN_IN_MAIN,
  SB_RUN_CLOSING, /* it has its outcome, and its files are being closed */
} SbRunState;

struct SbRun
{
  SbRunner *runner;
  SbRunState state;
  gboolean is_frozen; /* the sandbox stands still, and its clock too */
  char *id;
  char *name;
  SbTask task;
  SbTicket ticket;
  GSList *watchers;
  gboolean detached;
  gboolean uninstalled;

  SbRun *parent; /* or NULL */
  SbRun *root;   /* which may be itself */
  GList *children;
  guint n_calls; /* that it has made of installed tools */
  guint depth;

  GBytes *source;
  char *lock; /* that of a one-off script is known once it has loaded */
  GBytes *arguments;
  GHashTable *uploads; /* the paths that the arguments name with $file, or NULL */
  char *type;
  SbMetadata *metadata; /* NULL until a one-off script has loaded */
  SbNamedSandbox *sandbox;
  SbGrant *grant; /* once the module has loaded */

  SbSession *session; /* NULL while queued */
  SbCaller *caller;   /* of the worker's calls */
  SbCallerRun identity;
  SbConsole *console;
  GString *held_output; /* the console's last bytes, which may be the start of a secret */
  SbMask *mask;
  char *progress;
  char *report; /* the latest, as JSON, or NULL */
  gint64 n_progress_events;
  guint n_notifications;
  guint n_failures;
  guint n_notices;
  SbVaultJob *vault_job;

  /* For run-privacy.c. */
  SbFlow *flow;            /* its tree's, once the module has loaded */
  char *given_secret_of;   /* the tool whose secret is in its arguments, or NULL */
  GHashTable *clear_tools; /* "REVISION NAME" of the servers' tools that it may send to, or NULL */

  /* For run-input.c. */
  gint64 installed_ms;
  char *kept_arguments; /* NULL also if they are too large */
  gboolean has_kept_arguments;
  gboolean had_password;
  SbMask *passwords; /* in a root: those among its tree's arguments, or NULL */

  /* For run-login.c. */
  char *login;        /* the account, or NULL */
  SbCall *login_call; /* that reads it */
  char *login_secret; /* as it was read */

  /* For a rehearsal. */
  SbOverlay *overlay; /* the root's */
  GString *summary;   /* once it has ended */

  /* For run-end.c. */
  const char *outcome; /* the status that it ends with */
  const char *error_code;
  char *reason; /* of that error, as JSON */
  SbJson result;
  char *kept_result; /* while it closes its files */
  gboolean keeps_sandbox;
  gint64 duration_us; /* -1 if it never had a sandbox */
  gsize peak_bytes;

  SbSubject *subject;
  SbScopes approved;

  /* The rest is used only in a root. First for run-waiting.c. */
  char *question; /* the token of the one that is open, of either kind */
  SbRun *asker;
  guint question_timer;
  GQueue parked; /* what waits for its answer */

  /* For run-approval.c. */
  gboolean may_ask;
  SbSubject *asked_subject;
  SbNeed asked;

  /* For run-question.c. The first two are set while the open question is the tool's own. */
  SbCall *asking_call;
  char *own_question; /* as it is shown */
  gboolean was_put_to_client;
  gboolean was_announced;
  gboolean is_unanswered; /* one has been declined, or has expired */
};

/* Each of these files uses only those above it here. run.c comes last. */

/* run-state.c */
void sb_run_enter (SbRun *run, SbRunState state);

/* Call when the question of @run's root has been opened or closed. */
void sb_run_follow_question (SbRun *run);
void sb_run_emit (SbRun *run, const char *name, SbJson event);
SbLimits sb_run_get_limits (SbRun *run);

/* run-events.c: what the worker reports meanwhile. */
void sb_run_on_event (const char *name, SbJson event, gpointer run);

/* Masks @length bytes of the held output, and passes them on. */
void sb_run_release_output (SbRun *run, gsize length);

/* run-waiting.c: a tree stands still for one question at a time. @on_no_answer gets its root. */
void sb_run_open_question (SbRun *run, GSourceOnceFunc on_no_answer);
void sb_run_close_question (SbRun *root);

/* Fails with SB_WAITING. @resume runs once the question is closed. */
gboolean sb_run_park (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error);

/* For a run that ends. */
void sb_run_drop_question (SbRun *run);

/* run-question.c. Puts the tool's open question, if any, to a watcher that can ask the user. */
gboolean sb_run_offer_question (SbRun *run);

/* run-approval.c. Takes what has been approved out of @need. */
gboolean sb_run_find_missing (SbRun *run, SbNeed *need, GError **error);

/* Asks for, or refuses, what @subject, of @run's tree, is missing. Fails either way. */
gboolean sb_run_demand (SbRun *run, SbSubject *subject, const SbNeed *missing, SbResumeFunc resume,
                        gpointer user_data, GError **error);

/* run-privacy.c */
gboolean sb_run_may_read_all (gpointer run);

/* Call before main(). Returns as sb_run_require() does. */
gboolean sb_run_join_flow (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error);

/* run-login.c. Sets the login of a run that has none, if @grant has one, so that it takes turns. */
void sb_run_find_login (SbRun *run, const SbGrant *grant);
gboolean sb_run_check_login (SbRun *run, GError **error);

/* run-input.c. Call before the run lets go of its arguments. */
void sb_run_keep_arguments (SbRun *run);

/* run-rehearsal.c. For a root, on the fiber: stores what can be applied, or drops it unless
 * @has_succeeded. */
gboolean sb_run_end_rehearsal (SbRun *run, gboolean has_succeeded, GError **error);

/* Once it is in the history: adds one that would change something to what waits for the user. */
void sb_run_offer_rehearsal (SbRun *run);

/* run-end.c */
void sb_run_fail (const GError *error, gpointer run);
void sb_run_free (SbRun *run);

/* run-start.c: from its turn in the queue to main(). */
void sb_run_start (gpointer run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRun, sb_run_free)
