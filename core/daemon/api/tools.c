/* SPDX-License-Identifier: MIT */

/* The methods that install and remove tools. */

#include "daemon/store/tools.h"
#include "base/account-name.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/loader/broadcast.h"
#include "daemon/policy/metadata.h"
#include "daemon/run/evaluation.h"
#include "daemon/run/uninstall.h"
#include "daemon/store/accounts.h"
#include "daemon/store/operation.h"
#include "daemon/trust/vault.h"

static void
announce_change (SbRunner *runner, const char *name)
{
  g_autofree char *params = sb_json_object ("name", name, NULL);

  sb_broadcast (runner->engine.plugins, "tools-changed", sb_json_of (params), NULL, NULL);
}

/* Lists the accounts, or the servers, that have no @terms. Those are NULL if it names none. */
static void
write_missing (const SbGrant *grant, const char *terms, gboolean of_servers, const char *key,
               GString *out)
{
  if (terms == NULL)
    return;

  sb_json_open (out, key, '[');
  for (char **name = grant->origins; *name != NULL; name++)
    if (sb_account_is_server (*name) == of_servers &&
        sb_json_get (sb_json_of (terms), *name).text == NULL)
      sb_json_add_string (out, NULL, sb_account_get_plain_name (*name));
  sb_json_close (out, ']');
}

static gboolean
store_tool (SbRunner *runner, SbJson source, SbJson lock, SbJson exported, GString *out,
            GError **error)
{
  g_auto (GStrv) missing = NULL;
  g_autoptr (SbGrant) grant = NULL;
  g_autoptr (SbMetadata) metadata = sb_metadata_new (exported, NULL, error);
  SbTool tool;

  if (metadata == NULL || !sb_plugins_check_named (runner->engine.plugins, metadata->grant, error))
    return FALSE;
  if (metadata->name == NULL)
    return sb_fail_for (
        error, SB_REASON ("tool-unnamed"), SB_ERROR_INVALID_TOOL,
        "To be installed, a tool needs a name: export const metadata = { name: \"my_tool\" };");
  if (sb_bus_has_tool (runner->bus, metadata->name))
    return sb_fail_for (
        error, SB_REASON ("tool-name-reserved", metadata->name), SB_ERROR_INVALID_TOOL,
        "metadata.name \"%s\" is a built-in tool's name. Choose another.", metadata->name);

  tool = (SbTool){ metadata->name, 0, sb_json_of (metadata->json), source, lock };
  if ((missing = sb_sealed_list_missing (runner->store, tool.name,
                                         sb_json_get (tool.metadata, "settingsSchema"), error)) ==
          NULL ||
      (grant = sb_accounts_complete (runner->store, metadata->grant, error)) == NULL ||
      !sb_tools_add (runner->store, &tool, error))
    return FALSE;

  announce_change (runner, tool.name);
  sb_json_add_string (out, "name", tool.name);
  sb_json_add_int (out, "version", tool.version);
  sb_grant_write (grant, out, "permissions");
  sb_lock_write (lock, out);

  sb_json_add_strv (out, "missingSettings", (const char *const *) missing);
  write_missing (grant, grant->account_terms, FALSE, "missingAccounts", out);
  write_missing (grant, grant->server_terms, TRUE, "missingServers", out);
  return TRUE;
}

static void
on_loaded (SbCall *call, SbJson exported, SbJson lock, const GError *failure, gpointer user_data)
{
  SbRunner *runner = user_data;
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (g_error_matches (failure, SB_ERROR, SB_ERROR_TOOL_ERROR))
    {
      sb_fail (&error, SB_ERROR_INVALID_TOOL, "%s", failure->message);
      sb_explain_as (&error, sb_reason_of (failure));
    }
  else if (g_error_matches (failure, SB_ERROR, SB_ERROR_TIMEOUT))
    sb_fail_for (&error, SB_REASON ("tool-slow-to-load"), SB_ERROR_TIMEOUT,
                 "The tool's top-level code ran for over 10 s. Move the work into main().");
  else if (failure == NULL)
    store_tool (runner, sb_json_get (sb_call_get_params (call), "content"), lock, exported, out,
                &error);

  sb_json_close (out, '}');
  if (error != NULL || failure != NULL)
    sb_call_return_error (call, error != NULL ? error : failure);
  else
    sb_call_return (call, sb_json_of_string (out));
}

