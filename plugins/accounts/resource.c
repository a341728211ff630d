/* SPDX-License-Identifier: MIT */

#include "accounts/resource.h"

#include <string.h>

#include "accounts/fetch.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/url.h"

#define WELL_KNOWN "/.well-known/oauth-protected-resource"

typedef struct
{
  char *oauth;
  char *url; /* the server's, without its query */
  GStrv places;
  guint n_tried;
  GCancellable *cancellable;
  SbDiscoveryFunc func;
  gpointer user_data;
} Search;

/* Either @oauth or @error is set. */
static void
finish (Search *search, const char *oauth, const GError *error)
{
  if (oauth != NULL)
    sb_discover (sb_json_of (oauth), search->cancellable, search->func, search->user_data);
  else
    search->func (SB_JSON_NONE, error, search->user_data);

  g_object_unref (search->cancellable);
  g_strfreev (search->places);
  g_free (search->url);
  g_free (search->oauth);
  g_free (search);
}

static char *
write_as_folder (GUri *uri)
{
  const char *path = g_uri_get_path (uri);

  return g_strdup_printf ("%s://%s:%d%s%s", g_uri_get_scheme (uri), g_uri_get_host (uri),
                          g_uri_get_port (uri), path, g_str_has_suffix (path, "/") ? "" : "/");
}

/* Without this check, a server could name another as its resource, and be sent that one's token. */
static gboolean
check_resource (const char *resource, const char *url, GError **error)
{
  g_autoptr (GUri) outer = sb_url_parse (resource);
  g_autoptr (GUri) inner = sb_url_parse (url);
  g_autofree char *prefix = outer != NULL ? write_as_folder (outer) : NULL;
  g_autofree char *whole = write_as_folder (inner);
  g_autofree char *shown = sb_excerpt (resource != NULL ? resource : "");

  return (prefix != NULL && g_ascii_strncasecmp (whole, prefix, strlen (prefix)) == 0) ||
         sb_fail_for (
             error, SB_REASON ("oauth-other-server"), SB_ERROR_PERMISSION_DENIED,
             "The server asks for a login to \"%s\", which is not its own address. Check --url.",
             shown);
}

/* A client that the user has registered is good at one issuer only, and its secret must not go to
 * another. */
static char *
choose_issuer (SbJson oauth, SbJson issuers, GError **error)
{
  g_autofree char *bound = sb_json_get_string (oauth, "issuer");
  g_auto (GStrv) listed = sb_json_to_strv (issuers);

  for (char **issuer = listed; *issuer != NULL; issuer++)
    if (bound == NULL || sb_is_same_issuer (*issuer, bound))
      return sb_check_login_url ("The server's issuer", *issuer, error) ? g_strdup (*issuer) : NULL;

  if (bound == NULL)
    sb_fail_for (
        error, SB_REASON ("oauth-no-issuer"), SB_ERROR_NOT_FOUND,
        "The server names no issuer to sign in at. If it takes a key, add it with --header.");
  else
    sb_fail_for (
        error, SB_REASON ("oauth-needs-client"), SB_ERROR_PERMISSION_DENIED,
        "The server no longer signs in at %s, where your client is registered. Register one with its new issuer, and give that as --client-id.",
        bound);
  return NULL;
}

static char *
complete (const Search *search, SbJson metadata, gboolean is_assumed, GError **error)
{
  SbJson oauth = sb_json_of (search->oauth);
  g_autofree char *resource = sb_json_get_string (metadata, "resource");
  g_auto (GStrv) scopes = sb_json_to_strv (sb_json_get (metadata, "scopes_supported"));
  g_autofree char *scope = sb_json_get_string (oauth, "scope");
  g_autofree char *issuer = NULL;
  GString *out;

  if (!check_resource (resource, search->url, error) ||
      (issuer = choose_issuer (oauth, sb_json_get (metadata, "authorization_servers"), error)) ==
          NULL)
    return NULL;

  if (scope == NULL && scopes[0] != NULL)
    scope = g_strjoinv (" ", scopes);

  out = sb_json_new ('{');
  sb_json_add_string (out, "resource", resource);
  sb_json_add_string (out, "issuer", issuer);
  sb_json_add_boolean (out, "isAssumed", is_assumed);
  sb_json_add_string (out, "scope", scope);
  sb_json_add (out, "clientId", sb_json_get (oauth, "clientId"));
  sb_json_add (out, "redirectPort", sb_json_get (oauth, "redirectPort"));
  return sb_json_end (out);
}

/* In the revision 2025-03-26, a server has no such metadata, and is its own issuer. */
static char *
assume_own_issuer (const Search *search, GError **error)
{
  g_autofree char *origin = sb_url_get_origin (search->url);
  g_autoptr (GString) metadata = sb_json_new ('{');

  sb_json_add_string (metadata, "resource", search->url);
  sb_json_add_strv (metadata, "authorization_servers", (const char *const[]){ origin, NULL });
  return complete (search, sb_json_finish (metadata), TRUE, error);
}

static void try_next (Search *search);

static void
on_fetched (guint status, SbJson metadata, const GError *failure, gpointer user_data)
{
  Search *search = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *oauth = NULL;

  if (failure == NULL && status == 200 && metadata.text != NULL)
    oauth = complete (search, metadata, FALSE, &error);
  else if (failure == NULL && search->places[search->n_tried] != NULL)
    {
      try_next (search);
      return;
    }
  else if (failure == NULL)
    oauth = assume_own_issuer (search, &error);

  finish (search, oauth, failure != NULL ? failure : error);
}

static void
try_next (Search *search)
{
  const char *place = search->places[search->n_tried++];
  g_autoptr (GError) error = NULL;

  if (sb_check_login_url ("The address of the server's metadata", place, &error))
    sb_fetch (&(SbFetchRequest){ place, search->url }, search->cancellable, on_fetched, search);
  else
    finish (search, NULL, error);
}

static GStrv
list_places (SbJson oauth, const char *url)
{
  g_autofree char *origin = sb_url_get_origin (url);
  const char *path = url + strlen (origin);
  GStrv places = g_new0 (char *, 3);

  if ((places[0] = sb_json_get_string (oauth, "metadataUrl")) != NULL)
    return places;

  if (strlen (path) > 1)
    places[0] = g_strconcat (origin, WELL_KNOWN, path, NULL);
  places[places[0] != NULL] = g_strconcat (origin, WELL_KNOWN, NULL);
  return places;
}

void
sb_discover_resource (SbJson oauth, GCancellable *cancellable, SbDiscoveryFunc func,
                      gpointer user_data)
{
  char *url = sb_json_get_string (oauth, "resource");
  Search *search = g_new (Search, 1);

  *strchrnul (url, '?') = '\0';
  *search = (Search){ sb_json_dup (oauth),
                      url,
                      list_places (oauth, url),
                      0,
                      g_object_ref (cancellable),
                      func,
                      user_data };
  try_next (search);
}
