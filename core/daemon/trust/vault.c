/* SPDX-License-Identifier: MIT */

#include "daemon/trust/vault.h"

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/store/rehearsed.h"

#define MAX_SECRETS 100

struct SbVaultJob
{
  SbVault *vault;
  SbVaultFunc func;
  gpointer user_data;
  char *tool;
  char *rehearsal;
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

static void start_first (gpointer vault);

static void
job_finish (SbVaultJob *job, SbJson entries, const GError *error)
{
  SbVault *vault = job->vault;

  g_queue_pop_head (&vault->jobs);
  if (!g_queue_is_empty (&vault->jobs))
    g_timeout_add_once (0, start_first, vault);
  if (job->func != NULL)
    job->func (entries, error, job->user_data);

  g_strfreev (job->rows);
  g_free (job->tool);
  g_free (job->rehearsal);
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
sb_vault_cancel_jobs (SbVault *vault, const char *tool)
{
  for (GList *link = vault->jobs.head; link != NULL; link = link->next)
    {
      SbVaultJob *job = link->data;

      job->is_cancelled |= g_str_equal (job->tool, tool);
    }
}

gboolean
sb_vault_check_answer (const sunaba_error *failure, GError **error)
{
  if (failure != NULL && g_str_equal (failure->code, "not_found"))
    return sb_fail_for (error, SB_REASON ("part-missing"), SB_ERROR_SETTINGS_REQUIRED,
                        "No installed plugin can encrypt settings.");

  return failure == NULL || sb_propagate (sb_error_from_failure (failure), error);
}

static gboolean
check_job (const SbVaultJob *job, const sunaba_error *failure, GError **error)
{
  return job->is_cancelled
             ? sb_fail (error, SB_ERROR_PERMISSION_DENIED, "The tool has been uninstalled.")
             : sb_vault_check_answer (failure, error);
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

  job->rows = sb_query_collect (sb_store_query (job->vault->store,
                                                "SELECT * FROM " SB_SEALED_AS_SEEN " ORDER BY key",
                                                "ss", job->tool, job->rehearsal),
                                error);
  if (job->rows == NULL)
    return FALSE;

  sb_json_open (params, "sealed", '[');
  for (char **row = job->rows; *row != NULL; row += N_COLUMNS)
    sb_json_add_string (params, NULL, row[SEALED]);
  sb_json_close (params, ']');
  sb_bus_call_role (job->vault->bus, "unseal", sb_json_finish (params), &listener, job);
  return TRUE;
}

/* A NULL @sealed removes the entry. */
static gboolean
store_value (const SbVaultJob *job, const char *sealed, GError **error)
{
  SbStore *store = job->vault->store;

  if (job->rehearsal != NULL)
    return sb_rehearsed_set (store, job->rehearsal, job->tool, job->space, job->key, sealed, error);

  return sb_store_commit (
      store,
      sealed != NULL
          ? sb_store_query (store, "REPLACE INTO sealed VALUES (?, ?, ?, ?, ?)", "sssis", job->tool,
                            job->space, job->key, (gint64) job->is_secret, sealed)
          : sb_store_query (store, "DELETE FROM sealed WHERE tool = ? AND space = ? AND key = ?",
                            "sss", job->tool, job->space, job->key),
      error);
}

static void
on_sealed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbVaultJob *job = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *sealed = sb_json_get_string (sb_message_json (result), "sealed");

  if (check_job (job, failure, &error))
    store_value (job, sealed, &error);

  job_finish (job, SB_JSON_NONE, error);
}

static gboolean
check_room (const SbVaultJob *job, GError **error)
{
  gint64 n_others;

  if (!g_str_equal (job->space, SB_SPACE_SECRETS))
    return TRUE;

  return sb_query_get_int (sb_store_query (job->vault->store,
                                           "SELECT count (*) FROM " SB_SEALED_AS_SEEN
                                           " WHERE space = ?3 AND key != ?4",
                                           "ssss", job->tool, job->rehearsal, job->space, job->key),
                           &n_others, error) &&
         (n_others < MAX_SECRETS ||
          sb_fail (error, SB_ERROR_TOO_LARGE, "tool.secrets may hold %d values.", MAX_SECRETS));
}

/* By "sample", any stored value, the plugin knows that a key must exist already, and whether it
 * has the right one. */
static gboolean
call_with_sample (SbVault *vault, const char *role, SbJson value, const sunaba_listener *listener,
                  gpointer user_data, GError **error)
{
  g_auto (GStrv) any = sb_query_collect (
      sb_store_query (vault->store,
                      "SELECT value FROM sealed UNION ALL SELECT sealed FROM accounts LIMIT 1", ""),
      error);
  g_autoptr (GString) params = sb_json_new ('{');

  if (any == NULL)
    return FALSE;

  sb_json_add (params, "value", value);
  sb_json_add_string (params, "sample", any[0]);
  sb_bus_call_role (vault->bus, role, sb_json_finish (params), listener, user_data);
  return TRUE;
}

static gboolean
start_writing (SbVaultJob *job, GError **error)
{
  static const sunaba_listener listener = { .done = on_sealed };

  return check_room (job, error) &&
         sb_vault_seal (job->vault, sb_json_of (job->value), &listener, job, error);
}

static gboolean
remove_now (SbVaultJob *job, GError **error)
{
  if (!store_value (job, NULL, error))
    return FALSE;

  job_finish (job, SB_JSON_NONE, NULL);
  return TRUE;
}

static void
start_first (gpointer vault)
{
  SbVaultJob *job = g_queue_peek_head (&((SbVault *) vault)->jobs);
  g_autoptr (GError) error = NULL;

  if (!check_job (job, NULL, &error) || !(job->key == NULL     ? start_reading (job, &error)
                                          : job->value != NULL ? start_writing (job, &error)
                                                               : remove_now (job, &error)))
    job_finish (job, SB_JSON_NONE, error);
}

static SbVaultJob *
enqueue (SbVaultJob job)
{
  GQueue *jobs = &job.vault->jobs;

  if (g_queue_is_empty (jobs))
    g_timeout_add_once (0, start_first, job.vault);
  g_queue_push_tail (jobs, g_memdup2 (&job, sizeof job));
  return g_queue_peek_tail (jobs);
}

SbVaultJob *
sb_vault_read (SbVault *vault, const char *tool, const char *rehearsal, SbVaultFunc func,
               gpointer user_data)
{
  return enqueue ((SbVaultJob){ vault, func, user_data, g_strdup (tool), g_strdup (rehearsal) });
}

SbVaultJob *
sb_vault_write (SbVault *vault, const char *tool, const char *rehearsal, const char *space,
                const char *key, gboolean is_secret, SbJson value, SbVaultFunc func,
                gpointer user_data)
{
  return enqueue ((SbVaultJob){ vault, func, user_data, g_strdup (tool), g_strdup (rehearsal),
                                FALSE, space, g_strdup (key), is_secret, sb_json_dup (value) });
}

gboolean
sb_vault_seal (SbVault *vault, SbJson value, const sunaba_listener *listener, gpointer user_data,
               GError **error)
{
  return call_with_sample (vault, "seal", value, listener, user_data, error);
}

gboolean
sb_vault_check_key (SbVault *vault, const sunaba_listener *listener, gpointer user_data,
                    GError **error)
{
  return call_with_sample (vault, "check-key", SB_JSON_NONE, listener, user_data, error);
}

gboolean
sb_vault_survey (SbVault *vault, const char *tool, const char *except, SbVaultContent *content,
                 GError **error)
{
  gint64 stored;

  if (!sb_query_get_int (
          sb_store_query (vault->store,
                          "SELECT max (iif (is_secret, ?, ?)) FROM sealed WHERE tool = ?"
                          " AND NOT (space = '" SB_SPACE_SETTINGS "' AND key IS ?)",
                          "iiss", (gint64) SB_VAULT_HAS_SECRETS, (gint64) SB_VAULT_HAS_SETTINGS,
                          tool, except),
          &stored, error))
    return FALSE;

  *content = stored;
  for (GList *link = vault->jobs.head; link != NULL && *content != SB_VAULT_HAS_SECRETS;
       link = link->next)
    {
      const SbVaultJob *job = link->data;

      if (job->value != NULL && !job->is_cancelled && job->rehearsal == NULL &&
          g_str_equal (job->tool, tool))
        *content = job->is_secret ? SB_VAULT_HAS_SECRETS : SB_VAULT_HAS_SETTINGS;
    }

  return TRUE;
}
