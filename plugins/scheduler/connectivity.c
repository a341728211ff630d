/* SPDX-License-Identifier: MIT */

#include "scheduler/connectivity.h"

#include <gio/gio.h>
#include <string.h>

#include "base/hosts.h"
#include "common/host.h"

static gulong handler;

static gboolean
is_local_name (const char *host)
{
  static const char *const endings[] = { ".localhost", ".local", ".lan", ".internal",
                                         ".home.arpa" };

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (host, endings[i]))
      return TRUE;

  return strpbrk (host, ".*") == NULL;
}

static gboolean
is_local (const char *pattern)
{
  const char *setting = sb_host_config ("network.allow-private");
  g_auto (GStrv) private = setting != NULL ? sb_host_patterns_parse (setting, NULL) : NULL;
  g_autofree char *host = pattern[0] == '[' ? g_strndup (pattern + 1, strcspn (pattern + 1, "]"))
                                            : g_strndup (pattern, strcspn (pattern, ":"));
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address != NULL)
    return g_inet_address_get_is_loopback (address) || g_inet_address_get_is_link_local (address) ||
           g_inet_address_get_is_site_local (address) ||
           (strchr (host, ':') != NULL && g_str_has_prefix (host, "fd"));

  return is_local_name (host) ||
         (private != NULL && !g_strv_contains ((const char *const *) private, "*") &&
          sb_host_patterns_cover ((const char *const *) private, pattern));
}

gboolean
sb_connectivity_is_missing (SbJson domains, void (*changed) (void))
{
  g_auto (GStrv) patterns = sb_json_to_strv (domains);
  char **pattern = patterns;

  while (*pattern != NULL && is_local (*pattern))
    pattern++;
  if (*pattern == NULL)
    return FALSE;

  /* Where GIO has no means to tell, its monitor says that the network is there. */
  if (handler == 0)
    handler = g_signal_connect (g_network_monitor_get_default (), "network-changed", changed, NULL);
  return !g_network_monitor_get_network_available (g_network_monitor_get_default ());
}

gboolean
sb_connectivity_is_uncertain (void)
{
  const char *proxy = sb_host_config ("network.proxy");

  if (proxy != NULL)
    return !g_str_equal (proxy, "direct");

  return g_getenv ("https_proxy") != NULL || g_getenv ("HTTPS_PROXY") != NULL ||
         g_getenv ("http_proxy") != NULL || g_getenv ("all_proxy") != NULL;
}

void
sb_connectivity_stop (void)
{
  if (handler != 0)
    g_clear_signal_handler (&handler, g_network_monitor_get_default ());
}
