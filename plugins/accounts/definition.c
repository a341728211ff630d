/* SPDX-License-Identifier: MIT */

#include "accounts/definition.h"

#include <string.h>

#include "accounts/browser.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"
#include "common/url.h"

char *
sb_definition_read_hosts (SbJson params, GError **error)
{
  g_auto (GStrv) written = sb_json_to_strv (sb_json_get (params, "hosts"));
  g_autoptr (GString) hosts = sb_json_new ('[');

  for (char **host = written; *host != NULL; host++)
    {
      g_autofree char *pattern = sb_host_pattern_normalize (*host, error);

      if (pattern == NULL)
        return NULL;
      if (g_str_equal (pattern, "*") || (pattern[0] == '*' && strchr (pattern + 2, '.') == NULL))
        {
          sb_fail_for (
              error, SB_REASON ("account-any-site", pattern), SB_ERROR_INVALID_ARGUMENTS,
              "With \"%s\", anyone's server could get the key. Name the API's own host, such as api.example.com.",
              pattern);
          return NULL;
        }

      sb_json_add_string (hosts, NULL, pattern);
    }

  return sb_json_end (g_steal_pointer (&hosts));
}

static gboolean
check_url (SbJson oauth, const char *key, const char *option, GError **error)
{
  g_autofree char *url = sb_json_get_string (oauth, key);

  return sb_check_login_url (option, url, error);
}

static gboolean
check_oauth (SbJson oauth, GError **error)
{
  gboolean has_issuer = sb_json_get (oauth, "issuer").text != NULL;

  if (has_issuer == (sb_json_get (oauth, "authorizeUrl").text != NULL) ||
      has_issuer == (sb_json_get (oauth, "tokenUrl").text != NULL))
    return sb_fail_for (error, SB_REASON ("oauth-addresses"), SB_ERROR_INVALID_ARGUMENTS,
                        "OAuth needs either --issuer, or both --authorize-url and --token-url.");

  return has_issuer ? check_url (oauth, "issuer", "--issuer", error)
                    : check_url (oauth, "authorizeUrl", "--authorize-url", error) &&
                          check_url (oauth, "tokenUrl", "--token-url", error);
}

static gboolean
matches (SbJson json, const char *pattern)
{
  g_autofree char *text = sb_json_to_string (json);

  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}

static gboolean
check_kind (SbJson header, SbJson query, SbJson user, SbJson oauth, GError **error)
{
  g_autofree char *header_name = sb_json_to_string (header);

  if ((header.text != NULL) + (query.text != NULL) + (user.text != NULL) + (oauth.text != NULL) > 1)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "Give only one of --header, --query, --basic and --oauth.");
  if (query.text != NULL && matches (query, "[=&]"))
    return sb_fail_for (
        error, SB_REASON ("parameter-name"), SB_ERROR_INVALID_ARGUMENTS,
        "--query takes only the parameter's name, such as api_key. The key is asked for.");
  if (user.text != NULL && matches (user, "[:[:cntrl:]]"))
    return sb_fail_for (
        error, SB_REASON ("user-name"), SB_ERROR_INVALID_ARGUMENTS,
        "--basic takes only the user's name, without a colon. The password is asked for.");

  return (header_name == NULL || sb_check_key_header (header_name, error)) &&
         (oauth.text == NULL || check_oauth (oauth, error));
}

char *
sb_definition_read_details (SbJson params, GError **error)
{
  SbJson header, query, user, oauth;
  SbJson browser = sb_json_get (params, "browser");
  g_autofree char *url = sb_json_to_string (browser);
  GString *details;

  if (url != NULL)
    return sb_browser_check_url (browser, error)
               ? sb_json_object ("kind", "browser", "browser", url, NULL)
               : NULL;

  sb_json_unpack (params, "header", &header, "query", &query, "user", &user, "oauth", &oauth, NULL);
  if (!check_kind (header, query, user, oauth, error))
    return NULL;

  details = sb_json_new ('{');
  sb_json_add_string (details, "kind",
                      header.text != NULL  ? "header"
                      : query.text != NULL ? "query"
                      : user.text != NULL  ? "basic"
                      : oauth.text != NULL ? "oauth"
                                           : "bearer");
  sb_json_add (details, "header", header);
  sb_json_add (details, "query", query);
  sb_json_add (details, "user", user);
  sb_json_add (details, "oauth", oauth);
  return sb_json_end (details);
}

/* A password may start or end with a space. On a key, that comes from copying it. */
char *
sb_definition_read_key (SbJson details, SbJson key, GError **error)
{
  SbJson kind = sb_json_get (details, "kind");
  gboolean is_password = sb_json_equals (kind, "basic");
  g_autofree char *given = key.text != NULL ? sb_json_to_string (key) : g_strdup ("");
  const char *text = is_password ? given : g_strstrip (given);

  if (sb_json_equals (kind, "bearer") &&
      g_ascii_strncasecmp (text, "Bearer ", strlen ("Bearer ")) == 0)
    text += strlen ("Bearer ");

  if (*text == '\0')
    sb_fail_for (error, SB_REASON ("key-empty"), SB_ERROR_INVALID_ARGUMENTS, "No key was given.");
  else if (!g_regex_match_simple (
               is_password || sb_json_equals (kind, "query") ? "^[^[:cntrl:]]+\\z" : "^[ -~]+\\z",
               text, 0, 0))
    sb_fail_for (
        error, SB_REASON ("key-unsendable"), SB_ERROR_INVALID_ARGUMENTS,
        "The key has a line break, or another character that cannot be sent. Copy it again.");
  else
    return sb_json_object ("key", text, NULL);

  return NULL;
}
