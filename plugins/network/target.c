/* SPDX-License-Identifier: MIT */

#include "network/target.h"

#include <libsoup/soup.h>
#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/hosts.h"

#define MAX_URL_BYTES SB_MIB
#define HTTPS_PORT 443

/* Anything else could break out of the request line. */
static gboolean
is_printable (const char *url)
{
  for (; *url != '\0'; url++)
    if (!g_ascii_isgraph (*url))
      return FALSE;

  return TRUE;
}

/* The path and query stay as they were written. GUri would respell their
 * escapes, and so break signed URLs. */
static GUri *
build_uri (GUri *parsed, const char *host, const char *url)
{
  const char *authority = strstr (url, "://") + 3;
  const char *rest = authority + strcspn (authority, "/?#");
  gsize path_length = strcspn (rest, "?#");
  g_autofree char *path = path_length > 0 ? g_strndup (rest, path_length) : g_strdup ("/");
  g_autofree char *query = NULL;
  g_autofree char *bare_host =
      host[0] == '[' ? g_strndup (host + 1, strlen (host) - 2) : g_strdup (host);

  rest += path_length;
  if (*rest == '?')
    query = g_strndup (rest + 1, strcspn (rest + 1, "#"));

  return g_uri_build (SOUP_HTTP_URI_FLAGS, g_uri_get_scheme (parsed), NULL, bare_host,
                      g_uri_get_port (parsed), path, query, NULL);
}

SbTarget *
sb_target_new (const char *url, GError **error)
{
  g_autoptr (GUri) parsed = NULL;
  g_autofree char *host = NULL;
  SbTarget *target;

  if (!g_str_has_prefix (url, "http://") && !g_str_has_prefix (url, "https://"))
    {
      sb_fail (error, SB_ERROR_NETWORK_DENIED, "Only http: and https: URLs can be fetched.");
      return NULL;
    }

  if (strlen (url) <= MAX_URL_BYTES && is_printable (url))
    parsed = g_uri_parse (url, SOUP_HTTP_URI_FLAGS | G_URI_FLAGS_PARSE_RELAXED, NULL);
  if (parsed != NULL && g_uri_get_host (parsed) != NULL && g_uri_get_port (parsed) > 0)
    host = sb_host_normalize (g_uri_get_host (parsed));
  if (host == NULL)
    {
      sb_fail (error, SB_ERROR_NETWORK_DENIED,
               "The URL has no valid host and port, or is over 1 MB.");
      return NULL;
    }

  target = g_new0 (SbTarget, 1);
  target->port = g_uri_get_port (parsed);
  target->pattern = sb_host_pattern_for (host, target->port);
  target->uri = build_uri (parsed, host, url);
  target->host = g_steal_pointer (&host);
  return target;
}

SbTarget *
sb_target_new_raw (const char *host, guint16 port, GError **error)
{
  g_autofree char *normalized = host != NULL ? sb_host_normalize (host) : NULL;
  g_autofree char *url = g_strdup_printf ("%s://%s:%u/", port == HTTPS_PORT ? "https" : "http",
                                          normalized != NULL ? normalized : "", port);
  SbTarget *target = sb_target_new (url, error);

  if (target != NULL)
    target->is_raw = TRUE;
  return target;
}

void
sb_target_free (SbTarget *target)
{
  g_uri_unref (target->uri);
  g_free (target->pattern);
  g_free (target->host);
  g_free (target);
}

gboolean
sb_target_is_secure (const SbTarget *target)
{
  return g_str_equal (g_uri_get_scheme (target->uri), "https");
}

/* GLib's functions refuse a text with any bad escape, where servers decode the rest. */
char *
sb_query_decode (const char *text, gssize length)
{
  char *decoded =
      g_strdelimit (g_strndup (text, length < 0 ? strlen (text) : (gsize) length), "+", ' ');
  char *out = decoded;

  for (const char *at = decoded; *at != '\0'; at++)
    if (*at == '%' && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2]))
      {
        *out++ = (char) (g_ascii_xdigit_value (at[1]) << 4 | g_ascii_xdigit_value (at[2]));
        at += 2;
      }
    else
      *out++ = *at;

  *out = '\0';
  return decoded;
}

void
sb_target_set_parameter (SbTarget *target, const char *name, const char *value)
{
  g_autoptr (GUri) old = target->uri;
  g_auto (GStrv) pairs =
      g_strsplit (g_uri_get_query (old) != NULL ? g_uri_get_query (old) : "", "&", -1);
  g_autoptr (GString) query = g_string_new (NULL);

  for (char **pair = pairs; *pair != NULL; pair++)
    {
      g_autofree char *its_name = sb_query_decode (*pair, (gssize) strcspn (*pair, "="));

      if (!g_str_equal (its_name, name))
        g_string_append_c (g_string_append (query, *pair), '&');
    }

  g_string_append_c (g_string_append_uri_escaped (query, name, NULL, FALSE), '=');
  g_string_append_uri_escaped (query, value, NULL, FALSE);
  target->uri =
      g_uri_build (SOUP_HTTP_URI_FLAGS, g_uri_get_scheme (old), NULL, g_uri_get_host (old),
                   g_uri_get_port (old), g_uri_get_path (old), query->str, NULL);
}
