/* SPDX-License-Identifier: MIT */

#include "network/client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "base/cleanup.h"
#include "network/tls.h"

#define KEEP_IDLE_MS 2000
#define MAX_SPARES 64

/* A router forgets a silent connection without telling either end. */
#define MAX_SPARE_AGE_US (60 * G_TIME_SPAN_SECOND)

struct SbClient
{
  char *key;
  SbRoute *route;
  gboolean is_secure;
  GQueue spares; /* of Spare, the newest first */
  guint n_users;
  guint idle_timer;
};

typedef struct
{
  GSocketConnection *connection;
  gint64 since_us;
} Spare;

static GHashTable *clients;

/* Closing TLS sends a last message, and would block if the server has stopped reading. */
void
sb_client_hang_up (GSocketConnection *connection)
{
  g_socket_shutdown (g_socket_connection_get_socket (connection), TRUE, TRUE, NULL);
  g_object_unref (connection);
}

static void
spare_free (gpointer data)
{
  Spare *spare = data;

  g_clear_pointer (&spare->connection, sb_client_hang_up);
  g_free (spare);
}

static void
client_free (gpointer data)
{
  SbClient *client = data;

  sb_clear_source (&client->idle_timer);
  g_queue_clear_full (&client->spares, spare_free);
  sb_route_unref (client->route);
  g_free (client->key);
  g_free (client);
}

/* A route and its fallback never share a client. A request with the proxy's
 * credentials in it could otherwise be sent down a tunnel, to the server. */
static char *
make_key (const char *task_id, const SbTarget *target, gboolean is_by_name)
{
  return g_strdup_printf ("%s %s://%s:%u %d", task_id, g_uri_get_scheme (target->uri), target->host,
                          target->port, is_by_name);
}

static SbClient *
acquire (const char *task_id, const SbTarget *target, gboolean is_by_name)
{
  g_autofree char *key = make_key (task_id, target, is_by_name);
  SbClient *client = clients != NULL ? g_hash_table_lookup (clients, key) : NULL;

  if (client != NULL)
    {
      client->n_users++;
      sb_clear_source (&client->idle_timer);
    }

  return client;
}

SbClient *
sb_client_find (const char *task_id, const SbTarget *target)
{
  /* If there is one by name, the proxy has refused the other. */
  SbClient *client = acquire (task_id, target, TRUE);

  return client != NULL ? client : acquire (task_id, target, FALSE);
}

SbClient *
sb_client_open (const char *task_id, const SbTarget *target, SbRoute *route)
{
  SbClient *client = acquire (task_id, target, route->is_by_name);

  if (client != NULL)
    return client;

  client = g_new0 (SbClient, 1);
  client->key = make_key (task_id, target, route->is_by_name);
  client->route = sb_route_ref (route);
  client->is_secure = sb_target_is_secure (target);
  client->n_users = 1;

  if (clients == NULL)
    clients = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, client_free);
  g_hash_table_insert (clients, client->key, client);
  return client;
}

static void
on_idle (gpointer user_data)
{
  SbClient *client = user_data;

  client->idle_timer = 0;
  g_hash_table_remove (clients, client->key);
}

void
sb_client_release (SbClient *client)
{
  if (--client->n_users == 0)
    client->idle_timer = g_timeout_add_once (KEEP_IDLE_MS, on_idle, client);
}

void
sb_client_connect (SbClient *client, GCancellable *cancellable, GAsyncReadyCallback callback,
                   gpointer user_data)
{
  g_autoptr (GSocketClient) connector = g_socket_client_new ();

  /* A proxy that relays is spoken to in plain HTTP, with no handshake. */
  g_socket_client_add_application_proxy (connector, "http");
  if (client->is_secure)
    sb_tls_guard (connector);
  g_socket_client_connect_async (connector, client->route->connectable, cancellable, callback,
                                 user_data);
}

GSocketConnection *
sb_client_connect_finish (GObject *source, GAsyncResult *result, GError **error)
{
  GSocketClient *connector = G_SOCKET_CLIENT (source);
  GSocketConnection *connection = g_socket_client_connect_finish (connector, result, error);

  if (!sb_tls_check (connector, connection, error))
    g_clear_pointer (&connection, sb_client_hang_up);
  else
    g_socket_set_option (g_socket_connection_get_socket (connection), IPPROTO_TCP, TCP_NODELAY,
                         TRUE, NULL);
  return connection;
}

void
sb_client_keep_spare (SbClient *client, GSocketConnection *connection)
{
  Spare *spare = g_new (Spare, 1);

  *spare = (Spare){ connection, g_get_monotonic_time () };
  g_queue_push_head (&client->spares, spare);
  if (client->spares.length > MAX_SPARES)
    spare_free (g_queue_pop_tail (&client->spares));
}

/* Whatever a server says between responses is no answer to the next request. */
static gboolean
is_silent (GSocketConnection *connection)
{
  GInputStream *input = g_io_stream_get_input_stream (G_IO_STREAM (connection));
  g_autoptr (GError) error = NULL;
  char byte;

  g_pollable_input_stream_read_nonblocking (G_POLLABLE_INPUT_STREAM (input), &byte, 1, NULL,
                                            &error);
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

GSocketConnection *
sb_client_take_spare (SbClient *client)
{
  GSocketConnection *connection = NULL;

  for (Spare *spare; connection == NULL && (spare = g_queue_pop_head (&client->spares)) != NULL;)
    {
      if (g_get_monotonic_time () - spare->since_us < MAX_SPARE_AGE_US &&
          is_silent (spare->connection))
        connection = g_steal_pointer (&spare->connection);
      spare_free (spare);
    }

  return connection;
}

SbRoute *
sb_client_get_route (SbClient *client)
{
  return client->route;
}

void
sb_clients_drop_all (void)
{
  g_clear_pointer (&clients, g_hash_table_unref);
}
