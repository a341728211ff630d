/* SPDX-License-Identifier: MIT */

/* One step is under way at any time: connecting, the handshake or the relay.
 *
 * Each relay has new sockets for the caller. So nothing that came before the
 * handshake can pass for what came under TLS. */

#include "network/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "base/hosts.h"
#include "base/json-writer.h"
#include "network/answer.h"
#include "network/handshake.h"
#include "network/raw-connection.h"
#include "network/relay.h"

typedef struct
{
  sunaba_call *call;
  gint64 id;
  GCancellable *cancellable;
  SbTarget *target;
  char *tls_options; /* JSON, once TLS has been asked for */
  GSocketConnection *connection;
  GTlsConnection *tls;
  SbRelay *relay;
} Socket;

static GList *sockets;

/* Ends the call. @error is NULL for success. */
static void
finish (Socket *socket, const GError *error)
{
  sockets = g_list_remove (sockets, socket);
  if (error == NULL)
    sb_host_complete (socket->call, sb_json_of ("{}"));
  else if (error->domain != SB_ERROR && g_cancellable_is_cancelled (socket->cancellable))
    sb_host->fail (socket->call, &(sunaba_error){ "cancelled", "The connection was closed." });
  else
    sb_answer_fail (socket->call, socket->target, error);

  /* Closing TLS sends a last message, and would block if the server has stopped reading. */
  if (socket->connection != NULL)
    g_socket_shutdown (g_socket_connection_get_socket (socket->connection), TRUE, TRUE, NULL);
  g_clear_object (&socket->tls);
  g_clear_object (&socket->connection);
  g_clear_pointer (&socket->target, sb_target_free);
  g_object_unref (socket->cancellable);
  g_free (socket->tls_options);
  g_free (socket);
}

static void advance (Socket *socket);

static void
on_relayed (const GError *error, gpointer user_data)
{
  Socket *socket = user_data;

  socket->relay = NULL;
  if (error == NULL && socket->tls_options != NULL && socket->tls == NULL)
    advance (socket);
  else
    finish (socket, error);
}

static void
on_shaken (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Socket *socket = user_data;
  g_autoptr (GError) error = NULL;

  socket->tls = sb_handshake_finish (result, &error);
  if (socket->tls != NULL)
    advance (socket);
  else
    finish (socket, error);
}

static void
start_relay (Socket *socket)
{
  GIOStream *server =
      socket->tls != NULL ? G_IO_STREAM (socket->tls) : G_IO_STREAM (socket->connection);
  g_autoptr (GString) event = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  socket->relay =
      sb_relay_start (socket->call, server, g_socket_connection_get_socket (socket->connection),
                      socket->cancellable, on_relayed, socket, &error);
  if (socket->relay == NULL)
    {
      finish (socket, error);
      return;
    }

  sb_json_add_int (event, "id", socket->id);
  if (socket->tls != NULL)
    sb_handshake_describe (socket->tls, event);
  sb_host_emit (socket->call, "ready", sb_json_finish (event), -1);
}

/* Takes the next step with a connection that is open. */
static void
advance (Socket *socket)
{
  if (socket->tls_options != NULL && socket->tls == NULL)
    sb_handshake (G_IO_STREAM (socket->connection), socket->target,
                  sb_json_of (socket->tls_options), socket->cancellable, on_shaken, socket);
  else
    start_relay (socket);
}

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Socket *socket = user_data;
  g_autoptr (GError) error = NULL;

  socket->connection = sb_raw_connection_open_finish (result, &error);
  if (socket->connection == NULL)
    {
      finish (socket, error);
      return;
    }

  g_socket_set_option (g_socket_connection_get_socket (socket->connection), IPPROTO_TCP,
                       TCP_NODELAY, TRUE, NULL);
  advance (socket);
}

/* For a name that only the proxy can look up, the policy counts on the check of the server's
 * certificate. So the target is https just if that check will be made, whatever its port. */
static SbTarget *
make_target (SbJson params, GError **error)
{
  g_autofree char *host = sb_json_get_string (params, "host");
  g_autofree char *normalized = host != NULL ? sb_host_normalize (host) : NULL;
  g_autofree char *url = NULL;
  SbTarget *target;

  if (normalized == NULL)
    {
      sb_fail (error, SB_ERROR_NETWORK_DENIED, "The host is not a valid name or address.");
      return NULL;
    }

  url = g_strdup_printf ("%s://%s:%d/",
                         sb_handshake_proves_host (sb_json_get (params, "tls"), host) ? "https"
                                                                                      : "http",
                         normalized, (int) sb_json_to_int (sb_json_get (params, "port"), 0));
  target = sb_target_new (url, error);
  if (target != NULL)
    target->is_raw = TRUE;
  return target;
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GCancellable) cancellable = g_object_ref (((Socket *) user_data)->cancellable);

  g_cancellable_cancel (cancellable);
}

void
sb_socket_start (sunaba_call *call, SbJson params)
{
  static gint64 last_id;
  SbJson tls = sb_json_get (params, "tls");
  Socket *socket = g_new (Socket, 1);
  g_autoptr (GError) error = NULL;

  *socket = (Socket){ call, ++last_id, g_cancellable_new (), make_target (params, &error),
                      tls.text != NULL ? sb_json_dup (tls) : NULL };
  sockets = g_list_prepend (sockets, socket);
  sb_host->on_cancel (call, on_cancelled, socket);
  if (socket->target != NULL)
    sb_raw_connection_open (call, socket->target, socket->cancellable, on_opened, socket);
  else
    finish (socket, error);
}

static char *
get_task_id (sunaba_call *call)
{
  return sb_json_get_string (sb_json_of (sb_host->caller (call)), "taskId");
}

/* A run finds only its own. */
static Socket *
find (sunaba_call *call, gint64 id)
{
  g_autofree char *task_id = get_task_id (call);

  for (GList *link = sockets; link != NULL; link = link->next)
    {
      Socket *socket = link->data;
      g_autofree char *owner = socket->id == id ? get_task_id (socket->call) : NULL;

      if (owner != NULL && g_strcmp0 (owner, task_id) == 0)
        return socket;
    }

  return NULL;
}

void
sb_socket_flush (sunaba_call *call, SbJson params)
{
  Socket *socket = find (call, sb_json_to_int (sb_json_get (params, "id"), 0));

  if (socket == NULL || socket->relay == NULL || !sb_relay_flush (socket->relay, call))
    sb_host->fail (call, &(sunaba_error){ "EPIPE", "The connection has ended." });
}

void
sb_socket_start_tls (sunaba_call *call, SbJson params)
{
  Socket *socket = find (call, sb_json_to_int (sb_json_get (params, "id"), 0));

  if (socket == NULL || socket->relay == NULL || socket->tls_options != NULL ||
      !sb_relay_stop (socket->relay))
    {
      sb_host->fail (call, &(sunaba_error){ "ECONNRESET", "TLS cannot start, since the connection "
                                                          "has ended or has TLS already." });
      return;
    }

  socket->tls_options = sb_json_dup (sb_json_get (params, "tls"));
  sb_host_complete (call, sb_json_of ("{}"));
}
