/* SPDX-License-Identifier: MIT */

#include "base/hosts.h"

#include <arpa/inet.h>
#include <idn2.h>
#include <string.h>

#include "base/reason.h"

#define MAX_HOST_BYTES 253

static char *
normalize_ipv6 (const char *text)
{
  char buffer[INET6_ADDRSTRLEN];
  struct in6_addr address;

  if (inet_pton (AF_INET6, text, &address) != 1)
    return NULL;
  if (IN6_IS_ADDR_V4MAPPED (&address))
    return g_strdup (inet_ntop (AF_INET, &address.s6_addr[12], buffer, sizeof buffer));

  return g_strdup_printf ("[%s]", inet_ntop (AF_INET6, &address, buffer, sizeof buffer));
}

/* Uses the mapping of the URL standard. GLib's is IDNA 2003, which turns
 * "faß.de" into another party's "fass.de". */
static char *
to_ascii (const char *name)
{
  char *ascii = NULL;
  char *copy;

  if (g_str_is_ascii (name))
    return g_ascii_strdown (name, -1);
  if (idn2_to_ascii_8z (name, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
    return NULL;

  copy = g_strdup (ascii);
  idn2_free (ascii);
  return copy;
}

static gboolean
is_domain_name (const char *name)
{
  gsize length = strlen (name);

  return length > 0 && length <= MAX_HOST_BYTES &&
         strspn (name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == length && name[0] != '.' &&
         name[length - 1] != '.' && strstr (name, "..") == NULL;
}

char *
sb_host_normalize (const char *host)
{
  g_autofree char *name = NULL;
  char buffer[INET_ADDRSTRLEN];
  struct in_addr address;

  if (host[0] == '[' && g_str_has_suffix (host, "]"))
    {
      name = g_strndup (host + 1, strlen (host) - 2);
      return normalize_ipv6 (name);
    }
  if (strchr (host, ':') != NULL)
    return normalize_ipv6 (host);

  name = to_ascii (host);
  if (name == NULL)
    return NULL;
  if (g_str_has_suffix (name, "."))
    name[strlen (name) - 1] = '\0';
  if (!is_domain_name (name))
    return NULL;

  /* The resolver reads "127.1" and "2130706433" as addresses, so we must too. */
  if (inet_aton (name, &address))
    return g_strdup (inet_ntop (AF_INET, &address, buffer, sizeof buffer));

  return g_steal_pointer (&name);
}

static const char *
find_port (const char *pattern)
{
  const char *colon = strrchr (pattern, ':');

  if (colon == NULL || colon == pattern)
    return NULL;

  /* The colons of an IPv6 address do not count. */
  return colon[-1] == ']' || colon == strchr (pattern, ':') ? colon : NULL;
}

/* Returns the host part. @port is 0 when there is none, and -1 when it is bad. */
static char *
split_pattern (const char *pattern, int *port)
{
  const char *colon = find_port (pattern);
  guint64 number;

  *port = 0;
  if (colon == NULL)
    return g_strdup (pattern);

  *port =
      g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT16, &number, NULL) ? (int) number : -1;
  return g_strndup (pattern, colon - pattern);
}

static char *
normalize_pattern (const char *pattern)
{
  int port;
  g_autofree char *written = split_pattern (pattern, &port);
  gboolean subdomains = g_str_has_prefix (written, "*.");
  g_autofree char *host = NULL;

  if (g_str_equal (pattern, "*"))
    return g_strdup (pattern);

  host = sb_host_normalize (subdomains ? written + 2 : written);
  if (host == NULL || port < 0 ||
      (subdomains && (host[0] == '[' || g_hostname_is_ip_address (host))))
    return NULL;
  if (port == 0)
    return g_strconcat (subdomains ? "*." : "", host, NULL);

  return g_strdup_printf ("%s%s:%d", subdomains ? "*." : "", host, port);
}

/* The pattern that someone who wrote a URL meant. */
static char *
pattern_in_url (const char *url)
{
  const char *scheme_end = strstr (url, "://");
  const char *start = scheme_end != NULL ? scheme_end + 3 : url;
  g_autofree char *authority = g_strndup (start, strcspn (start, "/?#"));
  char *at = strrchr (authority, '@');

  return normalize_pattern (g_strstrip (at != NULL ? at + 1 : authority));
}

char *
sb_host_pattern_normalize (const char *pattern, GError **error)
{
  char *normalized = normalize_pattern (pattern);
  g_autofree char *shown = NULL;
  g_autofree char *meant = NULL;

  if (normalized != NULL)
    return normalized;

  shown = sb_excerpt (pattern);
  meant = pattern_in_url (pattern);
  if (meant != NULL)
    sb_fail_for (error, SB_REASON ("site-with-path", meant), SB_ERROR_INVALID_ARGUMENTS,
                 "\"%s\" is more than a host. Leave out the scheme and path: \"%s\"", shown, meant);
  else
    sb_fail_for (error, SB_REASON ("not-a-site", shown), SB_ERROR_INVALID_ARGUMENTS,
                 "\"%s\" is not a host. The forms are \"example.com\", \"example.com:8443\", "
                 "\"*.example.com\" and \"*\"",
                 shown);
  return NULL;
}

static gboolean
is_web_port (int port)
{
  return port == 80 || port == 443;
}

char *
sb_host_pattern_for (const char *host, guint16 port)
{
  return is_web_port (port) ? g_strdup (host) : g_strdup_printf ("%s:%u", host, port);
}

static gboolean
matches (const char *pattern, SbPorts ports, const char *host, guint16 port)
{
  int wanted_port;
  g_autofree char *wanted = split_pattern (pattern, &wanted_port);

  if (g_str_equal (wanted, "*"))
    return TRUE;
  if (wanted_port != 0 ? port != wanted_port : ports == SB_PORTS_WEB && !is_web_port (port))
    return FALSE;

  return wanted[0] == '*' ? g_str_has_suffix (host, wanted + 1) : g_str_equal (host, wanted);
}

gboolean
sb_host_patterns_match (const char *const *patterns, SbPorts ports, const char *host, guint16 port)
{
  for (; *patterns != NULL; patterns++)
    if (matches (*patterns, ports, host, port))
      return TRUE;

  return FALSE;
}

/* "*.a.test" is taken as a host here: only "*", itself and the wildcards above
 * it match that. */
gboolean
sb_host_patterns_cover (const char *const *patterns, const char *pattern)
{
  int port;
  g_autofree char *host = split_pattern (pattern, &port);

  if (port != 0)
    return sb_host_patterns_match (patterns, SB_PORTS_WEB, host, port);

  return sb_host_patterns_match (patterns, SB_PORTS_WEB, host, 80) &&
         sb_host_patterns_match (patterns, SB_PORTS_WEB, host, 443);
}

gboolean
sb_host_patterns_overlap (const char *const *patterns, const char *pattern)
{
  for (const char *const *each = patterns; *each != NULL; each++)
    if (sb_host_patterns_cover ((const char *const[]){ pattern, NULL }, *each))
      return TRUE;

  return sb_host_patterns_cover (patterns, pattern);
}

GStrv
sb_host_patterns_parse (const char *list, GError **error)
{
  g_auto (GStrv) entries = g_strsplit_set (list != NULL ? list : "", ";,", -1);
  g_autoptr (GStrvBuilder) patterns = g_strv_builder_new ();

  for (char **entry = entries; *entry != NULL; entry++)
    {
      g_autofree char *pattern = NULL;

      if (*g_strstrip (*entry) == '\0')
        continue;

      pattern = sb_host_pattern_normalize (*entry, error);
      if (pattern == NULL)
        return NULL;
      g_strv_builder_add (patterns, pattern);
    }

  return g_strv_builder_end (patterns);
}
