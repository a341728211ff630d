/* SPDX-License-Identifier: MIT */

/* The bytes are relayed. Given the connection's own socket, a sandbox could
 * keep it beyond its run, or connect it somewhere else. */

#include "network/connection.h"

#include "network/answer.h"
#include "network/lookup.h"
#include "network/policy.h"

typedef struct
{
  sunaba_call *call;
  GCancellable *cancellable;
  SbTarget *target;
  SbRoute *route;
} Connection;

static void
connection_free (Connection *connection)
{
  g_clear_pointer (&connection->route, sb_route_unref);
  g_clear_pointer (&connection->target, sb_target_free);
  g_object_unref (connection->cancellable);
  g_free (connection);
}

static void
fail (Connection *connection, const GError *error)
{
  sb_answer_fail (connection->call, connection->target, error);
  connection_free (connection);
}

/* The caller's socket closes the same way, whether or not all of the data came. */
static void
on_spliced (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Connection *connection = user_data;
  gboolean is_clean = g_io_stream_splice_finish (result, NULL);

  sb_host_complete (connection->call, sb_json_of (is_clean ? "{}" : "{\"reset\":true}"));
  connection_free (connection);
}

static gboolean
relay (Connection *connection, GSocketConnection *server, GError **error)
{
  int fd = sb_answer_emit_socket (connection->call, "connected", sb_json_of ("{}"), error);
  g_autoptr (GSocket) socket = fd >= 0 ? g_socket_new_from_fd (fd, error) : NULL;
  g_autoptr (GSocketConnection) caller = NULL;

  if (socket == NULL)
    return FALSE;

  caller = g_socket_connection_factory_create_connection (socket);
  g_io_stream_splice_async (G_IO_STREAM (caller), G_IO_STREAM (server), G_IO_STREAM_SPLICE_NONE,
                            G_PRIORITY_DEFAULT, connection->cancellable, on_spliced, connection);
  return TRUE;
}

static void connect_route (Connection *connection, SbRoute *route);

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Connection *connection = user_data;
  g_autoptr (SbRoute) route = g_steal_pointer (&connection->route);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocketConnection) server =
      g_socket_client_connect_finish (G_SOCKET_CLIENT (source), result, &error);

  if (route->fallback != NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PROXY_NOT_ALLOWED))
    connect_route (connection, route->fallback);
  else if (server == NULL || !relay (connection, server, &error))
    {
      if (route->proxy != NULL)
        sb_proxy_explain (route->proxy, &error);
      fail (connection, error);
    }
}

static void
connect_route (Connection *connection, SbRoute *route)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();

  connection->route = sb_route_ref (route);
  sb_host->record (connection->call, "hosts", connection->target->pattern);
  g_socket_client_connect_async (client, route->connectable, connection->cancellable, on_connected,
                                 connection);
}

static void
on_route_found (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SbRoute) route = sb_lookup_route_finish (result, &error);

  if (route != NULL)
    connect_route (user_data, route);
  else
    fail (user_data, error);
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GCancellable) cancellable = g_object_ref (((Connection *) user_data)->cancellable);

  g_cancellable_cancel (cancellable);
}

void
sb_connection_start (sunaba_call *call, SbJson params)
{
  SbJson permissions = sb_json_get (sb_json_of (sb_host->caller (call)), "permissions");
  g_autofree char *host = sb_json_get_string (params, "host");
  guint16 port = sb_json_to_int (sb_json_get (params, "port"), 0);
  Connection *connection = g_new (Connection, 1);
  g_autoptr (GError) error = NULL;

  *connection = (Connection){ call, g_cancellable_new (), sb_target_new_raw (host, port, &error) };
  sb_host->on_cancel (call, on_cancelled, connection);
  if (connection->target != NULL && sb_policy_check_host (permissions, connection->target, &error))
    sb_lookup_route (connection->target, connection->cancellable, on_route_found, connection);
  else
    fail (connection, error);
}
