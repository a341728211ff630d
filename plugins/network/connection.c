/* SPDX-License-Identifier: MIT */

/* The bytes are relayed. Given the connection's own socket, a sandbox could
 * keep it beyond its run, or connect it somewhere else. */

#include "network/connection.h"

#include "network/answer.h"
#include "network/raw-connection.h"

typedef struct
{
  sunaba_call *call;
  GCancellable *cancellable;
  SbTarget *target;
} Connection;

static void
connection_free (Connection *connection)
{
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

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocketConnection) server = sb_raw_connection_open_finish (result, &error);

  if (server == NULL || !relay (user_data, server, &error))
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
  g_autofree char *host = sb_json_get_string (params, "host");
  guint16 port = sb_json_to_int (sb_json_get (params, "port"), 0);
  Connection *connection = g_new (Connection, 1);
  g_autoptr (GError) error = NULL;

  *connection = (Connection){ call, g_cancellable_new (), sb_target_new_raw (host, port, &error) };
  sb_host->on_cancel (call, on_cancelled, connection);
  if (connection->target != NULL)
    sb_raw_connection_open (call, connection->target, connection->cancellable, on_opened,
                            connection);
  else
    fail (connection, error);
}
