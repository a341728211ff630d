/* SPDX-License-Identifier: MIT */

/* A run: one call of a tool's main(), from the queue to the history.
 *
 * A run that a tool has called has that one's run as its parent, and ends before it. Such a tree is
 * one task to undo, one rehearsal, and asks the user one question at a time, through its root. */

#pragma once

#include "base/mask.h"
#include "daemon/policy/metadata.h"
#include "daemon/run/session.h"
#include "daemon/store/history.h"
#include "daemon/store/task.h"
#include "daemon/trust/approval.h"

/* What runs are made with, and those that are under way. */
typedef struct
{
  SbEngine engine;
  SbBus *bus;
  SbConfig *config;
  SbStore *store;
  SbTree *tree;
  SbTrust *trust;
  SbHistory *history;
  SbLifetime *lifetime;
  GHashTable *runs;      /* task id → SbRun, until it ends */
  GHashTable *sandboxes; /* see named-sandbox.h */
} SbRunner;

typedef struct SbRun SbRun;

/* Not a failure: the user is being asked, and the work is resumed once they have answered. */
#define SB_WAITING (g_quark_from_static_string ("sb-waiting"))

/* Borrowed by sb_run_submit(). */
typedef struct
{
  SbCaller *caller;
  GBytes *source;     /* a JSON string */
  GBytes *arguments;  /* a JSON object, or NULL */
  const char *origin; /* static; if set, the history has it in place of the kind of caller */
  gboolean background;
  gboolean is_rehearsal;
  gboolean may_ask; /* the caller answers "question" events, by asking the user */

  SbRun *parent; /* or NULL. It takes the place of the last three */

  /* For an installed tool. */
  const char *name;
  SbJson metadata;
  SbJson lock;
  gint64 version;
  gint64 installed_ms;

  /* For a one-off script; either may be NULL. */
  const char *type;
  const char *sandbox_id;
} SbRunRequest;

/* How a watcher can put a tool's question, the event "ask", to the user. */
typedef enum
{
  SB_PROMPT_NONE,
  SB_PROMPT_SHARED,  /* through an MCP client, which must not see a secret */
  SB_PROMPT_PRIVATE, /* at the user's terminal */
} SbPrompt;

/* Lives in its owner. After finished(), the run is gone. */
typedef struct
{
  void (*event) (const char *name, SbJson event, gpointer user_data);
  void (*finished) (SbJson task, gpointer user_data);
  gpointer user_data;
  SbPrompt prompt;
} SbRunWatcher;

/* Returns: (transfer none): a run that is in the queue and in runner->runs. */
SbRun *sb_run_submit (SbRunner *runner, const SbRunRequest *request, GError **error);

/* The same for the tool @name, at @request->version or else its current one. That fills in the rest
 * of what @request has for a tool. */
SbRun *sb_run_submit_tool (SbRunner *runner, const char *name, SbRunRequest request,
                           GError **error);

/* The run in whose name @call is made. NULL if there is none, or it has ended. */
SbRun *sb_run_of (SbCall *call);

/* Whether the run is a direct call of a server's tool. Only such a one keeps its arguments. */
gboolean sb_run_is_direct (SbRun *run);
SbJson sb_run_get_arguments (SbRun *run);

/* Ends the run with @result. */
void sb_run_on_returned (SbJson result, gpointer run);

void sb_run_watch (SbRun *run, SbRunWatcher *watcher);
void sb_run_unwatch (SbRun *run, SbRunWatcher *watcher);

/* The run as it is now. Valid until control returns to the main loop. */
SbTask sb_run_get_task (SbRun *run);

/* That of a one-off script is the default until its module has loaded. */
guint sb_run_get_timeout_ms (SbRun *run);

/* Moves a run that nobody waits for any more to the background, and puts it on
 * the disk, since its id is about to be relied on. */
void sb_run_detach (SbRun *run);

/* It ends at once, or when the file work that is under way has. */
void sb_run_cancel (SbRun *run);

/* Returns: (transfer container): the runs that no tool has called. */
GList *sb_runs_list_roots (SbRunner *runner);

/* Ends every run, as the daemon stops. */
void sb_runs_interrupt (SbRunner *runner);

/* A run goes on when its tool is uninstalled, but must store nothing more under that name. */
void sb_runs_note_uninstall (SbRunner *runner, const char *tool);
const char *sb_run_get_installed_tool (SbRun *run);

