/* SPDX-License-Identifier: MIT */

#include "daemon/bus/server.h"

#include <glib-unix.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/places.h"
#include "daemon/bus/peer.h"

#define FAREWELL_TIMEOUT_MS 200
#define ACCEPT_RETRY_MS 100

struct SbServer
{
  SbBus *bus;
  SbLifetime *lifetime;
  struct sockaddr_un address;
  int fd;
  guint source;
  GHashTable *clients;
};

typedef struct
{
  SbServer *server;
  SbChannel *channel;
  SbPeer *peer;
  SbCaller *caller;
} Client;

static void
client_free (gpointer data)
{
  Client *client = data;

  sb_peer_fail_calls (client->peer, &(sunaba_error){ "interrupted", "The daemon was stopped." });
  sb_channel_flush (client->channel, FAREWELL_TIMEOUT_MS);
  sb_peer_free (client->peer);
  sb_channel_free (client->channel);
  g_cancellable_cancel (client->caller->gone);
  sb_caller_unref (client->caller);
  sb_lifetime_release (client->server->lifetime);
  g_free (client);
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  Client *client = user_data;

  sb_peer_handle (client->peer, frame, client->caller);
}

static void
on_closed (const GError *error, gpointer user_data)
{
  Client *client = user_data;

  if (error != NULL)
    g_message ("Dropped a client whose message is %s", error->message);
  g_hash_table_remove (client->server->clients, client);
}

static gboolean
is_our_user (int fd)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  return getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid ();
}

static void start_accepting (gpointer user_data);

static gboolean
on_connection (int listener, GIOCondition condition, gpointer user_data)
{
  static const SbChannelHandlers handlers = { on_frame, on_closed };
  SbServer *server = user_data;
  g_autofd int fd = accept4 (listener, NULL, NULL, SOCK_CLOEXEC);
  Client *client;

  /* Out of descriptors, the socket stays readable and we would spin. */
  if (fd < 0)
    {
      server->source = g_timeout_add_once (ACCEPT_RETRY_MS, start_accepting, server);
      return G_SOURCE_REMOVE;
    }

  if (!is_our_user (fd))
    return G_SOURCE_CONTINUE;

  client = g_new0 (Client, 1);
  client->server = server;
  client->caller = sb_caller_new (SB_CALLER_USER);
  client->channel = sb_channel_new (g_steal_fd (&fd), &handlers, client);
  client->peer = sb_peer_new (server->bus, client->channel);
  g_hash_table_add (server->clients, client);
  sb_lifetime_hold (server->lifetime);
  return G_SOURCE_CONTINUE;
}

static void
start_accepting (gpointer user_data)
{
  SbServer *server = user_data;

  server->source = g_unix_fd_add (server->fd, G_IO_IN, on_connection, server);
}

SbServer *
sb_server_new (SbBus *bus, SbLifetime *lifetime, int data_folder_fd, GError **error)
{
  struct sockaddr_un address = sb_socket_address (data_folder_fd);
  g_autofd int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  SbServer *server;

  /* A daemon that was killed leaves its socket behind. */
  unlink (address.sun_path);
  if (fd < 0 || bind (fd, (struct sockaddr *) &address, sizeof address) < 0 ||
      listen (fd, SOMAXCONN) < 0)
    {
      sb_fail_errno (error, "Cannot listen on the socket in the data folder");
      return NULL;
    }

  server = g_new0 (SbServer, 1);
  server->bus = bus;
  server->lifetime = lifetime;
  server->address = address;
  server->fd = g_steal_fd (&fd);
  server->clients = g_hash_table_new_full (NULL, NULL, client_free, NULL);
  start_accepting (server);
  return server;
}

void
sb_server_free (SbServer *server)
{
  unlink (server->address.sun_path);
  sb_clear_source (&server->source);
  sb_clear_fd (&server->fd);
  g_hash_table_unref (server->clients);
  g_free (server);
}
