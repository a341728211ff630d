/* SPDX-License-Identifier: MIT */

/* tool.state, tool.secrets and persistSession: what an installed tool keeps for itself. */

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/store/rehearsed.h"
#include "daemon/store/tools.h"
#include "daemon/trust/vault.h"

#define MAX_STATE_MB 1

static const char *
admit (SbCall *call, GError **error)
{
  const char *tool = sb_run_get_installed_tool (sb_run_of (call));

  if (tool == NULL)
    sb_fail (
        error, SB_ERROR_PERMISSION_DENIED,
        "Only an installed tool has tool.state, tool.secrets and persistSession. Install it first.");

  return tool != NULL && sb_run_admit_stored (sb_run_of (call), sb_call_restart, call, error)
             ? tool
             : NULL;
}

/* Keys are stored as JSON strings, so that no two become one. */
static gboolean
state_get (SbVault *vault, SbCall *call, SbJson params, GString *out, GError **error)
{
  const char *tool = admit (call, error);
  g_auto (GStrv) value = NULL;

  if (tool == NULL)
    return FALSE;

  value = sb_query_collect (
      sb_store_query (vault->store, "SELECT value FROM " SB_STATE_AS_SEEN " WHERE key = ?3", "ssj",
                      tool, sb_run_get_rehearsal (sb_run_of (call)), sb_json_get (params, "key")),
      error);
  if (value == NULL)
    return FALSE;

  sb_json_add (out, "value", sb_json_of (value[0]));
  return TRUE;
}

static gboolean
check_state_size (SbStore *store, SbRun *run, const char *tool, SbJson key, SbJson value,
                  GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT sum (length (CAST (key || value AS BLOB))) FROM " SB_STATE_AS_SEEN " WHERE key != ?3",
      "ssj", tool, sb_run_get_rehearsal (run), key);

  if (!sb_query_step (query, error))
    return FALSE;
  if (sqlite3_column_int64 (query, 0) + key.length + value.length > MAX_STATE_MB * SB_MIB ||
      sb_json_exceeds_depth (value, SB_MAX_JSON_DEPTH))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "tool.state may hold %d MB in all, %d levels deep. Keep more in a file.",
                    MAX_STATE_MB, SB_MAX_JSON_DEPTH);

  return TRUE;
}

static gboolean
change_state (SbStore *store, SbRun *run, const char *tool, SbJson params, GError **error)
{
  g_autofree char *key = sb_json_dup (sb_json_get (params, "key"));
  g_autofree char *value = sb_json_dup (sb_json_get (params, "value"));

  if (value != NULL &&
      !check_state_size (store, run, tool, sb_json_of (key), sb_json_of (value), error))
    return FALSE;
  if (sb_run_get_rehearsal (run) != NULL)
    return sb_rehearsed_set (store, sb_run_get_rehearsal (run), tool, SB_SPACE_STATE, key, value,
                             error);
  if (value != NULL)
    return sb_query_run (
        sb_store_query (store, "REPLACE INTO state VALUES (?, ?, ?)", "sss", tool, key, value),
        error);

  return sb_query_run (sb_store_query (store, "DELETE FROM state WHERE tool = ? AND key = ?", "ss",
                                       tool, key),
                       error) &&
         sb_run_note_deleted (run, error);
}

static gboolean
state_set (SbVault *vault, SbCall *call, SbJson params, GString *out, GError **error)
{
  const char *tool = admit (call, error);
  SbStore *store = vault->store;

  return tool != NULL && sb_store_begin (store, error) &&
         sb_store_end (store,
                       sb_run_note_storing (sb_run_of (call), error) &&
                           change_state (store, sb_run_of (call), tool, params, error),
                       error);
}

static void
on_secrets (SbJson entries, const GError *error, gpointer call)
{
  g_autofree char *wanted = sb_json_get_string (sb_call_get_params (call), "key");
  SbRun *run = sb_run_of (call);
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

  sb_call_answer (call, sb_json_finish (out), error);
}

