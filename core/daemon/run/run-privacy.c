/* SPDX-License-Identifier: MIT */

/* The one rule for private data. A run that has the network needs approval to see one of the
 * user's files, and any run needs it to see another tool's secret. That holds by every route:
 * in the file itself, and in what an earlier run of the tool stored after seeing it.
 *
 * What an account or a server gives is as private as a file, but may go back through that account.
 * A run that has one is taken to have seen its data from the start: see
 * sb_approval_needed_to_start().
 *
 * Tools that call each other count as one, as do the scripts of a sandboxId. So each run needs what
 * it would need alone, and then all of the data in its flow.h has to be allowed to reach each
 * outlet there.
 *
 * A tool's state, secrets and cookies are private as a whole, since even which keys exist can
 * spell out a file. */

#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/run/run-private.h"
#include "daemon/store/accounts.h"
#include "daemon/store/rehearsed.h"
#include "files/marks.h"

/* Who waits for an answer. */
typedef struct
{
  SbRun *run;
  SbResumeFunc resume;
  gpointer user_data;
} Asker;

/* Adds those to @lacking who need approval before @need's data may reach @outlet, and sets its
 * hosts. Named hosts are approved for every tool, so the root asks for them. "*" is approved for
 * each source that has a say in where the data goes. */
static gboolean
find_lacking (SbTrust *trust, const SbOutlet *outlet, SbNeed *need, GPtrArray *lacking,
              GError **error)
{
  g_auto (GStrv) hosts = sb_grant_list_hosts (outlet->grant, need->account);
  guint n_asked = g_strv_contains ((const char *const *) hosts, "*") ? outlet->chain->len : 1;

  need->hosts = g_strjoinv (";", hosts);
  for (guint i = 0; hosts[0] != NULL && i < n_asked; i++)
    {
      SbNeed missing = *need;

      if (!sb_approval_find_missing (trust, outlet->chain->pdata[i], &missing, error))
        return FALSE;
      if (missing.scopes != 0)
        g_ptr_array_add (lacking, outlet->chain->pdata[i]);
    }

  return TRUE;
}

/* Names the others in the refusal too, so that the user can approve all in one go. */
static void
request_others (SbTrust *trust, GPtrArray *lacking, const SbNeed *need, GError *refusal)
{
  for (guint i = 1; i < lacking->len; i++)
    {
      g_autofree char *name = sb_subject_quote (lacking->pdata[i]);
      g_autofree char *first = refusal->message;

      sb_approval_request (trust, lacking->pdata[i], need, NULL);
      refusal->message = g_strconcat (first, "\nAnd: sunaba approve ", name, NULL);
    }
}

/* The data is from @account, or if that is NULL, from @file. Without an @asker->resume, nothing is
 * asked or noted, and @error is set only for a failure. */
static gboolean
clear_outlet (const Asker *asker, const SbOutlet *outlet, const char *file, const char *account,
              GError **error)
{
  g_auto (SbNeed) need = { SB_SCOPE_FILES, g_strdup (file), .account = g_strdup (account) };
  g_autoptr (GPtrArray) lacking = g_ptr_array_new ();
  SbTrust *trust = asker->run->runner->trust;

  if (!find_lacking (trust, outlet, &need, lacking, error))
    return FALSE;
  if (lacking->len == 0 || asker->resume == NULL)
    return lacking->len == 0;

  sb_run_demand (asker->run, lacking->pdata[0], &need, asker->resume, asker->user_data, error);
  if (g_error_matches (*error, SB_ERROR, SB_ERROR_APPROVAL_REQUIRED) &&
      sb_need_is_approvable (lacking->pdata[0], &need))
    request_others (trust, lacking, &need, *error);
  return FALSE;
}

static gboolean
clear_all_outlets (const Asker *asker, const char *file, const char *account, GError **error)
{
  GPtrArray *outlets = asker->run->flow->outlets;

  for (guint i = 0; i < outlets->len; i++)
    if (!clear_outlet (asker, outlets->pdata[i], file, account, error))
      return FALSE;

  return TRUE;
}

static gboolean
let_in_file (const Asker *asker, const char *file, GError **error)
{
  SbFlow *flow = asker->run->flow;

  if (!flow->has_cleared_files && !clear_all_outlets (asker, file, NULL, error))
    return FALSE;

  flow->has_cleared_files = TRUE;
  sb_flow_note_file (flow, file);
  return TRUE;
}

static SbOutlet *
make_outlet (SbRun *run, SbGrant *grant)
{
  SbOutlet *outlet = sb_outlet_new (grant);

  for (; run != NULL; run = run->parent)
    g_ptr_array_insert (outlet->chain, 0, sb_subject_ref (sb_run_get_subject (run)));
  return outlet;
}

static gboolean
clear_for_all_data (const Asker *asker, const SbOutlet *outlet, GError **error)
{
  SbFlow *flow = asker->run->flow;

  for (guint i = 0; i < flow->origins->len; i++)
    if (!clear_outlet (asker, outlet, NULL, flow->origins->pdata[i], error))
      return FALSE;

  return flow->file == NULL || clear_outlet (asker, outlet, flow->file, NULL, error);
}

