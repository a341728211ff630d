/* SPDX-License-Identifier: MIT */

#include "daemon/vault.h"

#include "base/error.h"
#include "base/json-writer.h"

#define MAX_SECRETS 100

struct SbVaultJob
{
  SbDaemon *daemon;
  SbVaultFunc func;
  gpointer user_data;
  char *tool;
  gboolean is_cancelled;

  /* For a write. */
  const char *space;
  char *key;
  gboolean is_secret;
  char *value; /* JSON, or NULL to remove it */

  GStrv rows; /* for a read */
};

enum
{
  SPACE,
  KEY,
  IS_SECRET,
  SEALED,
  N_COLUMNS
};

static void start_first (gpointer daemon);

static void
job_finish (SbVaultJob *job, SbJson entries, const GError *error)
{
  SbDaemon *daemon = job->daemon;

  g_queue_pop_head (&daemon->vault_jobs);
  if (!g_queue_is_empty (&daemon->vault_jobs))
    g_timeout_add_once (0, start_first, daemon);
  if (job->func != NULL)
    job->func (entries, error, job->user_data);

  g_strfreev (job->rows);
  g_free (job->tool);
  g_free (job->key);
  g_free (job->value);
  g_free (job);
}

void
sb_vault_job_forget (SbVaultJob *job)
{
  job->func = NULL;
}

void
sb_vault_cancel_jobs (SbDaemon *daemon, const char *tool)
{
  for (GList *link = daemon->vault_jobs.head; link != NULL; link = link->next)
    {
      SbVaultJob *job = link->data;

      job->is_cancelled |= g_str_equal (job->tool, tool);
    }
}

/* @failure is the plugin's, or NULL. */
static gboolean
check_job (const SbVaultJob *job, const sunaba_error *failure, GError **error)
{
  if (job->is_cancelled)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED, "The tool has been uninstalled.");
  if (failure != NULL && g_str_equal (failure->code, "not_found"))
    return sb_fail (error, SB_ERROR_SETTINGS_REQUIRED, "No installed plugin can encrypt settings.");

  return failure == NULL ||
         sb_propagate (sb_error_new_from_code (failure->code, failure->message), error);
}

static void
on_unsealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbVaultJob *job = user_data;
  g_autoptr (GError) error = NULL;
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
  check_job (job, failure, &error);
  job_finish (job, sb_json_of_string (entries), error);
}

static gboolean
start_reading (SbVaultJob *job, GError **error)
{
  static const sunaba_listener listener = { .done = on_unsealed };
  g_autoptr (GString) params = sb_json_new ('{');

  job->rows = sb_query_collect (
      sb_store_query (job->daemon->store,
                      "SELECT space, key, is_secret, value FROM sealed WHERE tool = ? ORDER BY key",
                      "s", job->tool),
      error);
  if (job->rows == NULL)
    return FALSE;

  sb_json_open (params, "sealed", '[');
  for (char **row = job->rows; *row != NULL; row += N_COLUMNS)
    sb_json_add_string (params, NULL, row[SEALED]);
  sb_json_close (params, ']');
  sb_json_close (params, '}');
  sb_daemon_call_role (job->daemon, "unseal", sb_json_of_string (params), &listener, job);
  return TRUE;
}

static void
on_sealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbVaultJob *job = user_data;
  SbStore *store = job->daemon->store;
  g_autoptr (GError) error = NULL;
  g_autofree char *sealed = sb_json_get_string (sb_message_json (result), "sealed");

  if (check_job (job, failure, &error))
    sb_store_commit (store,
                     sb_store_query (store, "REPLACE INTO sealed VALUES (?, ?, ?, ?, ?)", "sssis",
                                     job->tool, job->space, job->key, (gint64) job->is_secret,
                                     sealed),
                     &error);

  job_finish (job, SB_JSON_NONE, error);
}

static gboolean
check_room (const SbVaultJob *job, GError **error)
{
  gint64 n_others;

  if (!g_str_equal (job->space, SB_SPACE_SECRETS))
    return TRUE;

  return sb_query_get_int (
             sb_store_query (
                 job->daemon->store,
                 "SELECT count (*) FROM sealed WHERE tool = ? AND space = ? AND key != ?", "sss",
                 job->tool, job->space, job->key),
             &n_others, error) &&
         (n_others < MAX_SECRETS ||
          sb_fail (error, SB_ERROR_TOO_LARGE, "tool.secrets may hold %d values.", MAX_SECRETS));
}

static gboolean
start_writing (SbVaultJob *job, GError **error)
{
  static const sunaba_listener listener = { .done = on_sealed };
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add (params, "value", sb_json_of (job->value));
  if (!check_room (job, error) || !sb_vault_add_witness (job->daemon->store, params, error))
    return FALSE;

  sb_json_close (params, '}');
  sb_daemon_call_role (job->daemon, "seal", sb_json_of_string (params), &listener, job);
  return TRUE;
}

