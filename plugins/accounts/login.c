/* SPDX-License-Identifier: MIT */

#include "accounts/login.h"

#include <sodium.h>
#include <string.h>

#include "accounts/callback.h"
#include "accounts/registration.h"
#include "accounts/resource.h"
#include "accounts/token.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"

#define PATIENCE_MINUTES 10
#define RANDOM_BYTES 32

typedef struct
{
  sunaba_call *call;
  SbJson params;
  char *oauth;
  char *secret;
  const char *method;
  SbLoginFunc func;

  GCancellable *cancellable;
  char *verifier;
  char *state;
  SbCallback *callback;
  guint timer; /* while it waits for the browser */
  GError *error;
} Login;

static void
end (gpointer user_data)
{
  g_autofree Login *login = user_data;
  g_autoptr (GString) result = sb_json_new ('{');

  sb_json_add_boolean (result, "willLapse",
                       sb_json_get (sb_json_of (login->secret), "expiresMs").text != NULL &&
                           sb_json_get (sb_json_of (login->secret), "refreshToken").text == NULL);
  if (login->error != NULL)
    sb_host_fail (login->call, login->error);
  else
    sb_host_complete (login->call, sb_json_finish (result));

  g_clear_error (&login->error);
  g_object_unref (login->cancellable);
  g_free (login->verifier);
  g_free (login->state);
  g_free (login->secret);
  g_free (login->oauth);
}

/* The browser is told how it went only once the login is stored. @error is NULL for success. */
static void
finish (Login *login, const GError *error)
{
  g_autofree char *failure =
      error != NULL ? g_strconcat ("Sunaba is not signed in. ", error->message, NULL) : NULL;

  sb_clear_source (&login->timer);
  login->error = error != NULL ? g_error_copy (error) : NULL;
  if (login->callback != NULL)
    sb_callback_close (login->callback,
                       failure != NULL ? failure : "Sunaba is signed in. You can close this page.",
                       end);
  else
    end (login);
}

static void
on_stored (const sunaba_message *result, const sunaba_error *failure, void *login)
{
  g_autoptr (GError) error = sb_error_from_failure (failure);

  finish (login, error);
}

static void
on_tokens (SbJson secret, const GError *error, gboolean is_final, gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_stored };
  Login *login = user_data;
  g_autofree char *params = NULL;

  if (error != NULL)
    {
      finish (login, error);
      return;
    }

  g_free (login->secret);
  login->secret = sb_json_dup (secret);
  params = login->func (login->params, sb_json_of (login->oauth), secret);
  sb_host_call (NULL, login->method, sb_json_of (params), &listener, login);
}

/* By RFC 9207, a server may name itself, so that its code is not sent to another. */
static gboolean
check_response (Login *login, GHashTable *parameters, GError **error)
{
  SbJson issuer = sb_json_get (sb_json_of (login->oauth), "issuer");
  const char *sender = g_hash_table_lookup (parameters, "iss");
  g_autofree char *reason =
      sb_oauth_describe_error (g_hash_table_lookup (parameters, "error"),
                               g_hash_table_lookup (parameters, "error_description"));

  if (issuer.text != NULL && sender != NULL && !sb_json_equals (issuer, sender))
    return sb_fail_for (error, SB_REASON ("oauth-other-server"), SB_ERROR_PERMISSION_DENIED,
                        "The answer came from another server than the issuer.");
  if (sender == NULL && sb_json_is_true (sb_json_get (sb_json_of (login->oauth), "namesItself")))
    return sb_fail_for (
        error, SB_REASON ("oauth-other-server"), SB_ERROR_PERMISSION_DENIED,
        "The answer lacks the issuer's name, so it may have come from another server.");

  return g_hash_table_lookup (parameters, "code") != NULL ||
         sb_fail_for (error, SB_REASON ("oauth-refused"), SB_ERROR_PERMISSION_DENIED,
                      "The sign-in was refused, with %s.", reason);
}

static void
on_redirected (GHashTable *parameters, gpointer user_data)
{
  Login *login = user_data;
  g_autoptr (GError) error = NULL;
  GString *form;

  sb_clear_source (&login->timer);
  if (!check_response (login, parameters, &error))
    {
      finish (login, error);
      return;
    }

  form = g_string_new ("grant_type=authorization_code");
  sb_form_add (form, "code", g_hash_table_lookup (parameters, "code"));
  sb_form_add (form, "redirect_uri", sb_callback_get_url (login->callback));
  sb_form_add (form, "code_verifier", login->verifier);
  sb_token_request (sb_json_of (login->oauth), sb_json_of (login->secret), form, login->cancellable,
                    on_tokens, login);
}

static void
on_late (gpointer user_data)
{
  Login *login = user_data;
  g_autoptr (GError) error = sb_error_new_for (
      SB_REASON ("sign-in-timeout"), SB_ERROR_TIMEOUT,
      "Nobody signed in within %d minutes. Nothing was changed.", PATIENCE_MINUTES);

  login->timer = 0;
  finish (login, error);
}

