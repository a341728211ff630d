/* SPDX-License-Identifier: MIT */

/* Gives the network plugin an account's credential, and first refreshes a login that needs it.
 *
 * A refresh token may work only once, and using it again can end the login. So each account has one
 * job at a time, which all who ask meanwhile join. It goes on if they leave, and it has the new
 * tokens on the disk before anyone gets them. */

#include "accounts/signing.h"

#include <string.h>

#include "accounts/token.h"
#include "base/account-name.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "base/respellings.h"

#define RETRY_MS 1000

typedef struct
{
  char *name;
  GQueue waiters;
  char *account;   /* the answer of vault.get-account */
  char *refreshed; /* a new secret */
} Job;

typedef struct
{
  sunaba_call *call;
  char *rejected; /* a value, or NULL */
  Job *job;
} Waiter;

static GHashTable *jobs; /* by name */

/* Name → the parameters that store a refresh, until that has worked. The server has spent the old
 * token, so after a failure, as on a full disk, the daemon stays and tries again. */
static GHashTable *unstored;
static guint retry_timer;

static SbJson
get (const Job *job, const char *key)
{
  return sb_json_get (sb_json_of (job->account), key);
}

static char *
make_value (SbJson details, SbJson secret)
{
  g_autofree char *key = sb_json_get_string (
      secret, sb_json_get (details, "oauth").text != NULL ? "accessToken" : "key");
  g_autofree char *user = sb_json_get_string (details, "user");
  g_autofree char *pair = user != NULL ? g_strconcat (user, ":", key, NULL) : NULL;
  g_autofree char *encoded =
      pair != NULL ? g_base64_encode ((const guchar *) pair, strlen (pair)) : NULL;

  if (sb_json_get (details, "header").text != NULL || sb_json_get (details, "query").text != NULL)
    return g_steal_pointer (&key);

  return encoded != NULL ? g_strconcat ("Basic ", encoded, NULL)
                         : g_strconcat ("Bearer ", key, NULL);
}

/* A value such as "Token abc…" comes back without its scheme too, and one too short to be masked by
 * itself is still masked with it. */
static void
add_secrets (GString *out, SbJson secret, const char *value)
{
  const char *space = strrchr (value, ' ');
  const char *word = space != NULL ? space + 1 : value;
  SbJson member;

  sb_json_open (out, "secrets", '[');
  sb_json_add_string (out, NULL, strlen (word) >= SB_MIN_SECRET_CHARS ? word : value);
  for (SbJsonIter iter = sb_json_iter (secret); sb_json_next (&iter, NULL, &member);)
    if (sb_json_type (member) == SB_JSON_STRING && !sb_json_equals (member, word))
      sb_json_add (out, NULL, member);
  sb_json_close (out, ']');
}

static char *
write_credential (const Job *job, SbJson secret)
{
  SbJson details = get (job, "details");
  SbJson header, query, refresh_ms = sb_json_get (secret, "refreshMs");
  g_autofree char *value = make_value (details, secret);
  GString *out = sb_json_new ('{');

  sb_json_unpack (details, "header", &header, "query", &query, NULL);
  sb_json_add (out, "hosts", get (job, "hosts"));
  sb_json_add (out, "header",
               header.text != NULL || query.text != NULL ? header
                                                         : sb_json_of ("\"Authorization\""));
  sb_json_add (out, "query", query);
  sb_json_add_string (out, "value", value);
  add_secrets (out, secret, value);
  sb_json_add_boolean (out, "isRenewable", sb_json_get (secret, "refreshToken").text != NULL);
  if (refresh_ms.text != NULL)
    sb_json_add_int (out, "goodMs", sb_json_to_int (refresh_ms, 0) - g_get_real_time () / 1000);
  return sb_json_end (out);
}

static void
waiter_free (Waiter *waiter)
{
  g_free (waiter->rejected);
  g_free (waiter);
}

