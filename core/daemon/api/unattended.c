/* SPDX-License-Identifier: MIT */

/* What a service checks before it runs a tool later, when nobody is there to ask. The run itself
 * is in runs.c. */

#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/evaluation.h"
#include "daemon/store/tools.h"

static void
on_arguments_checked (SbCall *call, SbJson result, const GError *failure, gpointer store)
{
  g_autofree char *name = sb_json_get_string (sb_call_get_params (call), "name");
  g_autoptr (GError) error = NULL;
  gint64 version;

  /* It may have been uninstalled meanwhile. */
  sb_tools_find_version (store, name, &version, &error);
  sb_call_answer (call, SB_JSON_NONE, failure != NULL ? failure : error);
}

static gboolean
unattended_check_arguments (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool;
  SbQuery *query = sb_tools_find (runner->store, name, &tool, error);
  g_autofree char *schema = NULL;

  if (query == NULL)
    return FALSE;

  schema = sb_json_dup (sb_json_get (tool.metadata, "inputSchema"));
  sb_query_reset (query);
  return sb_evaluate_schema (&runner->engine, call, sb_json_of (schema),
                             sb_json_get (params, "arguments"), on_arguments_checked, runner->store,
                             error);
}

static SbSubject *
find_subject (SbStore *store, SbJson params, gint64 *version, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbTool tool = { 0 };
  g_autoptr (SbQuery) query = sb_tools_find_at (
      store, name, sb_json_to_int (sb_json_get (params, "version"), 0), &tool, error);
  g_autoptr (SbGrant) grant = query != NULL ? sb_grant_new (tool.metadata, error) : NULL;

  *version = tool.version;
  return grant != NULL ? sb_subject_new (name, tool.source, grant) : NULL;
}

static gboolean
unattended_check (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbSubject) subject = NULL;
  g_auto (SbNeed) need = { 0 };
  gint64 version;

  if (!sb_config_refresh (runner->config, error) ||
      (subject = find_subject (runner->store, params, &version, error)) == NULL ||
      !sb_approval_find_awaited (runner->trust, subject, SB_AWAITED_FORESEEN, &need, error))
    return FALSE;

  sb_json_add_int (out, "version", version);
  sb_json_add_boolean (out, "isApproved", need.scopes == 0);
  sb_json_add (out, "permissions", sb_json_of (subject->permissions));
  return need.scopes == 0 || !sb_json_is_true (sb_json_get (params, "asks")) ||
         sb_approval_request (runner->trust, subject, &need, error);
}

const SbMethod sb_api_unattended[] = {
  { "unattended.check-arguments", SB_SLOW, G_CALLBACK (unattended_check_arguments) },
  { "unattended.check", SB_QUICK, G_CALLBACK (unattended_check) },
  { NULL },
};
