/* SPDX-License-Identifier: MIT */

#include "accounts/discovery.h"

#include <string.h>

#include "accounts/fetch.h"
#include "base/json-writer.h"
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

/* Without offline_access, an OpenID provider gives no refresh token. */
static char *
choose_scope (SbJson oauth, SbJson metadata)
{
  SbJson supported = sb_json_get (metadata, "scopes_supported");
  g_autofree char *given = sb_json_get_string (oauth, "scope");
  GString *scope = g_string_new (given != NULL                            ? given
                                 : sb_json_contains (supported, "openid") ? "openid"
                                                                          : "");

  if (scope->len > 0 && sb_json_contains (supported, "offline_access") &&
      strstr (scope->str, "offline_access") == NULL)
    g_string_append (scope, " offline_access");
  return g_string_free (scope, scope->len == 0);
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
      sb_fail (
          error, SB_ERROR_INVALID_ARGUMENTS,
          "The server calls itself \"%s\". Give that as --issuer, or give --authorize-url and --token-url.",
          shown);
      return NULL;
    }

  if (!sb_check_login_url ("The issuer's authorization_endpoint", authorize_url, error) ||
      !sb_check_login_url ("The issuer's token_endpoint", token_url, error))
    return NULL;

  out = sb_json_new ('{');
  sb_json_add (out, "issuer", sb_json_get (metadata, "issuer"));
  sb_json_add_string (out, "authorizeUrl", authorize_url);
  sb_json_add_string (out, "tokenUrl", token_url);
  sb_json_add (out, "clientId", sb_json_get (oauth, "clientId"));
  sb_json_add_string (out, "scope", scope);
  sb_json_add (out, "redirectPort", sb_json_get (oauth, "redirectPort"));
  return sb_json_end (out);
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
  else
    sb_fail (
        &error, SB_ERROR_NOT_FOUND,
        "%s does not describe itself as an issuer. Check the address, or give --authorize-url and --token-url.",
        discovery->issuer);

  finish (discovery, oauth, failure != NULL ? failure : error);
}

static void
try_next (Discovery *discovery)
{
  sb_fetch (&(SbFetchRequest){ discovery->urls[discovery->n_tried++], discovery->issuer },
            discovery->cancellable, on_fetched, discovery);
}

void
sb_discover (SbJson oauth, GCancellable *cancellable, SbDiscoveryFunc func, gpointer user_data)
{
  char *issuer = get_issuer (oauth);
  const char *path = strchrnul (strstr (issuer, "://") + strlen ("://"), '/');
  Discovery discovery = { sb_json_dup (oauth),        issuer, g_new0 (char *, 3), 0,
                          g_object_ref (cancellable), func,   user_data };

  discovery.urls[0] = g_strdup_printf ("%.*s/.well-known/oauth-authorization-server%s",
                                       (int) (path - issuer), issuer, path);
  discovery.urls[1] = g_strconcat (issuer, "/.well-known/openid-configuration", NULL);
  try_next (g_memdup2 (&discovery, sizeof discovery));
}