/* Either @secret or @error is set. */
static void
finish (Job *job, SbJson secret, const GError *error)
{
  g_autofree char *credential = error == NULL ? write_credential (job, secret) : NULL;

  g_hash_table_remove (jobs, job->name);
  for (Waiter *waiter; (waiter = g_queue_pop_head (&job->waiters)) != NULL; waiter_free (waiter))
    if (error != NULL)
      sb_host_fail (waiter->call, error);
    else
      sb_host_complete (waiter->call, sb_json_of (credential));

  g_free (job->refreshed);
  g_free (job->account);
  g_free (job->name);
  g_free (job);
}

static void
fail (Job *job, const sunaba_error *failure)
{
  g_autoptr (GError) error = sb_error_from_failure (failure);

  finish (job, SB_JSON_NONE, error);
}

static void load (Job *job);

/* The user has renewed or removed the account meanwhile, and that stands. */
static gboolean
was_overtaken (const sunaba_error *failure)
{
  return failure != NULL && g_str_equal (failure->code, "busy");
}

/* Parameters that change the account unless it was overtaken. */
static char *
write_change (Job *job, const char *key, SbJson value)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", job->name);
  sb_json_add (params, "replaces", get (job, "revision"));
  sb_json_add (params, key, value);
  return sb_json_end (params);
}

static void
on_retry (gpointer user_data)
{
  retry_timer = 0;
  sb_signing_store_all ();
}

static void
on_stored (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Job *job = user_data;
  gboolean is_settled = failure == NULL || was_overtaken (failure);

  if (is_settled)
    g_hash_table_remove (unstored, job->name);
  else if (retry_timer == 0)
    retry_timer = g_timeout_add_once (RETRY_MS, on_retry, NULL);

  if (!is_settled || g_hash_table_size (unstored) == 0)
    sb_host->hold (sb_context, !is_settled);

  if (!is_settled)
    fail (job, failure);
  else if (failure == NULL && job->refreshed != NULL)
    finish (job, sb_json_of (job->refreshed), NULL);
  else
    load (job);
}

static void
store (Job *job)
{
  static const sunaba_listener listener = { .done = on_stored };

  sb_host_call (NULL, "vault.change-account",
                sb_json_of (g_hash_table_lookup (unstored, job->name)), &listener, job);
}

static void
keep (Job *job, SbJson secret)
{
  g_free (job->refreshed);
  job->refreshed = sb_json_dup (secret);
  g_hash_table_replace (unstored, g_strdup (job->name), write_change (job, "secret", secret));
  store (job);
}

/* Loading it again gives the core's words for a lapsed login. */
static void
on_lapse_stored (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Job *job = user_data;
  g_autoptr (GString) notice = sb_json_new ('{');

  sb_json_add_string (notice, "tool", sb_account_get_plain_name (job->name));
  sb_json_add_string (notice, "event", "login-lapsed");
  sb_json_add_boolean (notice, "needsUser", TRUE);
  if (failure == NULL)
    sb_host_tell ("notify", sb_json_finish (notice));

  if (failure == NULL || was_overtaken (failure))
    load (job);
  else
    fail (job, failure);
}

static void
lapse (Job *job)
{
  static const sunaba_listener listener = { .done = on_lapse_stored };
  g_autofree char *params = write_change (job, "hasLapsed", sb_json_of ("true"));

  sb_host_call (NULL, "vault.change-account", sb_json_of (params), &listener, job);
}

static gboolean
is_past (const Job *job, const char *time)
{
  return sb_json_to_int (sb_json_get (get (job, "secret"), time), G_MAXINT64) <=
         g_get_real_time () / 1000;
}

static gboolean
is_usable (Job *job)
{
  g_autofree char *value = make_value (get (job, "details"), get (job, "secret"));

  for (GList *link = job->waiters.head; link != NULL; link = link->next)
    if (g_strcmp0 (((Waiter *) link->data)->rejected, value) == 0)
      return FALSE;

  return !is_past (job, "expiresMs");
}

