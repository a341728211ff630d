/* SPDX-License-Identifier: MIT */

#include "common/browser-session.h"

#include <string.h>

#include "base/hosts.h"

gboolean
sb_origin_is_among (const char *origin, const char *const *hosts)
{
  g_autoptr (GUri) uri = g_uri_parse (origin, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
  g_autofree char *host =
      uri != NULL && g_uri_get_host (uri) != NULL ? sb_host_normalize (g_uri_get_host (uri)) : NULL;

  return host != NULL && sb_host_patterns_match (hosts, SB_PORTS_WEB, host, g_uri_get_port (uri));
}

/* A cookie goes to every port. One whose domain starts with a dot also goes to all beneath that. */
static gboolean
reaches (const char *domain, const char *pattern)
{
  const char *colon = strrchr (pattern, ':');
  g_autofree char *host = colon != NULL && strchr (colon, ']') == NULL
                              ? g_strndup (pattern, colon - pattern)
                              : g_strdup (pattern);

  if (*host == '*' && g_str_has_suffix (domain, host + 1))
    return TRUE;

  return *domain == '.' ? g_str_equal (host, domain + 1) || g_str_has_suffix (host, domain)
                        : g_str_equal (host, domain);
}

gboolean
sb_item_is_for (SbJson item, const char *const *hosts)
{
  g_autofree char *domain = sb_json_get_string (item, "domain");
  g_autofree char *origin = sb_json_get_string (item, "origin");

  if (domain == NULL)
    return origin != NULL && sb_origin_is_among (origin, hosts);

  for (; *hosts != NULL; hosts++)
    if (reaches (domain, *hosts))
      return TRUE;

  return FALSE;
}
