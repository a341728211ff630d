/* SPDX-License-Identifier: MIT */

#include "network/proxy.h"

#include <string.h>

#include "base/hosts.h"
#include "base/reason.h"

#define HTTP_PORT 80
#define SOCKS_PORT 1080

static const char *const schemes[] = { "http", "socks", "socks5", "socks5h", NULL };

/* A path, query or fragment is most likely the rest of a password with an
 * unescaped character. The host would then be the user's name. */
static gboolean
is_usable (GUri *uri)
{
  return g_strv_contains (schemes, g_uri_get_scheme (uri)) && g_uri_get_host (uri) != NULL &&
         g_uri_get_port (uri) != 0 && strlen (g_uri_get_path (uri)) <= 1 &&
         g_uri_get_query (uri) == NULL && g_uri_get_fragment (uri) == NULL;
}

gboolean
sb_proxy_is_direct (const char *url)
{
  return g_str_equal (url, "direct") || g_str_equal (url, "direct://");
}

SbProxy *
sb_proxy_new (const char *url, gboolean from_system, GError **error)
{
  /* Neither @url nor GUri's complaint about it is shown: both may hold the password. */
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_HAS_PASSWORD, NULL);
  g_autofree char *host =
      uri != NULL && is_usable (uri) ? sb_host_normalize (g_uri_get_host (uri)) : NULL;
  SbProxy *proxy;

  if (host == NULL)
    {
      sb_fail_for (error, SB_REASON ("proxy-address"), SB_ERROR_INVALID_CONFIG,
                   "%s. The user can set network.proxy to direct, or to http://HOST:PORT or "
                   "socks5://HOST:PORT, with any USER:PASSWORD@ percent-encoded before the host.",
                   from_system ? "The system's proxy is not of a supported kind"
                               : "The value of network.proxy is wrong");
      return NULL;
    }

  proxy = g_rc_box_new0 (SbProxy);
  proxy->is_socks = g_str_has_prefix (g_uri_get_scheme (uri), "socks");
  proxy->host = g_strdup (g_uri_get_host (uri));
  proxy->port = proxy->is_socks ? SOCKS_PORT : HTTP_PORT;
  if (g_uri_get_port (uri) > 0)
    proxy->port = g_uri_get_port (uri);
  proxy->user = g_strdup (g_uri_get_user (uri));
  if (proxy->user != NULL)
    proxy->password = g_strdup (g_uri_get_password (uri) != NULL ? g_uri_get_password (uri) : "");
  proxy->label =
      g_strdup_printf ("%s:%u (%s)", host, proxy->port,
                       from_system ? "the system's; network.proxy overrides it" : "network.proxy");
  return proxy;
}

SbProxy *
sb_proxy_ref (SbProxy *proxy)
{
  return g_rc_box_acquire (proxy);
}

static void
proxy_clear (gpointer data)
{
  SbProxy *proxy = data;

  g_free (proxy->host);
  g_free (proxy->user);
  g_free (proxy->password);
  g_free (proxy->label);
}

void
sb_proxy_unref (SbProxy *proxy)
{
  g_rc_box_release_full (proxy, proxy_clear);
}

char *
sb_proxy_authorization (const char *user, const char *password)
{
  g_autofree char *pair = g_strconcat (user, ":", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));

  return g_strconcat ("Basic ", encoded, NULL);
}

void
sb_proxy_explain (const SbProxy *proxy, GError **error)
{
  if ((*error)->domain == G_RESOLVER_ERROR)
    g_prefix_error (error, "Cannot find the proxy %s: ", proxy->label);
  if ((*error)->domain != G_IO_ERROR)
    return;

  switch ((*error)->code)
    {
    case G_IO_ERROR_PROXY_NEED_AUTH:
    case G_IO_ERROR_PROXY_AUTH_FAILED:
      g_clear_error (error);
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PROXY_AUTH_FAILED,
                   "The proxy %s %s%s. The user can give them in network.proxy, as "
                   "USER:PASSWORD@ before the host.",
                   proxy->label,
                   proxy->user != NULL ? "refused the user name and password"
                                       : "needs a user name and password",
                   proxy->is_socks ? "" : " (status 407; only Basic is supported)");
      break;
    case G_IO_ERROR_PROXY_FAILED:
    case G_IO_ERROR_PROXY_NOT_ALLOWED:
    case G_IO_ERROR_CONNECTION_REFUSED:
    case G_IO_ERROR_HOST_UNREACHABLE:
    case G_IO_ERROR_NETWORK_UNREACHABLE:
    case G_IO_ERROR_TIMED_OUT:
      g_prefix_error (error, "Cannot connect through the proxy %s: ", proxy->label);
      break;
    default:
      break;
    }
}