/* A step that is under way ends by itself. */
static void
on_cancelled (void *user_data)
{
  Login *login = user_data;
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "Nothing was changed.");

  if (login->timer != 0)
    finish (login, error);
  else
    g_cancellable_cancel (login->cancellable);
}

static char *
encode (const guint8 bytes[RANDOM_BYTES])
{
  gsize size = sodium_base64_ENCODED_LEN (RANDOM_BYTES, sodium_base64_VARIANT_URLSAFE_NO_PADDING);

  return sodium_bin2base64 (g_malloc (size), size, bytes, RANDOM_BYTES,
                            sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

static char *
make_random (void)
{
  guint8 bytes[RANDOM_BYTES];

  randombytes_buf (bytes, sizeof bytes);
  return encode (bytes);
}

static char *
make_challenge (const char *verifier)
{
  guint8 digest[crypto_hash_sha256_BYTES];

  crypto_hash_sha256 (digest, (const guint8 *) verifier, strlen (verifier));
  return encode (digest);
}

/* The user's own parameters, such as Google's access_type, stay in it. */
static char *
write_url (Login *login)
{
  SbJson oauth = sb_json_of (login->oauth);
  g_autofree char *base = sb_json_get_string (oauth, "authorizeUrl");
  g_autofree char *client_id = sb_json_get_string (oauth, "clientId");
  g_autofree char *scope = sb_json_get_string (oauth, "scope");
  g_autofree char *resource = sb_json_get_string (oauth, "resource");
  g_autofree char *challenge = make_challenge (login->verifier);
  GString *url = g_string_append (g_string_new (base), strchr (base, '?') == NULL ? "?" : "");

  sb_form_add (url, "response_type", "code");
  sb_form_add (url, "client_id", client_id);
  sb_form_add (url, "redirect_uri", sb_callback_get_url (login->callback));
  sb_form_add (url, "scope", scope);
  sb_form_add (url, "state", login->state);
  sb_form_add (url, "resource", resource);
  sb_form_add (url, "code_challenge", challenge);
  sb_form_add (url, "code_challenge_method", "S256");

  /* OpenID Connect ignores offline_access without it. */
  if (scope != NULL && strstr (scope, "offline_access") != NULL && strstr (base, "prompt=") == NULL)
    sb_form_add (url, "prompt", "consent");
  return g_string_free (url, FALSE);
}

static void
send_user_to_issuer (Login *login)
{
  g_autofree char *url = write_url (login);
  g_autofree char *event = sb_json_object ("url", url, NULL);

  login->timer = g_timeout_add_once (PATIENCE_MINUTES * 60 * 1000, on_late, login);
  sb_host_emit (login->call, "open", sb_json_of (event), -1);
}

static void
set_client_secret (Login *login, SbJson client_secret)
{
  GString *secret = sb_json_new ('{');

  sb_json_add (secret, "clientSecret", client_secret);
  g_free (login->secret);
  login->secret = sb_json_end (secret);
}

static void
on_registered (SbJson oauth, SbJson client_secret, const GError *failure, gpointer user_data)
{
  Login *login = user_data;
  g_autoptr (GError) error = NULL;

  if (failure != NULL || g_cancellable_set_error_if_cancelled (login->cancellable, &error))
    {
      finish (login, failure != NULL ? failure : error);
      return;
    }

  g_free (login->oauth);
  login->oauth = sb_json_dup (oauth);
  set_client_secret (login, client_secret);
  send_user_to_issuer (login);
}

/* A client is registered with its redirect, so the port is opened first. */
static void
on_described (SbJson oauth, const GError *failure, gpointer user_data)
{
  Login *login = user_data;
  g_autoptr (GError) error = NULL;

  login->oauth = sb_json_dup (oauth);
  if (failure != NULL || g_cancellable_set_error_if_cancelled (login->cancellable, &error) ||
      (login->callback = sb_callback_open (sb_json_to_int (sb_json_get (oauth, "redirectPort"), 0),
                                           login->state, on_redirected, login, &error)) == NULL)
    finish (login, failure != NULL ? failure : error);
  else if (sb_json_get (oauth, "clientId").text == NULL)
    sb_register (sb_json_of (login->oauth), sb_callback_get_url (login->callback),
                 login->cancellable, on_registered, login);
  else
    send_user_to_issuer (login);
}

void
sb_login (sunaba_call *call, SbJson params, SbJson oauth, SbJson client_secret, const char *method,
          SbLoginFunc func)
{
  Login *login = g_new (Login, 1);

  *login = (Login){ call,           params,        NULL, NULL, method, func, g_cancellable_new (),
                    make_random (), make_random () };
  set_client_secret (login, client_secret);
  sb_host->on_cancel (call, on_cancelled, login);
  if (sb_json_get (oauth, "tokenUrl").text != NULL)
    on_described (oauth, NULL, login);
  else if (sb_json_get (oauth, "resource").text != NULL)
    sb_discover_resource (oauth, login->cancellable, on_described, login);
  else
    sb_discover (oauth, login->cancellable, on_described, login);
}