/* Reading a tool's metadata means running its top-level code. */
static gboolean
tools_install (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return sb_config_refresh (runner->config, error) &&
         sb_evaluate (&runner->engine, call, sb_json_get (params, "content"), SB_JSON_NONE,
                      on_loaded, runner, error);
}

static void
on_inspected (SbCall *call, SbJson exported, SbJson lock, const GError *error, gpointer user_data)
{
  g_autoptr (GString) out = sb_json_new ('{');

  sb_json_add (out, "metadata", exported);
  sb_call_answer (call, sb_json_finish (out), error);
}

static gboolean
tools_inspect (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  return sb_config_refresh (runner->config, error) &&
         sb_evaluate (&runner->engine, call, sb_json_get (params, "content"), SB_JSON_NONE,
                      on_inspected, NULL, error);
}

typedef struct
{
  SbCall *call;
  SbOperation *operation;
} Uninstalling;

/* The services add what ended with the tool. */
static void
on_uninstalled (SbJson results, const GError *error, gpointer user_data)
{
  g_autofree Uninstalling *uninstalling = user_data;
  g_autoptr (GString) out = sb_json_new ('{');

  sb_json_add (out, "name", sb_json_get (sb_call_get_params (uninstalling->call), "name"));
  sb_json_add_string (out, "taskId", sb_operation_get_id (uninstalling->operation));
  sb_json_add_members (out, results);
  sb_json_close (out, '}');

  sb_operation_end (uninstalling->operation, sb_json_of_string (out), error);
  sb_call_answer (uninstalling->call, sb_json_of_string (out), error);
}

static gboolean
tools_uninstall (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autoptr (GError) failure = NULL;
  Uninstalling *uninstalling;
  SbOperation *operation;
  gint64 version;

  if (!sb_tools_find_version (runner->store, name, &version, error) ||
      (operation = sb_operation_begin (runner->history, call, "uninstalled", name, error)) == NULL)
    return FALSE;

  uninstalling = g_memdup2 (&(Uninstalling){ call, operation }, sizeof (Uninstalling));
  if (!sb_uninstall (runner, name, version, sb_operation_get_id (operation), on_uninstalled,
                     uninstalling, &failure))
    on_uninstalled (SB_JSON_NONE, failure, uninstalling);
  return TRUE;
}

static gboolean
tools_list_removed (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "tools", '[');
  if (!sb_uninstall_write_kept (runner->store, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
tools_rollback (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  gint64 version;

  if (!sb_tools_roll_back (runner->store, name, &version, error))
    return FALSE;

  announce_change (runner, name);
  sb_json_add_string (out, "name", name);
  sb_json_add_int (out, "version", version);
  return TRUE;
}

static gboolean
tools_locks (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "locks", '[');
  if (!sb_tools_write_locks (runner->store, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

const SbMethod sb_api_tools[] = {
  { "tools.install", SB_SLOW, G_CALLBACK (tools_install) },
  { "tools.inspect", SB_SLOW, G_CALLBACK (tools_inspect) },
  { "tools.uninstall", SB_SLOW, G_CALLBACK (tools_uninstall) },
  { "tools.list-removed", SB_QUICK, G_CALLBACK (tools_list_removed) },
  { "tools.rollback", SB_QUICK, G_CALLBACK (tools_rollback) },
  { "tools.locks", SB_QUICK, G_CALLBACK (tools_locks) },
  { NULL },
};
