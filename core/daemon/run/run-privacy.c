/* SPDX-License-Identifier: MIT */

/* The one rule for private data. A run that has the network needs approval to see one of the
 * user's files, and any run needs it to see another tool's secret. That holds by every route:
 * in the file itself, and in what an earlier run of the tool stored after seeing it.
 *
 * What an account gives is as private as a file, but may go back through that account. A run that
 * has one is taken to have seen its data from the start: see sb_approval_needed_to_start().
 *
 * A tool's state, secrets and cookies are private as a whole, since even which keys exist can
 * spell out a file. */

#include <string.h>

#include "base/error.h"
#include "daemon/run/run-private.h"
#include "daemon/store/rehearsed.h"
#include "files/marks.h"

/* @secret_of is NULL unless the data holds that tool's secret. */
static gboolean
admit (SbRun *run, const char *file, const char *secret_of, gboolean is_stored, SbResumeFunc resume,
       gpointer user_data, GError **error)
{
  SbNeed need = { (sb_grant_reaches_out (run->grant) ? SB_SCOPE_FILES : 0) |
                      (secret_of != NULL ? SB_SCOPE_SECRET_FILES : 0),
                  (char *) file, (char *) secret_of, is_stored };

  if (!sb_run_require (run, &need, resume, user_data, error))
    return FALSE;

  if (run->private_file == NULL)
    run->private_file = g_strdup (file);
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

  return admit (run, path, NULL, FALSE, resume, user_data, error);
}

static gboolean
admit_from_account (SbRun *run, const char *account, SbResumeFunc resume, gpointer user_data,
                    GError **error)
{
  if (g_ptr_array_find_with_equal_func (run->private_accounts, account, g_str_equal, NULL))
    return TRUE;
  if (!sb_run_require (run,
                       &(SbNeed){ SB_SCOPE_FILES, .is_stored = TRUE, .account = (char *) account },
                       resume, user_data, error))
    return FALSE;

  g_ptr_array_add (run->private_accounts, g_strdup (account));
  return TRUE;
}

/* @row has a file, an origin, and whether this version of the tool is exempt. */
static gboolean
admit_row (SbRun *run, char **row, SbResumeFunc resume, gpointer user_data, GError **error)
{
  if (g_str_has_prefix (row[1], SB_ORIGIN_ACCOUNT))
    return admit_from_account (run, row[1] + strlen (SB_ORIGIN_ACCOUNT), resume, user_data, error);
  if (g_str_equal (row[2], "0"))
    return admit (run, row[0], *row[1] != '\0' ? row[1] : NULL, TRUE, resume, user_data, error);

  if (run->private_file == NULL)
    run->private_file = g_strdup (row[0]);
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
    return sb_rehearsed_set (store, run->id, run->task.tool, SB_SPACE_PRIVATE, origin, file, error);

  return sb_private_state_note (store, run->task.tool, run->task.version, origin, file, error);
}

static gboolean
note_accounts (SbRun *run, char **accounts, guint count, GError **error)
{
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *origin = g_strconcat (SB_ORIGIN_ACCOUNT, accounts[i], NULL);

      if (!note_private (run, origin, "", error))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_run_note_storing (SbRun *run, GError **error)
{
  const GPtrArray *tools =
      run->caller->files != NULL ? sb_access_get_secrets_read (run->caller->files) : NULL;

  if (!note_accounts (run, run->grant->accounts, g_strv_length (run->grant->accounts), error) ||
      !note_accounts (run, (char **) run->private_accounts->pdata, run->private_accounts->len,
                      error))
    return FALSE;
  if (run->private_file == NULL)
    return TRUE;

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    if (!note_private (run, tools->pdata[i], run->private_file, error))
      return FALSE;

  return note_private (run, "", run->private_file, error);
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