/* Adds the hosts of @grant, and the data of its accounts, to the flow: both, or neither. */
static gboolean
join (const Asker *asker, SbGrant *grant, GError **error)
{
  g_autoptr (SbOutlet) outlet = make_outlet (asker->run, grant);
  SbFlow *flow = asker->run->flow;
  gboolean is_new = !sb_flow_has_outlet (flow, outlet);

  if (is_new && !clear_for_all_data (asker, outlet, error))
    return FALSE;

  for (char **origin = grant->origins; *origin != NULL; origin++)
    if (!sb_flow_has_origin (flow, *origin) &&
        !(clear_outlet (asker, outlet, NULL, *origin, error) &&
          clear_all_outlets (asker, NULL, *origin, error)))
      return FALSE;

  if (is_new)
    sb_flow_add_outlet (flow, g_steal_pointer (&outlet));
  return TRUE;
}

static gboolean
admit_secret (SbRun *run, char *tool, SbResumeFunc resume, gpointer user_data, GError **error)
{
  return tool == NULL ||
         (g_str_equal (tool, run->task.tool) && (run->approved & SB_SCOPE_SECRETS)) ||
         sb_run_require (run, &(SbNeed){ SB_SCOPE_SECRET_FILES, .secret_of = tool }, resume,
                         user_data, error);
}

/* A secret from a file cannot be searched for, so any arguments may hold it. */
static gboolean
admit_arguments (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error)
{
  SbAccess *files = run->root->caller->files;
  const GPtrArray *tools = files != NULL ? sb_access_get_secrets_read (files) : NULL;

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    if (!admit_secret (run, tools->pdata[i], resume, user_data, error))
      return FALSE;

  return admit_secret (run, run->given_secret_of, resume, user_data, error);
}

gboolean
sb_run_join_flow (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error)
{
  gboolean is_alone = run->parent == NULL && run->sandbox == NULL && run->grant->tools[0] == NULL;

  if (run->parent != NULL && !admit_arguments (run, resume, user_data, error))
    return FALSE;
  if (!is_alone && sb_grant_reaches_out (run->grant) &&
      !join (&(Asker){ run, resume, user_data }, run->grant, error))
    return FALSE;

  for (char **origin = run->grant->origins; *origin != NULL; origin++)
    sb_flow_add_origin (run->flow, *origin);
  return TRUE;
}

/* The run's grant has the server's terms as they were at its start, when the server may not have
 * listed its tools yet. */
gboolean
sb_run_admit_offered (SbRun *run, const char *tool, const char *revision, SbResumeFunc resume,
                      gpointer user_data, GError **error)
{
  g_autofree char *key = g_strjoin (" ", revision, tool, NULL);
  g_autoptr (GString) metadata = NULL;
  g_autoptr (SbGrant) grant = NULL;

  if (run->clear_tools == NULL)
    run->clear_tools = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_contains (run->clear_tools, key))
    return TRUE;

  metadata = sb_json_new ('{');
  sb_json_add_strv (metadata, "toolsAllowed", (const char *const[]){ tool, NULL });
  grant = sb_accounts_read_grant (run->runner->store, sb_json_finish (metadata), error);
  if (grant == NULL || !join (&(Asker){ run, resume, user_data }, grant, error))
    return FALSE;

  g_hash_table_add (run->clear_tools, g_steal_pointer (&key));
  return TRUE;
}

/* It then gets a plugin's cache, which holds what is in any file. If that cannot be found out, each
 * read reports the failure. */
gboolean
sb_run_may_read_all (gpointer user_data)
{
  SbRun *run = user_data;
  SbNeed need = { sb_grant_reaches_out (run->grant) ? SB_SCOPE_FILES : 0 };

  return run->grant->reads_files && sb_run_find_missing (run, &need, NULL) && need.scopes == 0 &&
         let_in_file (&(Asker){ run }, "", NULL);
}

/* @secret_of is NULL unless the data holds that tool's secret. */
static gboolean
admit (SbRun *run, const char *file, const char *secret_of, gboolean is_stored, SbResumeFunc resume,
       gpointer user_data, GError **error)
{
  SbNeed need = { (sb_grant_reaches_out (run->grant) ? SB_SCOPE_FILES : 0) |
                      (secret_of != NULL ? SB_SCOPE_SECRET_FILES : 0),
                  (char *) file, (char *) secret_of, is_stored };

  if (!sb_run_require (run, &need, resume, user_data, error) ||
      !let_in_file (&(Asker){ run, resume, user_data }, file, error))
    return FALSE;

  if (secret_of != NULL)
    sb_access_note_secret_read (sb_caller_get_files (run->caller, run->runner->tree), secret_of);
  return TRUE;
}

