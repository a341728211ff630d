/* SPDX-License-Identifier: MIT */

/* tool.state, tool.secrets and persistSession: what an installed tool keeps for itself. */

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/methods.h"
#include "daemon/run.h"
#include "daemon/vault.h"

#define MAX_STATE_MB 1
#define MAX_SECRETS 100
#define MAX_SESSION_MB 2

static const char *
get_tool (SbCall *call, GError **error)
{
  const char *tool = sb_run_get_installed_tool (sb_call_get_caller (call)->run);

  if (tool == NULL)
    sb_fail (
        error, SB_ERROR_PERMISSION_DENIED,
        "Only an installed tool has tool.state, tool.secrets and persistSession. Install it first.");

  return tool;
}

/* Keys are stored as JSON strings, so that no two become one. */
gboolean
sb_method_state_get (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  const char *tool = get_tool (call, error);
  g_autoptr (SbQuery) query =
      sb_store_query (daemon->store, "SELECT value FROM state WHERE tool = ? AND key = ?", "sj",
                      tool, sb_json_get (params, "key"));

  if (tool != NULL && sb_query_step (query, error))
    sb_json_add (out, "value", sb_query_json (query, 0));

  return *error == NULL;
}

static gboolean
check_state_size (SbStore *store, const char *tool, SbJson key, SbJson value, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT sum (length (CAST (key || value AS BLOB))) FROM state WHERE tool = ? AND key != ?",
      "sj", tool, key);

  if (!sb_query_step (query, error))
    return FALSE;
  if (sqlite3_column_int64 (query, 0) + key.length + value.length > MAX_STATE_MB * SB_MIB ||
      sb_json_exceeds_depth (value, SB_MAX_JSON_DEPTH))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "tool.state may hold %d MB in all, %d levels deep. Keep more in a file.",
                    MAX_STATE_MB, SB_MAX_JSON_DEPTH);

  return TRUE;
}

gboolean
sb_method_state_set (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  const char *tool = get_tool (call, error);
  SbStore *store = daemon->store;
  SbJson key, value;

  sb_json_unpack (params, "key", &key, "value", &value, NULL);
  if (tool == NULL)
    return FALSE;
  if (value.text == NULL)
    return sb_store_commit (
        store,
        sb_store_query (store, "DELETE FROM state WHERE tool = ? AND key = ?", "sj", tool, key),
        error);

  return check_state_size (store, tool, key, value, error) &&
         sb_store_commit (
             store,
             sb_store_query (store, "REPLACE INTO state VALUES (?, ?, ?)", "sjj", tool, key, value),
             error);
}

static void
on_secrets (SbJson entries, const GError *error, gpointer call)
{
  g_autofree char *wanted = sb_json_get_string (sb_call_get_params (call), "key");
  SbRun *run = sb_call_get_caller (call)->run;
  g_autoptr (GString) out = sb_json_new ('{');
  SbJson entry, space, key, value;

  for (SbJsonIter iter = sb_json_iter (entries); run != NULL && sb_json_next (&iter, NULL, &entry);)
    {
      sb_json_unpack (entry, "space", &space, "key", &key, "value", &value, NULL);
      if (sb_json_equals (space, SB_SPACE_SECRETS) && sb_json_equals (key, wanted))
        {
          sb_mask_add (sb_run_get_mask (run), value);
          sb_json_add (out, "value", value);
        }
    }

  sb_json_close (out, '}');
  if (error != NULL)
    sb_call_return_error (call, error);
  else
    sb_call_return (call, sb_json_of_string (out));
}

gboolean
sb_method_vault_get (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  const char *tool = get_tool (call, error);

  if (tool == NULL)
    return FALSE;

  if (!sb_vault_has_secrets (daemon->store, tool, NULL))
    sb_call_return (call, sb_json_of ("{}"));
  else if (sb_run_require (sb_call_get_caller (call)->run, SB_SCOPE_SECRETS, NULL, NULL, error))
    sb_vault_read (daemon, tool, on_secrets, call);

  return *error == NULL;
}

/* A tool's first secret belongs to the source that stores it. */
static gboolean
claim_secrets (SbDaemon *daemon, SbRun *run, const char *tool, GError **error)
{
  const SbSubject *subject = sb_run_get_subject (run);

  if (sb_vault_has_secrets (daemon->store, tool, NULL))
    return sb_run_require (run, SB_SCOPE_SECRETS, NULL, NULL, error);

  return sb_approval_revoke_secrets_of_others (daemon, subject, error) &&
         sb_approval_grant (daemon, subject, SB_SCOPE_SECRETS, 0, error);
}

gboolean
sb_method_vault_set (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  SbRun *run = sb_call_get_caller (call)->run;
  const char *tool = get_tool (call, error);
  g_autofree char *key = sb_json_get_string (params, "key");
  g_auto (GStrv) keys = sb_vault_list_keys (daemon->store, tool, SB_SPACE_SECRETS);
  SbJson value = sb_json_get (params, "value");

  if (tool == NULL || !claim_secrets (daemon, run, tool, error))
    return FALSE;

  if (value.text == NULL)
    {
      if (sb_vault_remove (daemon->store, tool, SB_SPACE_SECRETS, key, error))
        sb_call_return (call, sb_json_of ("{}"));
      return *error == NULL;
    }

  if (g_strv_length (keys) >= MAX_SECRETS && !g_strv_contains ((const char *const *) keys, key))
    return sb_fail (error, SB_ERROR_TOO_LARGE, "tool.secrets may hold %d values.", MAX_SECRETS);

  sb_mask_add (sb_run_get_mask (run), value);
  sb_vault_write (daemon, tool, SB_SPACE_SECRETS, key, TRUE, value, on_secrets, call);
  return TRUE;
}

gboolean
sb_method_vault_keep_session (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  SbRun *run = sb_call_get_caller (call)->run;
  const char *tool = get_tool (call, error);

  if (tool == NULL)
    return FALSE;
  if (params.length > MAX_SESSION_MB * SB_MIB)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "A session may hold %d MB.", MAX_SESSION_MB);
  if (!claim_secrets (daemon, run, tool, error))
    return FALSE;

  if (sb_json_get (params, "session").text != NULL)
    sb_vault_write (daemon, tool, SB_SPACE_SESSION, "", TRUE, params, on_secrets, call);
  else if (sb_vault_remove (daemon->store, tool, SB_SPACE_SESSION, "", error))
    sb_call_return (call, sb_json_of ("{}"));

  return *error == NULL;
}

gboolean
sb_method_vault_mask (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_mask_add (sb_run_get_mask (sb_call_get_caller (call)->run), sb_json_get (params, "secrets"));
  return TRUE;
}