/* Only the server's invalid_grant ends a login. After any other failure, the next request tries
 * again. */
static void
on_refreshed (SbJson secret, const GError *failure, gboolean is_final, gpointer user_data)
{
  Job *job = user_data;
  const char *kind = sb_account_get_kind (job->name);
  const char *name = sb_account_get_plain_name (job->name);
  g_autoptr (GError) error = NULL;

  if (failure == NULL)
    keep (job, secret);
  else if (is_final)
    lapse (job);
  else if (is_usable (job))
    finish (job, get (job, "secret"), NULL);
  else
    {
      sb_fail_for (
          &error, SB_REASON ("login-not-refreshed", name), failure->code,
          "The login of the %s %s could not be refreshed. %s Try again later. If it goes on, the user can run: sunaba %s renew %s",
          kind, name, failure->message, kind, name);
      finish (job, SB_JSON_NONE, error);
    }
}

static void
refresh (Job *job, const char *token)
{
  GString *form = g_string_new ("grant_type=refresh_token");

  sb_form_add (form, "refresh_token", token);
  sb_token_request (sb_json_get (get (job, "details"), "oauth"), get (job, "secret"), form, NULL,
                    on_refreshed, job);
}

static void
advance (Job *job)
{
  g_autofree char *token = sb_json_get_string (get (job, "secret"), "refreshToken");

  if (token != NULL && job->waiters.length > 0 && (is_past (job, "refreshMs") || !is_usable (job)))
    refresh (job, token);
  else if (token == NULL && is_past (job, "expiresMs"))
    lapse (job);
  else
    finish (job, get (job, "secret"), NULL);
}

static void
on_loaded (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Job *job = user_data;

  g_free (job->account);
  job->account = sb_json_dup (sb_message_json (result));
  if (failure != NULL)
    fail (job, failure);
  else
    advance (job);
}

static void
load (Job *job)
{
  static const sunaba_listener listener = { .done = on_loaded };
  g_autofree char *params = sb_json_object ("name", job->name, NULL);

  sb_host_call (NULL, "vault.get-account", sb_json_of (params), &listener, job);
}

static void
on_cancelled (void *user_data)
{
  Waiter *waiter = user_data;

  g_queue_remove (&waiter->job->waiters, waiter);
  sb_host->fail (waiter->call, &(sunaba_error){ "cancelled", "The request was cancelled." });
  waiter_free (waiter);
}

/* Returns the account's job, which is started if there is none. */
static Job *
find_job (const char *name)
{
  Job *job;

  if (jobs == NULL)
    {
      jobs = g_hash_table_new (g_str_hash, g_str_equal);
      unstored = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
    }

  if ((job = g_hash_table_lookup (jobs, name)) != NULL)
    return job;

  job = g_memdup2 (&(Job){ g_strdup (name) }, sizeof (Job));
  g_hash_table_insert (jobs, job->name, job);
  (g_hash_table_contains (unstored, name) ? store : load) (job);
  return job;
}

void
sb_sign (sunaba_call *call, SbJson params)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  Waiter *waiter = g_new (Waiter, 1);

  *waiter = (Waiter){ call, sb_json_get_string (params, "rejected"), find_job (name) };
  g_queue_push_tail (&waiter->job->waiters, waiter);
  sb_host->on_cancel (call, on_cancelled, waiter);
}

void
sb_signing_store_all (void)
{
  g_autoptr (GList) names = unstored != NULL ? g_hash_table_get_keys (unstored) : NULL;

  for (GList *link = names; link != NULL; link = link->next)
    find_job (link->data);
}

void
sb_signing_shut_down (void)
{
  sb_clear_source (&retry_timer);
  g_clear_pointer (&jobs, g_hash_table_unref);
  g_clear_pointer (&unstored, g_hash_table_unref);
}
