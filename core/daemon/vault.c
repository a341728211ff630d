/* SPDX-License-Identifier: MIT */

#include "daemon/vault.h"

#include "base/error.h"
#include "base/json-writer.h"

struct SbVaultJob
{
  SbStore *store;
  SbVaultFunc func;
  gpointer user_data;
  char *tool;
  GStrv rows; /* space, key, is_secret and sealed value of each entry */
};

enum
{
  SPACE,
  KEY,
  IS_SECRET,
  SEALED,
  N_COLUMNS
};

static void
job_finish (SbVaultJob *job, SbJson entries, const GError *error)
{
  if (job->func != NULL)
    job->func (entries, error, job->user_data);

  g_strfreev (job->rows);
  g_free (job->tool);
  g_free (job);
}

void
sb_vault_job_forget (SbVaultJob *job)
{
  job->func = NULL;
}

static GError *
to_error (const sunaba_error *error)
{
  if (g_str_equal (error->code, "not_found"))
    return g_error_new_literal (SB_ERROR, SB_ERROR_SETTINGS_REQUIRED,
                                "No installed plugin can encrypt settings.");

  return sb_error_new_from_code (error->code, error->message);
}

/* Takes @params, an object that is still open. */
static SbVaultJob *
start_job (SbDaemon *daemon, const char *role, GString *params, const sunaba_listener *listener,
           SbVaultJob job)
{
  SbVaultJob *started = g_memdup2 (&job, sizeof job);
  g_autoptr (GString) json = params;

  sb_json_close (json, '}');
  sb_daemon_call_role (daemon, role, sb_json_of_string (json), listener, started);
  return started;
}

static void
on_unsealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbVaultJob *job = user_data;
  g_autoptr (GError) error = failure != NULL ? to_error (failure) : NULL;
  g_autoptr (GString) entries = sb_json_new ('[');
  SbJsonIter values = sb_json_iter (sb_json_get (sb_message_json (result), "values"));
  SbJson value;

  for (char **row = job->rows; *row != NULL && sb_json_next (&values, NULL, &value);
       row += N_COLUMNS)
    {
      sb_json_open (entries, NULL, '{');
      sb_json_add_string (entries, "space", row[SPACE]);
      sb_json_add_string (entries, "key", row[KEY]);
      sb_json_add_boolean (entries, "secret", g_str_equal (row[IS_SECRET], "1"));
      sb_json_add (entries, "value", value);
      sb_json_close (entries, '}');
    }

  sb_json_close (entries, ']');
  job_finish (job, sb_json_of_string (entries), error);
}

SbVaultJob *
sb_vault_read (SbDaemon *daemon, const char *tool, SbVaultFunc func, gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_unsealed };
  GStrv rows = sb_query_collect (sb_store_query (
      daemon->store, "SELECT space, key, is_secret, value FROM sealed WHERE tool = ? ORDER BY key",
      "s", tool));
  GString *params = sb_json_new ('{');

  sb_json_open (params, "sealed", '[');
  for (char **row = rows; *row != NULL; row += N_COLUMNS)
    sb_json_add_string (params, NULL, row[SEALED]);
  sb_json_close (params, ']');
  return start_job (daemon, "unseal", params, &listener,
                    (SbVaultJob){ daemon->store, func, user_data, NULL, rows });
}

static void
on_sealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbVaultJob *job = user_data;
  g_autoptr (GError) error = failure != NULL ? to_error (failure) : NULL;
  g_autofree char *sealed = sb_json_get_string (sb_message_json (result), "sealed");

  if (error == NULL)
    sb_store_commit (job->store,
                     sb_store_query (job->store, "REPLACE INTO sealed VALUES (?, ?, ?, ?, ?)",
                                     "sssss", job->tool, job->rows[SPACE], job->rows[KEY],
                                     job->rows[IS_SECRET], sealed),
                     &error);

  job_finish (job, SB_JSON_NONE, error);
}