SbMask *sb_run_get_mask (SbRun *run);

/* Masks the array @secrets, also in the later scripts of its sandboxId. */
void sb_run_mask_secrets (SbRun *run, SbJson secrets);

/* Until its timeout, if it does not stand still meanwhile. */
gint64 sb_run_get_time_left_ms (SbRun *run);

/* Its root's task id if it is a rehearsal, and otherwise NULL. */
const char *sb_run_get_rehearsal (SbRun *run);

/* Whether the caller passed {"$file": @path} in the arguments. If that is a tool, it has to be one
 * that may read the file itself. */
gboolean sb_run_was_given_file (SbRun *run, const char *path);

/* NULL as long as the run has needed no approval. */
const SbSubject *sb_run_peek_subject (SbRun *run);

/* The rest need a run whose module has loaded. */

SbSubject *sb_run_get_subject (SbRun *run);

/* Runs once the user has answered, or the run has ended. It should try again. */
typedef void (*SbResumeFunc) (gpointer user_data);

/* Returns TRUE if the user has approved @need. If they are being asked,
 * fails with an error of the domain SB_WAITING, and @resume runs later. With a NULL @resume
 * they are not asked. */
gboolean sb_run_require (SbRun *run, const SbNeed *need, SbResumeFunc resume, gpointer user_data,
                         GError **error);

/* For a run that is about to store a secret. A tool's first belongs to the source that stores it;
 * after that, the run needs to be approved for them. */
gboolean sb_run_claim_secrets (SbRun *run, GError **error);

/* Call before @request, such as "POST example.com/path", is made with an @account that guards it.
 * Returns as sb_run_require() does. */
gboolean sb_run_require_account (SbRun *run, const char *account, const char *request,
                                 SbResumeFunc resume, gpointer user_data, GError **error);

/* The root whose open question has @token, or NULL. That is the tool's own, or else one for
 * approval. */
SbRun *sb_runs_find_asking (SbRunner *runner, const char *token, gboolean is_own);
void sb_run_answer (SbRun *run, gboolean approves);

/* For a run that could not use @account, or a server: see sb_waiting_note_account(). */
void sb_run_note_account (SbRun *run, const char *account);

/* run-input.c. Its SbTask's input, with the secrets that are known by now masked. */
char *sb_run_write_input (SbRun *run);

/* run-login.c. The account whose login the run's browser has, or NULL. */
const char *sb_run_get_login (SbRun *run);

/* The id of the sign-in that the run has started with, or NULL. */
char *sb_run_dup_sign_in (SbRun *run);

/* run-question.c */

/* Ends @call, one of questions.ask, later. While its tree has another question open, fails with
 * SB_WAITING.
 */
gboolean sb_run_ask (SbRun *run, SbCall *call, GError **error);

/* Adds the open question of its tree's tools, if it is a root and has one, to an array.
 * base/words/question.h has the members. */
void sb_run_write_question (SbRun *run, GString *out);

/* The rest need such a question. @answer is a string. */
gboolean sb_run_answer_question (SbRun *run, SbJson answer, GError **error);
void sb_run_decline_question (SbRun *run);

/* Adds its members, but for taskId, to an open object. */
void sb_run_add_question (SbRun *run, GString *out);

/* Whether a client has put it to the user, who then needs no notification. */
gboolean sb_run_is_prompting (SbRun *run);

/* Notifies the user of it, once. The watchers get the event "asked". */
void sb_run_announce_question (SbRun *run);

/* run-privacy.c. The first three return as sb_run_require() does. */

/* Call before the run gets @fd, the file at @path. */
gboolean sb_run_admit_file (SbRun *run, int fd, const char *path, SbResumeFunc resume,
                            gpointer user_data, GError **error);

/* Call before the run sends anything to @tool, a server's, whose list is at @revision. */
gboolean sb_run_admit_offered (SbRun *run, const char *tool, const char *revision,
                               SbResumeFunc resume, gpointer user_data, GError **error);

/* Call before an installed tool's run uses its state, its secrets or its cookies. */
gboolean sb_run_admit_stored (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error);

/* Call before it changes one of those, and after it has deleted from its state. */
gboolean sb_run_note_storing (SbRun *run, GError **error);
gboolean sb_run_note_deleted (SbRun *run, GError **error);
