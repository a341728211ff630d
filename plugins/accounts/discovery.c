/* SPDX-License-Identifier: MIT */

#include "accounts/discovery.h"

#include <string.h>

#include "accounts/fetch.h"
#include "accounts/token.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/url.h"

typedef struct
{
  char *oauth;
  char *issuer; /* without a final slash */
  GStrv urls;
  guint n_tried;
  GCancellable *cancellable;
  SbDiscoveryFunc func;
  gpointer user_data;
} Discovery;

static void
finish (Discovery *discovery, const char *oauth, const GError *error)
{
  discovery->func (sb_json_of (oauth), error, discovery->user_data);
  g_object_unref (discovery->cancellable);
  g_strfreev (discovery->urls);
  g_free (discovery->issuer);
  g_free (discovery->oauth);
  g_free (discovery);
}

static char *
get_issuer (SbJson json)
{
  char *issuer = sb_json_get_string (json, "issuer");

  if (issuer != NULL && g_str_has_suffix (issuer, "/"))
    issuer[strlen (issuer) - 1] = '\0';
  return issuer;
}

gboolean
sb_is_same_issuer (const char *a, const char *b)
{
  gsize length = strlen (a) - g_str_has_suffix (a, "/");

  return length == strlen (b) - g_str_has_suffix (b, "/") && strncmp (a, b, length) == 0;
}

static gboolean
is_for_server (SbJson oauth)
{
  return sb_json_get (oauth, "resource").text != NULL;
}

/* Without offline_access, an OpenID provider gives no refresh token. */
static char *
choose_scope (SbJson oauth, SbJson metadata)
{
  SbJson supported = sb_json_get (metadata, "scopes_supported");
  g_autofree char *given = sb_json_get_string (oauth, "scope");
  GString *scope =
      g_string_new (given != NULL                                                      ? given
                    : !is_for_server (oauth) && sb_json_contains (supported, "openid") ? "openid"
                                                                                       : "");

  if (scope->len > 0 && sb_json_contains (supported, "offline_access") &&
      strstr (scope->str, "offline_access") == NULL)
    g_string_append (scope, " offline_access");
  return g_string_free (scope, scope->len == 0);
}

/* MCP forbids a login that PKCE does not protect. */
static gboolean
check_for_server (SbJson oauth, SbJson metadata, GError **error)
{
  g_autofree char *url = sb_json_get_string (metadata, "registration_endpoint");

  if (!sb_json_contains (sb_json_get (metadata, "code_challenge_methods_supported"), "S256"))
    return sb_fail_for (
        error, SB_REASON ("oauth-unsafe"), SB_ERROR_PERMISSION_DENIED,
        "The server's issuer does not offer PKCE, so signing in there is not safe. If the server takes a key, add it with --header.");
  if (sb_json_get (oauth, "clientId").text != NULL)
    return TRUE;

  return url != NULL
             ? sb_check_login_url ("The issuer's registration_endpoint", url, error)
             : sb_fail_for (
                   error, SB_REASON ("oauth-needs-client"), SB_ERROR_SETTINGS_REQUIRED,
                   "The server's issuer does not let Sunaba register itself. " SB_OWN_CLIENT_ADVICE);
}

/* An issuer that lists no method takes client_secret_basic. */
static void
add_client_terms (GString *out, SbJson metadata)
{
  SbJson methods = sb_json_get (metadata, "token_endpoint_auth_methods_supported");

  sb_json_add_string (out, "authMethod",
                      sb_json_contains (methods, "client_secret_post") &&
                              !sb_json_contains (methods, "client_secret_basic")
                          ? "client_secret_post"
                          : "client_secret_basic");
  sb_json_add_boolean (out, "needsSecret",
                       methods.text != NULL && !sb_json_contains (methods, "none"));
  sb_json_add_boolean (
      out, "namesItself",
      sb_json_is_true (sb_json_get (metadata, "authorization_response_iss_parameter_supported")));
  sb_json_add (out, "registrationUrl", sb_json_get (metadata, "registration_endpoint"));
}

