/* SPDX-License-Identifier: MIT */

#include "network/credential.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"

#define MAX_KEEP_MS 2000

typedef struct
{
  char *key;
  SbCredential *credential;
  guint timer;
} Kept;

/* The data of a task of sb_credential_fetch(). */
typedef struct
{
  char *key;
  char *account;
  SbJson hosts;
  sunaba_call *call;
  gulong cancel_handler;
} Fetch;

static GHashTable *all_kept;

static void
credential_clear (gpointer data)
{
  SbCredential *credential = data;

  g_free (credential->header);
  g_free (credential->parameter);
  g_free (credential->value);
  sb_mask_free (credential->mask);
}

void
sb_credential_unref (SbCredential *credential)
{
  g_rc_box_release_full (credential, credential_clear);
}

static void
kept_free (gpointer data)
{
  Kept *kept = data;

  sb_clear_source (&kept->timer);
  sb_credential_unref (kept->credential);
  g_free (kept->key);
  g_free (kept);
}

static void
on_too_old (gpointer user_data)
{
  Kept *kept = user_data;

  kept->timer = 0;
  g_hash_table_remove (all_kept, kept->key);
}

static char *
make_key (const char *task_id, const char *account)
{
  return g_strjoin (" ", task_id, account, NULL);
}

static SbCredential *
find (const char *key)
{
  Kept *kept = all_kept != NULL ? g_hash_table_lookup (all_kept, key) : NULL;

  return kept != NULL ? kept->credential : NULL;
}

SbCredential *
sb_credential_find (const char *task_id, const char *account)
{
  g_autofree char *key = make_key (task_id, account);
  SbCredential *credential = find (key);

  return credential != NULL ? g_rc_box_acquire (credential) : NULL;
}

/* Requests that started together all get the same answer, which is read once. */
static SbCredential *
keep (const char *key, SbJson answer)
{
  SbCredential *credential = find (key);
  Kept *kept;

  if (credential != NULL && sb_json_equals (sb_json_get (answer, "value"), credential->value))
    return g_rc_box_acquire (credential);

  credential = g_rc_box_new (SbCredential);
  *credential =
      (SbCredential){ sb_json_get_string (answer, "header"), sb_json_get_string (answer, "query"),
                      sb_json_get_string (answer, "value"),
                      sb_json_is_true (sb_json_get (answer, "isRenewable")), sb_mask_new () };
  sb_mask_add (credential->mask, sb_json_get (answer, "secrets"));

  kept = g_new (Kept, 1);
  *kept = (Kept){ g_strdup (key), credential,
                  g_timeout_add_once (
                      CLAMP (sb_json_to_int (sb_json_get (answer, "goodMs"), MAX_KEEP_MS), 0,
                             MAX_KEEP_MS),
                      on_too_old, kept) };
  if (all_kept == NULL)
    all_kept = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, kept_free);
  g_hash_table_replace (all_kept, kept->key, kept);
  return g_rc_box_acquire (credential);
}

static void
fetch_free (gpointer data)
{
  Fetch *fetch = data;

  g_free (fetch->key);
  g_free (fetch->account);
  g_free (fetch);
}

static void
on_answer (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autoptr (GTask) task = user_data;
  Fetch *fetch = g_task_get_task_data (task);
  SbJson hosts = sb_json_get (sb_message_json (result), "hosts");

  g_cancellable_disconnect (g_task_get_cancellable (task), fetch->cancel_handler);
  if (error != NULL)
    g_task_return_error (task, sb_error_from_failure (error));
  else if (hosts.length != fetch->hosts.length ||
           memcmp (hosts.text, fetch->hosts.text, hosts.length) != 0)
    g_task_return_new_error (task, SB_ERROR, SB_ERROR_BUSY,
                             "The user has replaced the account %s. Run the tool again.",
                             fetch->account);
  else
    g_task_return_pointer (task, keep (fetch->key, sb_message_json (result)),
                           (GDestroyNotify) sb_credential_unref);
}

static void
on_cancelled (GCancellable *cancellable, gpointer fetch)
{
  sb_host->cancel (((Fetch *) fetch)->call);
}

static char *
write_request (const char *key, const char *account, const SbCredential *rejected)
{
  if (rejected != NULL && find (key) == rejected)
    g_hash_table_remove (all_kept, key);

  return sb_json_object ("name", account, "rejected", rejected != NULL ? rejected->value : NULL,
                         NULL);
}

void
sb_credential_reject (const char *task_id, const char *account, const SbCredential *rejected)
{
  g_autofree char *key = make_key (task_id, account);
  g_autofree char *params = write_request (key, account, rejected);

  sb_host_tell ("accounts.sign", sb_json_of (params));
}

/* The call is this plugin's own. No session may make it, so no sandbox can. */
void
sb_credential_fetch (const char *task_id, const char *account, SbJson hosts,
                     const SbCredential *rejected, GCancellable *cancellable,
                     GAsyncReadyCallback callback, gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_answer };
  char *key = make_key (task_id, account);
  g_autofree char *params = write_request (key, account, rejected);
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  Fetch *fetch = g_new (Fetch, 1);

  *fetch = (Fetch){ key, g_strdup (account), hosts,
                    sb_host_call (NULL, "accounts.sign", sb_json_of (params), &listener, task) };
  g_task_set_task_data (task, fetch, fetch_free);
  fetch->cancel_handler =
      g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), fetch, NULL);
}

SbCredential *
sb_credential_fetch_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
sb_credential_sign (const SbCredential *credential, SbTarget *target, SbHttpMessage *message)
{
  /* With these, a proxy in front of the host might pass the request on to another site. */
  static const char *const rerouting[] = { "Forwarded", "X-Forwarded-Host", "X-Host", NULL };
  const char *codings = soup_message_headers_get_list (message->headers, "Accept-Encoding");

  sb_http_message_remove_headers (message, rerouting);

  /* The tool must not ask for a coding in which an echo could not be found. */
  soup_message_headers_replace (
      message->headers, "Accept-Encoding",
      codings != NULL && soup_header_contains (codings, "gzip") ? "gzip" : "identity");
  if (credential->header != NULL)
    soup_message_headers_replace (message->headers, credential->header, credential->value);
  else
    sb_target_set_parameter (target, credential->parameter, credential->value);
}

void
sb_credentials_drop_all (void)
{
  g_clear_pointer (&all_kept, g_hash_table_unref);
}
