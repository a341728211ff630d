/* SPDX-License-Identifier: MIT */

#include "network/dial.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "network/spares.h"
#include "network/tls.h"

static void
offer_http2 (GSocketClient *connector, GSocketClientEvent event, GSocketConnectable *connectable,
             GIOStream *connection, gpointer user_data)
{
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING)
    g_tls_connection_set_advertised_protocols (G_TLS_CONNECTION (connection),
                                               (const char *const[]){ "h2", "http/1.1", NULL });
}

void
sb_dial (const SbRoute *route, gboolean is_secure, gboolean offers_http2, GCancellable *cancellable,
         GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GSocketClient) connector = g_socket_client_new ();

  /* A proxy that relays is spoken to in plain HTTP, with no handshake. */
  g_socket_client_add_application_proxy (connector, "http");
  if (is_secure)
    sb_tls_guard (connector);
  if (offers_http2)
    g_signal_connect_after (connector, "event", G_CALLBACK (offer_http2), NULL);
  g_socket_client_connect_async (connector, route->connectable, cancellable, callback, user_data);
}

GSocketConnection *
sb_dial_finish (GObject *source, GAsyncResult *result, GError **error)
{
  GSocketClient *connector = G_SOCKET_CLIENT (source);
  GSocketConnection *connection = g_socket_client_connect_finish (connector, result, error);

  if (!sb_tls_check (connector, connection, error))
    g_clear_pointer (&connection, sb_hang_up);
  else
    g_socket_set_option (g_socket_connection_get_socket (connection), IPPROTO_TCP, TCP_NODELAY,
                         TRUE, NULL);
  return connection;
}

gboolean
sb_dial_has_chosen_http2 (GSocketConnection *connection)
{
  GIOStream *inner =
      G_IS_TCP_WRAPPER_CONNECTION (connection)
          ? g_tcp_wrapper_connection_get_base_io_stream (G_TCP_WRAPPER_CONNECTION (connection))
          : NULL;

  return G_IS_TLS_CONNECTION (inner) &&
         g_strcmp0 (g_tls_connection_get_negotiated_protocol (G_TLS_CONNECTION (inner)), "h2") == 0;
}
