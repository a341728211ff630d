/* SPDX-License-Identifier: MIT */

#include "common/url.h"

#include <gio/gio.h>
#include <string.h>

#include "base/hosts.h"
#include "base/reason.h"
#include "common/host.h"

static char *
get_host (GUri *uri)
{
  const char *host = uri != NULL ? g_uri_get_host (uri) : NULL;

  return host != NULL ? sb_host_normalize (host) : NULL;
}

GUri *
sb_url_parse (const char *url)
{
  g_autoptr (GUri) uri =
      url != NULL && g_regex_match_simple ("^https?://[!-~]+\\z", url, 0, 0)
          ? g_uri_parse (url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL)
          : NULL;
  g_autofree char *host = get_host (uri);

  return host != NULL && g_uri_get_userinfo (uri) == NULL && g_uri_get_fragment (uri) == NULL
             ? g_steal_pointer (&uri)
             : NULL;
}

static gboolean
is_own_host (const char *host, GUri *uri)
{
  g_auto (GStrv) allowed = sb_host_patterns_parse (sb_host_config ("network.allow-private"), NULL);
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (g_uri_get_host (uri));

  return g_str_equal (host, "localhost") ||
         (address != NULL && g_inet_address_get_is_loopback (address)) ||
         (allowed != NULL && sb_host_patterns_match ((const char *const *) allowed, SB_PORTS_ANY,
                                                     host, g_uri_get_port (uri)));
}

gboolean
sb_check_login_url (const char *what, const char *url, GError **error)
{
  g_autoptr (GUri) uri = sb_url_parse (url);
  g_autofree char *host = get_host (uri);

  if (uri == NULL)
    return sb_fail_for (error, SB_REASON ("address"), SB_ERROR_INVALID_ARGUMENTS,
                        "%s must be an https address, without a user or a fragment.", what);

  return g_str_equal (g_uri_get_scheme (uri), "https") || is_own_host (host, uri) ||
         sb_fail_for (
             error, SB_REASON ("site-unencrypted", host), SB_ERROR_INVALID_ARGUMENTS,
             "%s is plain http, so others could read the login. Use https, or add %s to network.allow-private if it is on your own network.",
             what, host);
}

char *
sb_url_to_pattern (const char *url)
{
  g_autoptr (GUri) uri = sb_url_parse (url);
  g_autofree char *host = get_host (uri);

  return sb_host_pattern_for (host, g_uri_get_port (uri));
}

char *
sb_url_get_origin (const char *url)
{
  const char *authority = strstr (url, "://") + strlen ("://");

  return g_ascii_strdown (url, authority + strcspn (authority, "/?") - url);
}

gboolean
sb_is_header_name (const char *text)
{
  return *text != '\0' &&
         text[strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-!#$%&'*+.^_`|~")] == '\0';
}

gboolean
sb_check_key_header (const char *name, GError **error)
{
  if (!sb_is_header_name (name))
    return sb_fail_for (
        error, SB_REASON ("header-name"), SB_ERROR_INVALID_ARGUMENTS,
        "--header takes only the header's name, such as X-Api-Key. The key is asked for.");

  return !g_regex_match_simple (
             "^(accept-encoding|connection|content-length|expect|host|keep-alive|proxy-.*|te|transfer-encoding|upgrade)\\z",
             name, G_REGEX_CASELESS, 0) ||
         sb_fail_for (error, SB_REASON ("header-reserved"), SB_ERROR_INVALID_ARGUMENTS,
                      "That header belongs to the connection, and cannot carry a key.");
}
