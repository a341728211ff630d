/* SPDX-License-Identifier: MIT */

#include "network/route.h"

#include "network/pinned-address.h"
#include "network/tunnel.h"

SbRoute *
sb_route_new_direct (const SbTarget *target, GList *addresses)
{
  g_autoptr (GPtrArray) endpoints = g_ptr_array_new_with_free_func (g_object_unref);
  SbRoute *route = g_rc_box_new0 (SbRoute);

  for (GList *link = addresses; link != NULL; link = link->next)
    g_ptr_array_add (endpoints, g_inet_socket_address_new (link->data, target->port));

  route->connectable =
      sb_pinned_address_new (g_uri_get_host (target->uri), target->port, endpoints);
  return route;
}

/* What the proxy is asked for, in turn. It may lack IPv4 or IPv6, so it gets
 * an address of each; more would repeat a wrong password until it is locked. */
static GStrv
list_destinations (const SbTarget *target, GList *addresses)
{
  g_autoptr (GStrvBuilder) destinations = g_strv_builder_new ();
  GSocketFamily first = G_SOCKET_FAMILY_INVALID;

  if (addresses == NULL)
    g_strv_builder_add (destinations, g_uri_get_host (target->uri));

  for (GList *link = addresses; link != NULL; link = link->next)
    if (g_inet_address_get_family (link->data) != first)
      {
        g_autofree char *text = g_inet_address_to_string (link->data);

        g_strv_builder_add (destinations, text);
        if (link != addresses)
          break;
        first = g_inet_address_get_family (link->data);
      }

  return g_strv_builder_end (destinations);
}

static GSocketAddress *
proxy_endpoint_new (const SbRoute *route, GInetAddress *address, const char *host, guint16 port)
{
  const SbProxy *proxy = route->proxy;
  const char *protocol = proxy->is_socks ? "socks5" : sb_tunnel_protocol ();

  return g_object_new (G_TYPE_PROXY_ADDRESS, "address", address, "port", proxy->port, "protocol",
                       route->is_relayed ? "http" : protocol, "username", proxy->user, "password",
                       proxy->password, "destination-hostname", host, "destination-port", port,
                       NULL);
}

SbRoute *
sb_route_new_proxied (const SbTarget *target, GList *addresses, SbProxy *proxy,
                      GList *proxy_addresses)
{
  g_autoptr (GPtrArray) endpoints = g_ptr_array_new_with_free_func (g_object_unref);
  g_auto (GStrv) destinations = list_destinations (target, addresses);
  SbRoute *route = g_rc_box_new0 (SbRoute);

  route->proxy = sb_proxy_ref (proxy);
  route->is_by_name = addresses == NULL;
  route->is_relayed =
      route->is_by_name && !proxy->is_socks && !sb_target_is_secure (target) && !target->is_raw;

  for (char **host = destinations; *host != NULL; host++)
    for (GList *link = proxy_addresses; link != NULL; link = link->next)
      g_ptr_array_add (endpoints, proxy_endpoint_new (route, link->data, *host, target->port));

  route->connectable =
      sb_pinned_address_new (g_uri_get_host (target->uri), target->port, endpoints);
  return route;
}

SbRoute *
sb_route_ref (SbRoute *route)
{
  return g_rc_box_acquire (route);
}

static void
route_clear (gpointer data)
{
  SbRoute *route = data;

  g_object_unref (route->connectable);
  g_clear_pointer (&route->proxy, sb_proxy_unref);
  g_clear_pointer (&route->fallback, sb_route_unref);
}

void
sb_route_unref (SbRoute *route)
{
  g_rc_box_release_full (route, route_clear);
}

void
sb_route_prepare (const SbRoute *route, SoupMessageHeaders *headers)
{
  g_autofree char *value = NULL;

  /* In a tunnel, the header would hand the credentials to the server. */
  if (!route->is_relayed || route->proxy->user == NULL)
    return;

  value = sb_proxy_authorization (route->proxy->user, route->proxy->password);
  soup_message_headers_replace (headers, "Proxy-Authorization", value);
}

gboolean
sb_route_check_response (const SbRoute *route, guint status, GError **error)
{
  if (!route->is_relayed || status != SOUP_STATUS_PROXY_UNAUTHORIZED)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PROXY_AUTH_FAILED, "It answered 407");
  return FALSE;
}
