/* SPDX-License-Identifier: MIT */

/* What a service checks before it runs a tool later, when nobody is there to ask. The run itself
 * is in runs.c. */

#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/evaluation.h"
#include "daemon/store/accounts.h"
#include "daemon/store/offered.h"
#include "daemon/store/sealed.h"
#include "daemon/store/waiting.h"

static void
on_arguments_checked (SbCall *call, SbJson result, SbJson lock, const GError *failure,
                      gpointer store)
{
  g_autofree char *name = sb_json_get_string (sb_call_get_params (call), "name");
  g_autoptr (GError) error = NULL;
  SbTool tool;

  /* It may have been uninstalled meanwhile. */
  SbQuery *query = sb_tools_find_callable (store, name, 0, &tool, &error);

  g_clear_pointer (&query, sb_query_reset);
  sb_call_answer (call, SB_JSON_NONE, failure != NULL ? failure : error);
}

static gboolean
unattended_check_arguments (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool;
  SbQuery *query = sb_tools_find_callable (runner->store, name, 0, &tool, error);
  g_autofree char *schema = NULL;

  if (query == NULL)
    return FALSE;

  schema = sb_json_dup (sb_json_get (tool.metadata, "inputSchema"));
  sb_query_reset (query);
  return sb_offered_check_listed (runner->store, name, error) &&
         sb_evaluate_schema (&runner->engine, call, sb_json_of (schema),
                             sb_json_get (params, "arguments"), on_arguments_checked, runner->store,
                             error);
}

static void
on_problems (SbCall *call, SbJson result, SbJson lock, const GError *failure, gpointer user_data)
{
  sb_call_answer (call, sb_json_get (result, "structuredContent"), failure);
}

static gboolean
schemas_check (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return sb_evaluate_problems (&runner->engine, call, sb_json_get (params, "schema"),
                               sb_json_get (params, "value"), on_problems, error);
}

static SbSubject *
find_subject (SbStore *store, SbJson params, gint64 *version, char **metadata, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool = { 0 };
  g_autoptr (SbQuery) query = sb_tools_find_callable (
      store, name, sb_json_to_int (sb_json_get (params, "version"), 0), &tool, error);
  g_autoptr (SbGrant) grant =
      query != NULL ? sb_accounts_read_grant (store, tool.metadata, error) : NULL;

  *version = tool.version;
  *metadata = sb_json_dup (tool.metadata);
  return grant != NULL ? sb_subject_new (name, tool.source, tool.lock, grant) : NULL;
}

/* Adds to @need what reading @path, which may be absent, takes. */
static gboolean
foresee_reading (SbTrust *trust, const SbSubject *subject, SbJson path, SbNeed *need,
                 GError **error)
{
  if (path.text == NULL || !subject->grant->reads_files)
    return TRUE;

  if (need->file == NULL)
    need->file = sb_json_to_string (path);
  g_clear_pointer (&need->account, g_free);
  g_clear_pointer (&need->hosts, g_free);
  need->scopes |= SB_SCOPE_FILES;

  /* A write that was refused halfway through would take the files with it. */
  if (sb_grant_guards_account (subject->grant, NULL, TRUE))
    need->scopes |= SB_SCOPE_ACCOUNTS;
  return sb_approval_find_missing (trust, subject, need, error);
}

/* Adds the hosts of the installed tools that @grant names in full, and of those that they name.
 * Returns whether any of them reads files. */
static gboolean
survey_callees (SbStore *store, const SbGrant *grant, GHashTable *seen, GStrvBuilder *hosts)
{
  gboolean reads_files = grant->reads_files;
  g_auto (GStrv) own = sb_grant_list_hosts (grant, NULL);

  g_strv_builder_addv (hosts, (const char **) own);
  for (char **name = grant->tools; *name != NULL; name++)
    {
      SbTool tool;
      SbQuery *query = g_hash_table_add (seen, g_strdup (*name))
                           ? sb_tools_find (store, *name, &tool, NULL)
                           : NULL;
      g_autoptr (SbGrant) called =
          query != NULL ? sb_accounts_read_grant (store, tool.metadata, NULL) : NULL;

      g_clear_pointer (&query, sb_query_reset);
      reads_files |= called != NULL && survey_callees (store, called, seen, hosts);
    }

  return reads_files;
}