SbVaultJob *
sb_vault_write (SbDaemon *daemon, const char *tool, const char *space, const char *key,
                gboolean is_secret, SbJson value, SbVaultFunc func, gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_sealed };
  const char *row[] = { space, key, is_secret ? "1" : "0", NULL };
  GString *params = sb_json_new ('{');

  sb_json_add (params, "value", value);
  sb_vault_add_witness (daemon->store, params);
  return start_job (
      daemon, "seal", params, &listener,
      (SbVaultJob){ daemon->store, func, user_data, g_strdup (tool), g_strdupv ((char **) row) });
}

void
sb_vault_add_witness (SbStore *store, GString *params)
{
  g_auto (GStrv) any =
      sb_query_collect (sb_store_query (store, "SELECT value FROM sealed LIMIT 1", ""));

  sb_json_add_string (params, "witness", any[0]);
}

gboolean
sb_vault_remove (SbStore *store, const char *tool, const char *space, const char *key,
                 GError **error)
{
  return sb_store_commit (
      store,
      sb_store_query (store, "DELETE FROM sealed WHERE tool = ? AND space = ? AND key = ?", "sss",
                      tool, space, key),
      error);
}

GStrv
sb_vault_list_keys (SbStore *store, const char *tool, const char *space)
{
  return sb_query_collect (sb_store_query (
      store, "SELECT key FROM sealed WHERE tool = ? AND space = ?", "ss", tool, space));
}

gboolean
sb_vault_is_empty (SbStore *store, const char *tool)
{
  g_autoptr (SbQuery) query =
      sb_store_query (store, "SELECT 1 FROM sealed WHERE tool = ?", "s", tool);

  return !sb_query_step (query, NULL);
}

gboolean
sb_vault_has_secrets (SbStore *store, const char *tool, const char *except)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT 1 FROM sealed WHERE tool = ? AND is_secret AND NOT (space = '" SB_SPACE_SETTINGS
      "' AND key IS ?)",
      "ss", tool, except);

  return sb_query_step (query, &error) || error != NULL;
}

gboolean
sb_vault_is_secret (SbJson property)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (property); sb_json_next (&iter, &key, &value);)
    if ((sb_json_equals (key, "format") && sb_json_equals (value, "password")) ||
        sb_json_equals (key, "$ref") || sb_vault_is_secret (value))
      return TRUE;

  return FALSE;
}

gboolean
sb_vault_mark_secrets (SbStore *store, const char *tool, SbJson metadata, GError **error)
{
  SbJson properties = sb_json_get (sb_json_get (metadata, "settingsSchema"), "properties");
  g_auto (GStrv) keys = sb_vault_list_keys (store, tool, SB_SPACE_SETTINGS);

  for (char **key = keys; *key != NULL; key++)
    if (sb_vault_is_secret (sb_json_get (properties, *key)) &&
        !sb_query_run (sb_store_query (store,
                                       "UPDATE sealed SET is_secret = 1 WHERE tool = ? AND key = ?",
                                       "ss", tool, *key),
                       error))
      return FALSE;

  return TRUE;
}

GStrv
sb_vault_list_missing (SbStore *store, const char *tool, SbJson metadata)
{
  SbJson schema = sb_json_get (metadata, "settingsSchema");
  g_auto (GStrv) required = sb_json_to_strv (sb_json_get (schema, "required"));
  g_auto (GStrv) stored =
      required[0] != NULL ? sb_vault_list_keys (store, tool, SB_SPACE_SETTINGS) : NULL;
  g_autoptr (GStrvBuilder) missing = g_strv_builder_new ();

  for (char **key = required; *key != NULL; key++)
    if (!g_strv_contains ((const char *const *) stored, *key) &&
        sb_json_get (sb_json_get (sb_json_get (schema, "properties"), *key), "default").text ==
            NULL)
      g_strv_builder_add (missing, *key);

  return g_strv_builder_end (missing);
}
