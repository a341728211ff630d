/* SPDX-License-Identifier: MIT */

#include "common/http-listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#define FD_KEY "sunaba-fd"

/* A message does not tell the socket of a connection that was handed in, but it does tell the
 * address. */
static gboolean
on_incoming (GSocketService *listener, GSocketConnection *connection, GObject *source,
             gpointer server)
{
  GSocket *socket = g_socket_connection_get_socket (connection);
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (socket, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_get_remote_address (socket, NULL);

  if (local == NULL || remote == NULL)
    return TRUE;

  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  g_object_set_data (G_OBJECT (local), FD_KEY, GINT_TO_POINTER (g_socket_get_fd (socket)));
  soup_server_accept_iostream (server, G_IO_STREAM (connection), local, remote, NULL);
  return TRUE;
}

int
sb_http_get_fd (SoupServerMessage *message)
{
  return GPOINTER_TO_INT (
      g_object_get_data (G_OBJECT (soup_server_message_get_local_address (message)), FD_KEY));
}

static gboolean
add_loopback (GSocketService *listener, GSocketFamily family, guint16 *port, GError **error)
{
  g_autoptr (GInetAddress) host = g_inet_address_new_loopback (family);
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new (host, *port);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) problem = NULL;

  if (g_socket_listener_add_address (G_SOCKET_LISTENER (listener), address, G_SOCKET_TYPE_STREAM,
                                     G_SOCKET_PROTOCOL_TCP, NULL, &bound, &problem))
    {
      *port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
      return TRUE;
    }

  /* IPv6 may be off. But if another program has the port there, it would get the token of a client
   * that connects to localhost. */
  if (family == G_SOCKET_FAMILY_IPV6 &&
      !g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

GSocketService *
sb_http_listener_new (SoupServer *server, guint16 *port, gboolean with_ipv6, GError **error)
{
  GSocketService *listener = g_socket_service_new ();

  g_socket_listener_set_backlog (G_SOCKET_LISTENER (listener), SOMAXCONN);
  g_signal_connect_object (listener, "incoming", G_CALLBACK (on_incoming), server, 0);
  if (add_loopback (listener, G_SOCKET_FAMILY_IPV4, port, error) &&
      (!with_ipv6 || add_loopback (listener, G_SOCKET_FAMILY_IPV6, port, error)))
    return listener;

  sb_http_listener_free (listener);
  return NULL;
}

void
sb_http_listener_free (GSocketService *listener)
{
  g_socket_service_stop (listener);
  g_socket_listener_close (G_SOCKET_LISTENER (listener));
  g_object_unref (listener);
}
