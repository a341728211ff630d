/* SPDX-License-Identifier: MIT */

#include "browser/socks.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <sys/socket.h>

#include "base/json-writer.h"

/* RFC 1928. Chromium offers no authentication, and gives every host as a name. */
enum
{
  VERSION = 5,
  NO_AUTHENTICATION = 0,
  CONNECT = 1,
  IPV4 = 1,
  NAME = 3,
  SUCCEEDED = 0,
  FAILED = 1,
};

#define BACKLOG 512
#define MAX_FAILURES 1000

typedef struct Client Client;

struct Client
{
  GSocketConnection *connection;
  guint8 bytes[G_MAXUINT8 + 2]; /* a name and a port */
  gsize length;
  void (*next) (Client *client);
  char *destination; /* "HOST PORT" */
  gboolean is_connected;
};

static GSocketService *service;
static GHashTable *failures; /* destination → {code, message} */

static void
client_clear (gpointer data)
{
  Client *client = data;

  g_object_unref (client->connection);
  g_free (client->destination);
}

static void
client_unref (Client *client)
{
  g_rc_box_release_full (client, client_clear);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Client *client = user_data;
  gsize length = 0;

  g_input_stream_read_all_finish (G_INPUT_STREAM (source), result, &length, NULL);
  if (length == client->length)
    client->next (client);
  else
    client_unref (client);
}

static void
expect (Client *client, gsize length, void (*next) (Client *client))
{
  client->length = length;
  client->next = next;
  g_input_stream_read_all_async (g_io_stream_get_input_stream (G_IO_STREAM (client->connection)),
                                 client->bytes, length, G_PRIORITY_DEFAULT, NULL, on_read, client);
}

/* A few bytes always fit in a new socket. If Chromium has gone, the next read tells. */
static void
say (Client *client, const guint8 *bytes, gsize length)
{
  g_socket_send (g_socket_connection_get_socket (client->connection), (const char *) bytes, length,
                 NULL, NULL);
}

static void
reply (Client *client, guint8 status)
{
  const guint8 bytes[] = { VERSION, status, 0, IPV4, 0, 0, 0, 0, 0, 0 };

  say (client, bytes, sizeof bytes);
}

/* Where a response ends with its connection, only a reset tells Chromium that it broke off. */
static void
reset_on_close (Client *client)
{
  static const struct linger at_once = { .l_onoff = 1 };

  setsockopt (g_socket_get_fd (g_socket_connection_get_socket (client->connection)), SOL_SOCKET,
              SO_LINGER, &at_once, sizeof at_once);
}

static void
on_spliced (GObject *source, GAsyncResult *result, gpointer client)
{
  client_unref (client);
}

/* Chromium's socket closes when both the relay and the call have ended. */
static void
on_connected (const char *name, const sunaba_message *event, void *user_data)
{
  Client *client = user_data;
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fcntl (event->fd, F_DUPFD_CLOEXEC, 3), NULL);
  g_autoptr (GSocketConnection) server = g_socket_connection_factory_create_connection (socket);

  client->is_connected = TRUE;
  g_hash_table_remove (failures, client->destination);
  reply (client, SUCCEEDED);
  g_io_stream_splice_async (G_IO_STREAM (client->connection), G_IO_STREAM (server),
                            G_IO_STREAM_SPLICE_NONE, G_PRIORITY_DEFAULT, NULL, on_spliced,
                            g_rc_box_acquire (client));
}

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Client *client = user_data;

  if (!client->is_connected && error != NULL)
    {
      if (g_hash_table_size (failures) >= MAX_FAILURES)
        g_hash_table_remove_all (failures);
      g_hash_table_insert (failures, g_steal_pointer (&client->destination),
                           sb_json_object ("code", error->code, "message", error->message, NULL));
      reply (client, FAILED);
    }
  else if (error != NULL || sb_json_is_true (sb_json_get (sb_message_json (result), "reset")))
    reset_on_close (client);

  client_unref (client);
}

static void
on_destination (Client *client)
{
  static const sunaba_listener listener = { on_connected, on_done };
  gsize name_length = client->length - 2;
  g_autofree char *host = g_utf8_make_valid ((const char *) client->bytes, (gssize) name_length);
  int port = client->bytes[name_length] << 8 | client->bytes[name_length + 1];
  g_autoptr (GString) params = sb_json_new ('{');

  client->destination = g_strdup_printf ("%s %d", host, port);
  sb_json_add_string (params, "host", host);
  sb_json_add_int (params, "port", port);
  sb_json_close (params, '}');
  sb_host_call (NULL, "network.connect", sb_json_of_string (params), &listener, client);
}

static void
on_request (Client *client)
{
  if (client->bytes[1] == CONNECT && client->bytes[3] == NAME)
    expect (client, client->bytes[4] + 2, on_destination);
  else
    client_unref (client);
}

static void
on_methods (Client *client)
{
  say (client, (const guint8[]){ VERSION, NO_AUTHENTICATION }, 2);
  expect (client, 5, on_request);
}

static void
on_greeting (Client *client)
{
  expect (client, client->bytes[1], on_methods);
}

static gboolean
on_incoming (GSocketService *listener, GSocketConnection *connection, GObject *source,
             gpointer user_data)
{
  Client *client = g_rc_box_new0 (Client);

  client->connection = g_object_ref (connection);
  expect (client, 2, on_greeting);
  return TRUE;
}

guint16
sb_socks_listen (GError **error)
{
  g_autoptr (GSocketAddress) wanted = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  if (service != NULL)
    return sb_fail (error, SB_ERROR_INTERNAL, "The browser has been started already.");

  failures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  service = g_socket_service_new ();
  g_signal_connect (service, "incoming", G_CALLBACK (on_incoming), NULL);
  g_socket_listener_set_backlog (G_SOCKET_LISTENER (service), BACKLOG);
  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (service), wanted, G_SOCKET_TYPE_STREAM,
                                      G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
    return 0;

  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
}

void
sb_socks_hold (sunaba_call *call, gboolean holds)
{
  if (service != NULL)
    (holds ? g_socket_service_stop : g_socket_service_start) (service);
  sb_host->complete (call, NULL);
}

void
sb_socks_explain (sunaba_call *call)
{
  g_autofree char *destination = g_strdup_printf ("%s %.0f", sb_host->get_string (call, "host"),
                                                  sb_host->get_number (call, "port", 0));
  const char *failure = failures != NULL ? g_hash_table_lookup (failures, destination) : NULL;

  sb_host_complete (call, sb_json_of (failure != NULL ? failure : "{}"));
}