static char *
complete (const Discovery *discovery, SbJson metadata, GError **error)
{
  SbJson oauth = sb_json_of (discovery->oauth);
  g_autofree char *issuer = get_issuer (metadata);
  g_autofree char *authorize_url = sb_json_get_string (metadata, "authorization_endpoint");
  g_autofree char *token_url = sb_json_get_string (metadata, "token_endpoint");
  g_autofree char *scope = choose_scope (oauth, metadata);
  g_autofree char *shown = sb_excerpt (issuer);
  GString *out;

  if (!g_str_equal (issuer, discovery->issuer))
    {
      sb_fail_for (error, SB_REASON ("oauth-other-server"), SB_ERROR_INVALID_ARGUMENTS,
                   "The server calls itself \"%s\". %s", shown,
                   is_for_server (oauth)
                       ? "That is not the issuer that was asked, so it cannot be trusted."
                       : "Give that as --issuer, or give --authorize-url and --token-url.");
      return NULL;
    }

  if (!sb_check_login_url ("The issuer's authorization_endpoint", authorize_url, error) ||
      !sb_check_login_url ("The issuer's token_endpoint", token_url, error) ||
      (is_for_server (oauth) && !check_for_server (oauth, metadata, error)))
    return NULL;

  out = sb_json_new ('{');
  sb_json_add (out, "issuer", sb_json_get (metadata, "issuer"));
  sb_json_add_string (out, "authorizeUrl", authorize_url);
  sb_json_add_string (out, "tokenUrl", token_url);
  sb_json_add (out, "clientId", sb_json_get (oauth, "clientId"));
  sb_json_add_string (out, "scope", scope);
  sb_json_add (out, "redirectPort", sb_json_get (oauth, "redirectPort"));
  sb_json_add (out, "resource", sb_json_get (oauth, "resource"));
  if (is_for_server (oauth))
    add_client_terms (out, metadata);
  return sb_json_end (out);
}

/* The revision 2025-03-26 of MCP gives these addresses to a server that describes nothing. */
static char *
assume_addresses (const Discovery *discovery, GError **error)
{
  g_autofree char *authorize_url = g_strconcat (discovery->issuer, "/authorize", NULL);
  g_autofree char *token_url = g_strconcat (discovery->issuer, "/token", NULL);
  g_autofree char *registration_url = g_strconcat (discovery->issuer, "/register", NULL);
  g_autoptr (GString) metadata = sb_json_new ('{');

  sb_json_add_string (metadata, "issuer", discovery->issuer);
  sb_json_add_string (metadata, "authorization_endpoint", authorize_url);
  sb_json_add_string (metadata, "token_endpoint", token_url);
  sb_json_add_string (metadata, "registration_endpoint", registration_url);
  sb_json_add (metadata, "code_challenge_methods_supported", sb_json_of ("[\"S256\"]"));
  return complete (discovery, sb_json_finish (metadata), error);
}

static void try_next (Discovery *discovery);

static void
on_fetched (guint status, SbJson metadata, const GError *failure, gpointer user_data)
{
  Discovery *discovery = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *oauth = NULL;

  if (failure == NULL && status == 200 &&
      sb_json_type (sb_json_get (metadata, "issuer")) == SB_JSON_STRING)
    oauth = complete (discovery, metadata, &error);
  else if (failure == NULL && discovery->urls[discovery->n_tried] != NULL)
    {
      try_next (discovery);
      return;
    }
  else if (failure == NULL &&
           sb_json_is_true (sb_json_get (sb_json_of (discovery->oauth), "isAssumed")))
    oauth = assume_addresses (discovery, &error);
  else
    sb_fail_for (&error, SB_REASON ("oauth-no-issuer"), SB_ERROR_NOT_FOUND,
                 "%s does not describe itself as an issuer. %s", discovery->issuer,
                 is_for_server (sb_json_of (discovery->oauth))
                     ? "If the server takes a key, add it with --header."
                     : "Check the address, or give --authorize-url and --token-url.");

  finish (discovery, oauth, failure != NULL ? failure : error);
}

static void
try_next (Discovery *discovery)
{
  g_autofree char *own_url = sb_oauth_get_own_url (sb_json_of (discovery->oauth));

  sb_fetch (&(SbFetchRequest){ discovery->urls[discovery->n_tried++], own_url },
            discovery->cancellable, on_fetched, discovery);
}

void
sb_discover (SbJson oauth, GCancellable *cancellable, SbDiscoveryFunc func, gpointer user_data)
{
  char *issuer = get_issuer (oauth);
  const char *path = strchrnul (strstr (issuer, "://") + strlen ("://"), '/');
  Discovery discovery = { sb_json_dup (oauth),        issuer, g_new0 (char *, 4), 0,
                          g_object_ref (cancellable), func,   user_data };

  discovery.urls[0] = g_strdup_printf ("%.*s/.well-known/oauth-authorization-server%s",
                                       (int) (path - issuer), issuer, path);
  discovery.urls[1] = g_strdup_printf ("%.*s/.well-known/openid-configuration%s",
                                       (int) (path - issuer), issuer, path);
  if (*path != '\0')
    discovery.urls[2] = g_strconcat (issuer, "/.well-known/openid-configuration", NULL);
  try_next (g_memdup2 (&discovery, sizeof discovery));
}