static gboolean
vault_get (SbVault *vault, SbCall *call, SbJson params, GError **error)
{
  const char *tool = admit (call, error);
  SbRun *run = sb_run_of (call);
  SbVaultContent content;
  gint64 n_rehearsed;

  if (tool == NULL || !sb_vault_survey (vault, tool, NULL, &content, error) ||
      !sb_rehearsed_count (vault->store, sb_run_get_rehearsal (run), tool, SB_SPACE_SECRETS,
                           &n_rehearsed, error))
    return *error == NULL;

  /* What a rehearsal has stored is its own. */
  if (content != SB_VAULT_HAS_SECRETS && n_rehearsed == 0)
    sb_call_return (call, sb_json_of ("{}"));
  else if (content != SB_VAULT_HAS_SECRETS ||
           sb_run_require (run, &(SbNeed){ SB_SCOPE_SECRETS }, NULL, NULL, error))
    sb_vault_read (vault, tool, sb_run_get_rehearsal (run), on_secrets, call);

  return *error == NULL;
}

static gboolean
store_secret (SbVault *vault, SbCall *call, const char *space, const char *key, SbJson value,
              GError **error)
{
  const char *tool = admit (call, error);

  if (tool != NULL && sb_run_claim_secrets (sb_run_of (call), error) &&
      sb_run_note_storing (sb_run_of (call), error))
    sb_vault_write (vault, tool, sb_run_get_rehearsal (sb_run_of (call)), space, key, TRUE, value,
                    on_secrets, call);

  return *error == NULL;
}

static gboolean
vault_set (SbVault *vault, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");
  SbJson value = sb_json_get (params, "value");

  sb_mask_add (sb_run_get_mask (sb_run_of (call)), value);
  return store_secret (vault, call, SB_SPACE_SECRETS, key, value, error);
}

static gboolean
vault_keep_session (SbVault *vault, SbCall *call, SbJson params, GError **error)
{
  if (params.length > SB_MAX_SESSION_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "A session may hold %zu MB.",
                    SB_MAX_SESSION_BYTES / SB_MIB);

  return store_secret (vault, call, SB_SPACE_SESSION, "",
                       sb_json_get (params, "session").text != NULL ? params : SB_JSON_NONE, error);
}

static gboolean
vault_mask (SbVault *vault, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_run_mask_secrets (sb_run_of (call), sb_json_get (params, "secrets"));
  return TRUE;
}

static void
on_key_checked (const sunaba_message *result, const sunaba_error *error, void *call)
{
  sb_call_finish (call, result, error);
}

static gboolean
has_accounts (SbStore *store, const char *name)
{
  SbTool tool;
  g_autoptr (SbQuery) query = sb_tools_find (store, name, &tool, NULL);

  return query != NULL && sb_json_count (sb_json_get (tool.metadata, "accounts")) > 0;
}

static gboolean
vault_check_key (SbVault *vault, SbCall *call, SbJson params, GError **error)
{
  static const sunaba_listener listener = { .done = on_key_checked };
  g_autofree char *tool = sb_json_get_string (params, "name");
  SbVaultContent content = SB_VAULT_HAS_SECRETS;

  if (tool != NULL && !sb_vault_survey (vault, tool, NULL, &content, error))
    return FALSE;
  if (content != SB_VAULT_EMPTY || has_accounts (vault->store, tool))
    return sb_vault_check_key (vault, &listener, call, error);

  sb_call_return (call, sb_json_of ("{}"));
  return TRUE;
}

const SbMethod sb_api_state[] = {
  { "state.get", SB_QUICK, G_CALLBACK (state_get) },
  { "state.set", SB_QUICK, G_CALLBACK (state_set) },
  { "vault.get", SB_SLOW, G_CALLBACK (vault_get) },
  { "vault.set", SB_SLOW, G_CALLBACK (vault_set) },
  { "vault.keep-session", SB_SLOW, G_CALLBACK (vault_keep_session) },
  { "vault.check-key", SB_SLOW, G_CALLBACK (vault_check_key) },
  { "vault.mask", SB_QUICK, G_CALLBACK (vault_mask) },
  { NULL },
};
