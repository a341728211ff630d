/* SPDX-License-Identifier: MIT */

#include "accounts/registration.h"

#include "accounts/discovery.h"
#include "accounts/fetch.h"
#include "accounts/token.h"
#include "base/json-writer.h"
#include "base/reason.h"

typedef struct
{
  SbJson oauth;
  SbRegistrationFunc func;
  gpointer user_data;
} Registration;

/* The issuer has the last word on how the client proves itself. */
static char *
add_client (SbJson oauth, SbJson client)
{
  SbJson method = sb_json_get (client, "token_endpoint_auth_method");
  GString *out = sb_json_new ('{');
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (oauth); sb_json_next (&iter, &key, &value);)
    if (method.text == NULL || !sb_json_equals (key, "authMethod"))
      sb_json_add_member (out, key, value);
  sb_json_add (out, "authMethod", method);
  sb_json_add (out, "clientId", sb_json_get (client, "client_id"));
  sb_json_add_boolean (out, "isRegistered", TRUE);
  return sb_json_end (out);
}

static GError *
read_refusal (guint status, SbJson answer)
{
  g_autofree char *code = sb_json_get_string (answer, "error");
  g_autofree char *description = sb_json_get_string (answer, "error_description");
  g_autofree char *reason = sb_oauth_describe_error (code, description);

  return sb_error_new_for (
      SB_REASON ("oauth-needs-client"), SB_ERROR_PERMISSION_DENIED,
      "The issuer did not register Sunaba, but gave HTTP %u and %s. " SB_OWN_CLIENT_ADVICE, status,
      reason);
}

static void
on_fetched (guint status, SbJson answer, const GError *failure, gpointer user_data)
{
  g_autofree Registration *registration = user_data;
  SbJson secret = sb_json_get (answer, "client_secret");
  gboolean is_public = sb_json_string_length (secret) == 0 ||
                       sb_json_equals (sb_json_get (answer, "token_endpoint_auth_method"), "none");
  g_autoptr (GError) refusal = NULL;
  g_autofree char *oauth = NULL;

  if (failure == NULL && status / 100 == 2 &&
      sb_json_type (sb_json_get (answer, "client_id")) == SB_JSON_STRING)
    oauth = add_client (registration->oauth, answer);
  else if (failure == NULL)
    refusal = read_refusal (status, answer);

  registration->func (sb_json_of (oauth), is_public ? SB_JSON_NONE : secret,
                      failure != NULL ? failure : refusal, registration->user_data);
}

static char *
describe_client (SbJson oauth, const char *redirect_url)
{
  GString *out = sb_json_new ('{');

  sb_json_add_string (out, "client_name", "Sunaba");
  sb_json_add_string (out, "application_type", "native");
  sb_json_add_strv (out, "redirect_uris", (const char *const[]){ redirect_url, NULL });
  sb_json_add (out, "grant_types", sb_json_of ("[\"authorization_code\",\"refresh_token\"]"));
  sb_json_add (out, "response_types", sb_json_of ("[\"code\"]"));
  sb_json_add (out, "token_endpoint_auth_method",
               sb_json_is_true (sb_json_get (oauth, "needsSecret"))
                   ? sb_json_get (oauth, "authMethod")
                   : sb_json_of ("\"none\""));
  sb_json_add (out, "scope", sb_json_get (oauth, "scope"));
  return sb_json_end (out);
}

void
sb_register (SbJson oauth, const char *redirect_url, GCancellable *cancellable,
             SbRegistrationFunc func, gpointer user_data)
{
  g_autofree char *url = sb_json_get_string (oauth, "registrationUrl");
  g_autofree char *own_url = sb_oauth_get_own_url (oauth);
  g_autofree char *client = describe_client (oauth, redirect_url);

  sb_fetch (&(SbFetchRequest){ url, own_url, .json = client }, cancellable, on_fetched,
            g_memdup2 (&(Registration){ oauth, func, user_data }, sizeof (Registration)));
}