/* The same, where one tool reads the file and another has the hosts. */
static gboolean
foresee_calls (SbTrust *trust, const SbSubject *subject, SbJson path, SbNeed *need, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) hosts = NULL;

  if (path.text == NULL || need->scopes != 0 || subject->grant->tools[0] == NULL ||
      !survey_callees (trust->store, subject->grant, seen, builder))
    return TRUE;

  hosts = g_strv_builder_end (builder);
  sb_need_clear (need);
  *need = (SbNeed){ SB_SCOPE_FILES, sb_json_to_string (path), .hosts = g_strjoinv (";", hosts) };
  return sb_approval_find_missing (trust, subject, need, error);
}

/* No run is made that could be refused, and so tell the user. */
static gboolean
ask_user (SbRunner *runner, const SbSubject *subject, const SbNeed *need, GStrv missing,
          GError **error)
{
  if (missing[0] != NULL)
    sb_waiting_note (runner->store, runner->bus,
                     &(SbNote){ SB_WAITS_SETTINGS, subject->name, subject->name });
  for (char **name = subject->grant->accounts; *name != NULL; name++)
    sb_waiting_note_account (runner->store, runner->bus, *name, subject->name, NULL);

  return need->scopes == 0 || sb_approval_request (runner->trust, subject, need, error);
}

static gboolean
unattended_check (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbSubject) subject = NULL;
  g_autofree char *metadata = NULL;
  g_auto (GStrv) missing = NULL;
  g_auto (GStrv) hosts = NULL;
  g_autoptr (GError) problem = NULL;
  g_auto (SbNeed) need = { 0 };
  gint64 version;

  if (!sb_config_refresh (runner->config, error) ||
      (subject = find_subject (runner->store, params, &version, &metadata, error)) == NULL ||
      !sb_approval_find_awaited (runner->trust, subject, SB_AWAITED_FORESEEN, &need, error) ||
      !foresee_reading (runner->trust, subject, sb_json_get (params, "reads"), &need, error) ||
      !foresee_calls (runner->trust, subject, sb_json_get (params, "reads"), &need, error))
    return FALSE;

  missing = sb_sealed_list_missing (runner->store, subject->name,
                                    sb_json_get (sb_json_of (metadata), "settingsSchema"), error);
  if (missing == NULL)
    return FALSE;

  hosts = sb_grant_list_hosts (subject->grant, NULL);
  sb_json_add_strv (out, "hosts", (const char *const *) hosts);
  sb_json_add_int (out, "version", version);
  sb_json_add_boolean (out, "isApproved", need.scopes == 0);
  sb_json_add (out, "permissions", sb_json_of (subject->permissions));
  sb_json_add (out, "inputSchema", sb_json_get (sb_json_of (metadata), "inputSchema"));
  sb_json_add_strv (out, "missingSettings", (const char *const *) missing);
  if (!sb_accounts_check_grant (runner->store, subject->grant, &problem))
    sb_json_add_string (out, "accountProblem", problem->message);
  return !sb_json_is_true (sb_json_get (params, "asks")) ||
         ask_user (runner, subject, &need, missing, error);
}

static void
on_script_ended (SbCall *call, SbJson result, SbJson lock, const GError *failure,
                 gpointer user_data)
{
  sb_call_answer (call, result, failure);
}

static gboolean
unattended_script (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (SbGrant) grant = sb_grant_new_for_service (sb_json_get (params, "permissions"), error);

  if (grant != NULL)
    sb_evaluate_for_service (&runner->engine, call, sb_json_get (params, "source"),
                             sb_json_get (params, "arguments"), grant, on_script_ended);
  return grant != NULL;
}

const SbMethod sb_api_unattended[] = {
  { "unattended.check-arguments", SB_SLOW, G_CALLBACK (unattended_check_arguments) },
  { "schemas.check", SB_SLOW, G_CALLBACK (schemas_check) },
  { "unattended.script", SB_SLOW, G_CALLBACK (unattended_script) },
  { "unattended.check", SB_QUICK, G_CALLBACK (unattended_check) },
  { NULL },
};
