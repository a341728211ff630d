/* SPDX-License-Identifier: MIT */

#include <gio/gio.h>
#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"
#include "secrets/key.h"

#define NONCE_BYTES crypto_secretbox_NONCEBYTES
#define OVERHEAD_BYTES (NONCE_BYTES + crypto_secretbox_MACBYTES)

#define IF_LOST                                                                                                        \
  "Settings exist that need the key, so no new one is made. Bring it back, or check secrets.key-file. If it is lost, " \
  "remove the settings with \"sunaba settings unset\" or \"sunaba uninstall TOOL --purge\", also for "                 \
  "tools that are uninstalled already, and any account with \"sunaba account rm\". Then enter them again."

typedef struct
{
  char *method;
  char *params;
  char *key_file;
} Job;

/* Two first uses at once must not make two keys. */
G_LOCK_DEFINE_STATIC (key);

static void
job_free (gpointer data)
{
  Job *job = data;

  g_free (job->method);
  g_free (job->params);
  g_free (job->key_file);
  g_free (job);
}

/* The nonce, then the box, in base64. */
static char *
seal (const SbKey *key, SbJson value)
{
  g_autofree guint8 *sealed = g_malloc (OVERHEAD_BYTES + value.length);

  randombytes_buf (sealed, NONCE_BYTES);
  crypto_secretbox_easy (sealed + NONCE_BYTES, (const guint8 *) value.text, value.length, sealed,
                         key->bytes);
  return g_base64_encode (sealed, OVERHEAD_BYTES + value.length);
}

static char *
unseal (const SbKey *key, SbJson text, GError **error)
{
  g_autofree char *base64 = sb_json_to_string (text);
  gsize length;
  g_autofree guint8 *sealed = g_base64_decode (base64, &length);
  g_autofree guint8 *value = g_malloc0 (length + 1);

  if (length > OVERHEAD_BYTES &&
      crypto_secretbox_open_easy (value, sealed + NONCE_BYTES, length - NONCE_BYTES, sealed,
                                  key->bytes) == 0)
    return (char *) g_steal_pointer (&value);

  sb_fail_for (error, SB_REASON ("key-lost"), SB_ERROR_SETTINGS_REQUIRED,
               "The master key is not the one that the settings were encrypted with. " IF_LOST);
  return NULL;
}

/* With no @sample and @may_create unset, a key that is missing stays SB_ERROR_NOT_FOUND. */
static gboolean
get_key (const Job *job, SbJson sample, gboolean may_create, SbKey *key, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autofree char *proof = NULL;

  if (sb_key_load (job->key_file, key, &problem))
    {
      proof = sample.text != NULL ? unseal (key, sample, error) : NULL;
      return sample.text == NULL || proof != NULL;
    }

  if (problem->code == SB_ERROR_NOT_FOUND && sample.text != NULL)
    return sb_fail_for (error, SB_REASON ("key-lost"), SB_ERROR_SETTINGS_REQUIRED, "%s " IF_LOST,
                        problem->message);
  if (problem->code == SB_ERROR_NOT_FOUND && may_create)
    return sb_key_create (job->key_file, key, error);

  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static gboolean
do_seal (const Job *job, SbKey *key, GString *out, GError **error)
{
  g_autofree char *sealed = NULL;

  if (!get_key (job, sb_json_get (sb_json_of (job->params), "sample"), TRUE, key, error))
    return FALSE;

  sealed = seal (key, sb_json_get (sb_json_of (job->params), "value"));
  sb_json_add_string (out, "sealed", sealed);
  return TRUE;
}

static gboolean
do_unseal (const Job *job, SbKey *key, GString *out, GError **error)
{
  SbJson sealed;

  sb_json_open (out, "values", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (job->params), "sealed"));
       sb_json_next (&iter, NULL, &sealed);)
    {
      gboolean is_first = out->str[out->len - 1] == '[';
      g_autofree char *value = !is_first || get_key (job, sealed, FALSE, key, error)
                                   ? unseal (key, sealed, error)
                                   : NULL;

      if (value == NULL)
        return FALSE;
      sb_json_add (out, NULL, sb_json_of (value));
    }

  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
do_check (const Job *job, SbKey *key, GString *out, GError **error)
{
  SbJson sample = sb_json_get (sb_json_of (job->params), "sample");
  g_autoptr (GError) problem = NULL;
  /* Nothing fails for want of a keyring until a tool has settings. */
  get_key (job, sample, FALSE, key, &problem);
  if (problem != NULL && problem->code != SB_ERROR_NOT_FOUND)
    {
      sb_json_add_string (out, "status", sample.text != NULL ? "failed" : "note");
      sb_json_add_string (out, "text", problem->message);
      sb_json_add (out, "reason", sb_reason_of (problem));
      return TRUE;
    }

  sb_json_add_string (out, "status", "ok");
  sb_json_add_string (out, "text",
                      job->key_file != NULL ? "The master key is kept in a file."
                                            : "It can keep the master key.");
  return TRUE;
}

/* A file that is not there yet is made on first use. */
static gboolean
do_check_config (const Job *job, SbKey *key, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (sb_json_of (job->params), "value");
  g_autoptr (GError) problem = NULL;

  return sb_key_load (path, key, &problem) || problem->code == SB_ERROR_NOT_FOUND ||
         sb_fail_for (error, SB_REASON ("not-a-key-file", path), SB_ERROR_INVALID_CONFIG,
                      "The value of secrets.key-file is wrong. %s", problem->message);
}

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Job *job = data;
  g_autoptr (GString) out = sb_json_new ('{');
  GError *error = NULL;
  SbKey key;

  G_LOCK (key);
  (g_str_equal (job->method, "secrets.seal")           ? do_seal
   : g_str_equal (job->method, "secrets.unseal")       ? do_unseal
   : g_str_equal (job->method, "secrets.check-config") ? do_check_config
                                                       : do_check) (job, &key, out, &error);
  G_UNLOCK (key);
  sodium_memzero (&key, sizeof key);

  sb_json_close (out, '}');
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_string_free (g_steal_pointer (&out), FALSE), g_free);
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer call)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *json = g_task_propagate_pointer (G_TASK (result), &error);

  if (json != NULL)
    sb_host_complete (call, sb_json_of (json));
  else
    sb_host_fail (call, error);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_done, call);
  Job job = { g_strdup (method), sb_json_dup (sb_message_json (params)),
              g_strdup (sb_host_config ("secrets.key-file")) };

  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), job_free);
  g_task_run_in_thread (task, work);
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  return sb_plugin_init (host, context) && sodium_init () >= 0;
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = init,
  .invoke = invoke,
};