gboolean
sb_run_admit_file (SbRun *run, int fd, const char *path, SbResumeFunc resume, gpointer user_data,
                   GError **error)
{
  const char *holder = run->approved & SB_SCOPE_SECRETS ? sb_run_get_installed_tool (run) : NULL;
  SbAccess *access = sb_caller_get_files (run->caller, run->runner->tree);
  SbTree *tree = run->runner->tree;
  g_auto (GStrv) all = sb_marks_find (tree, fd, path, NULL, error);
  g_auto (GStrv) others = all != NULL ? sb_marks_find (tree, fd, path, holder, error) : NULL;

  if (others == NULL)
    return FALSE;
  if (g_strv_length (all) > g_strv_length (others))
    sb_access_note_secret_read (access, NULL);
  if (sb_access_is_own (access, fd))
    return TRUE;

  for (char **tool = others; *tool != NULL; tool++)
    if (!admit (run, path, *tool, FALSE, resume, user_data, error))
      return FALSE;

  return sb_access_is_shared_own (access, fd) ||
         admit (run, path, NULL, FALSE, resume, user_data, error);
}

static gboolean
admit_from_account (SbRun *run, const char *account, SbResumeFunc resume, gpointer user_data,
                    GError **error)
{
  if (sb_flow_has_origin (run->flow, account))
    return TRUE;
  if (!sb_run_require (run,
                       &(SbNeed){ SB_SCOPE_FILES, .is_stored = TRUE, .account = (char *) account },
                       resume, user_data, error) ||
      !clear_all_outlets (&(Asker){ run, resume, user_data }, NULL, account, error))
    return FALSE;

  sb_flow_add_origin (run->flow, account);
  return TRUE;
}

/* @row has a file, an origin, and whether this version of the tool is exempt. */
static gboolean
admit_row (SbRun *run, char **row, SbResumeFunc resume, gpointer user_data, GError **error)
{
  if (g_str_has_prefix (row[1], SB_ORIGIN_ACCOUNT))
    return admit_from_account (run, row[1] + strlen (SB_ORIGIN_ACCOUNT), resume, user_data, error);
  if (g_str_equal (row[2], "0") || run->flow->outlets->len > 0)
    return admit (run, row[0], *row[1] != '\0' ? row[1] : NULL, TRUE, resume, user_data, error);

  sb_flow_note_file (run->flow, row[0]);
  return TRUE;
}

gboolean
sb_run_admit_stored (SbRun *run, SbResumeFunc resume, gpointer user_data, GError **error)
{
  g_auto (GStrv) rows = sb_query_collect (
      sb_store_query (run->runner->store,
                      "SELECT file, origin, exempt_version IS ? FROM private_state WHERE tool = ?"
                      " ORDER BY origin DESC",
                      "is", run->task.version, run->task.tool),
      error);

  for (char **row = rows; row != NULL && *row != NULL; row += 3)
    if (!admit_row (run, row, resume, user_data, error))
      return FALSE;

  return rows != NULL;
}

static gboolean
note_private (SbRun *run, const char *origin, const char *file, GError **error)
{
  SbStore *store = run->runner->store;

  if (run->overlay != NULL)
    return sb_rehearsed_set (store, run->root->id, run->task.tool, SB_SPACE_PRIVATE, origin, file,
                             error);

  return sb_private_state_note (store, run->task.tool, run->task.version, origin, file, error);
}

static gboolean
note_accounts (SbRun *run, GError **error)
{
  for (guint i = 0; i < run->flow->origins->len; i++)
    {
      g_autofree char *origin = g_strconcat (SB_ORIGIN_ACCOUNT, run->flow->origins->pdata[i], NULL);

      if (!note_private (run, origin, "", error))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_run_note_storing (SbRun *run, GError **error)
{
  SbAccess *files = run->root->caller->files;
  const GPtrArray *tools = files != NULL ? sb_access_get_secrets_read (files) : NULL;
  const char *file = run->flow->file;

  if (run->overlay != NULL &&
      !sb_rehearsed_note_source (run->runner->store, run->root->id, run->task.tool,
                                 sb_run_get_subject (run)->digest, error))
    return FALSE;
  if (!note_accounts (run, error) ||
      (run->given_secret_of != NULL && !note_private (run, run->given_secret_of, "", error)))
    return FALSE;
  if (file == NULL)
    return TRUE;

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    if (!note_private (run, tools->pdata[i], file, error))
      return FALSE;

  return note_private (run, "", file, error);
}

gboolean
sb_run_note_deleted (SbRun *run, GError **error)
{
  SbVaultContent content;

  return sb_vault_survey (run->runner->trust->vault, run->task.tool, NULL, &content, error) &&
         (content == SB_VAULT_HAS_SECRETS ||
          sb_query_run (sb_store_query (run->runner->store,
                                        "DELETE FROM private_state WHERE tool = ?1"
                                        " AND NOT EXISTS (SELECT 1 FROM state WHERE tool = ?1)",
                                        "s", run->task.tool),
                        error));
}