static gboolean
remove_now (SbVaultJob *job, GError **error)
{
  SbStore *store = job->daemon->store;

  if (!sb_store_commit (
          store,
          sb_store_query (store, "DELETE FROM sealed WHERE tool = ? AND space = ? AND key = ?",
                          "sss", job->tool, job->space, job->key),
          error))
    return FALSE;

  job_finish (job, SB_JSON_NONE, NULL);
  return TRUE;
}

static void
start_first (gpointer daemon)
{
  SbVaultJob *job = g_queue_peek_head (&((SbDaemon *) daemon)->vault_jobs);
  g_autoptr (GError) error = NULL;

  if (!check_job (job, NULL, &error) || !(job->key == NULL     ? start_reading (job, &error)
                                          : job->value != NULL ? start_writing (job, &error)
                                                               : remove_now (job, &error)))
    job_finish (job, SB_JSON_NONE, error);
}

static SbVaultJob *
enqueue (SbVaultJob job)
{
  GQueue *jobs = &job.daemon->vault_jobs;

  if (g_queue_is_empty (jobs))
    g_timeout_add_once (0, start_first, job.daemon);
  g_queue_push_tail (jobs, g_memdup2 (&job, sizeof job));
  return g_queue_peek_tail (jobs);
}

SbVaultJob *
sb_vault_read (SbDaemon *daemon, const char *tool, SbVaultFunc func, gpointer user_data)
{
  return enqueue ((SbVaultJob){ daemon, func, user_data, g_strdup (tool) });
}

SbVaultJob *
sb_vault_write (SbDaemon *daemon, const char *tool, const char *space, const char *key,
                gboolean is_secret, SbJson value, SbVaultFunc func, gpointer user_data)
{
  return enqueue ((SbVaultJob){ daemon, func, user_data, g_strdup (tool), FALSE, space,
                                g_strdup (key), is_secret, sb_json_dup (value) });
}

gboolean
sb_vault_add_witness (SbStore *store, GString *params, GError **error)
{
  g_auto (GStrv) any =
      sb_query_collect (sb_store_query (store, "SELECT value FROM sealed LIMIT 1", ""), error);

  if (any != NULL)
    sb_json_add_string (params, "witness", any[0]);
  return any != NULL;
}

GStrv
sb_vault_list_keys (SbStore *store, const char *tool, const char *space, GError **error)
{
  return sb_query_collect (sb_store_query (store,
                                           "SELECT key FROM sealed WHERE tool = ? AND space = ?",
                                           "ss", tool, space),
                           error);
}

gboolean
sb_vault_survey (SbDaemon *daemon, const char *tool, const char *except, SbVaultContent *content,
                 GError **error)
{
  gint64 stored;

  if (!sb_query_get_int (
          sb_store_query (daemon->store,
                          "SELECT max (iif (is_secret, ?, ?)) FROM sealed WHERE tool = ?"
                          " AND NOT (space = '" SB_SPACE_SETTINGS "' AND key IS ?)",
                          "iiss", (gint64) SB_VAULT_HAS_SECRETS, (gint64) SB_VAULT_HAS_SETTINGS,
                          tool, except),
          &stored, error))
    return FALSE;

  *content = stored;
  for (GList *link = daemon->vault_jobs.head; link != NULL && *content != SB_VAULT_HAS_SECRETS;
       link = link->next)
    {
      const SbVaultJob *job = link->data;

      if (job->value != NULL && !job->is_cancelled && g_str_equal (job->tool, tool))
        *content = job->is_secret ? SB_VAULT_HAS_SECRETS : SB_VAULT_HAS_SETTINGS;
    }

  return TRUE;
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
  g_auto (GStrv) keys = sb_vault_list_keys (store, tool, SB_SPACE_SETTINGS, error);

  if (keys == NULL)
    return FALSE;

  for (char **key = keys; *key != NULL; key++)
    if (sb_vault_is_secret (sb_json_get (properties, *key)) &&
        !sb_query_run (sb_store_query (store,
                                       "UPDATE sealed SET is_secret = 1 WHERE tool = ? AND key = ?",
                                       "ss", tool, *key),
                       error))
      return FALSE;

  return TRUE;
}

gboolean
sb_vault_is_required (SbJson schema, const char *key)
{
  return sb_json_contains (sb_json_get (schema, "required"), key) &&
         sb_json_get (sb_json_get (sb_json_get (schema, "properties"), key), "default").text ==
             NULL;
}

GStrv
sb_vault_list_missing (SbStore *store, const char *tool, SbJson metadata, GError **error)
{
  SbJson schema = sb_json_get (metadata, "settingsSchema");
  g_auto (GStrv) required = sb_json_to_strv (sb_json_get (schema, "required"));
  g_auto (GStrv) stored = NULL;
  g_autoptr (GStrvBuilder) missing = g_strv_builder_new ();

  if (required[0] != NULL &&
      (stored = sb_vault_list_keys (store, tool, SB_SPACE_SETTINGS, error)) == NULL)
    return NULL;

  for (char **key = required; *key != NULL; key++)
    if (!g_strv_contains ((const char *const *) stored, *key) &&
        sb_vault_is_required (schema, *key))
      g_strv_builder_add (missing, *key);

  return g_strv_builder_end (missing);
}
