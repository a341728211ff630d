/* SPDX-License-Identifier: MIT */

#include "network/upload.h"

#include <glib-unix.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/cleanup.h"

G_DECLARE_FINAL_TYPE (SbUpload, sb_upload, SB, UPLOAD, GInputStream)

struct _SbUpload
{
  GInputStream parent_instance;
  int fd;
  GSocket *connection; /* from connecting until the body's end */
};

static int
poll_now (SbUpload *self)
{
  struct pollfd socket = { .fd = self->fd, .events = POLLIN };

  return poll (&socket, 1, 0) > 0 ? socket.revents : 0;
}

static gssize
read_nonblocking (GPollableInputStream *stream, void *buffer, gsize count, GError **error)
{
  SbUpload *self = SB_UPLOAD (stream);
  gssize length = recv (self->fd, buffer, count, MSG_DONTWAIT);

  if (length > 0)
    return length;

  if (length == 0 && !(poll_now (self) & POLLHUP))
    {
      g_clear_object (&self->connection);
      return 0;
    }

  if (length < 0 && errno == EAGAIN)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, "More is to come");
  else
    {
      sb_upload_abort (G_INPUT_STREAM (self));
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                           "The request's body broke off");
    }
  return -1;
}

static gboolean
is_readable (GPollableInputStream *stream)
{
  return poll_now (SB_UPLOAD (stream)) != 0;
}

static GSource *
create_source (GPollableInputStream *stream, GCancellable *cancellable)
{
  g_autoptr (GSource) readable = g_unix_fd_source_new (SB_UPLOAD (stream)->fd, G_IO_IN);

  return g_pollable_source_new_full (stream, readable, cancellable);
}

static void
pollable_init (GPollableInputStreamInterface *iface)
{
  iface->read_nonblocking = read_nonblocking;
  iface->is_readable = is_readable;
  iface->create_source = create_source;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (SbUpload, sb_upload, G_TYPE_INPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_INPUT_STREAM, pollable_init))

/* The daemon's thread must not block, even when it is asked to. */
static gssize
upload_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable,
             GError **error)
{
  return read_nonblocking (G_POLLABLE_INPUT_STREAM (stream), buffer, count, error);
}

static void
upload_finalize (GObject *object)
{
  sb_clear_fd (&SB_UPLOAD (object)->fd);
  g_clear_object (&SB_UPLOAD (object)->connection);
  G_OBJECT_CLASS (sb_upload_parent_class)->finalize (object);
}

static void
sb_upload_class_init (SbUploadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = upload_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = upload_read;
}

static void
sb_upload_init (SbUpload *self)
{
}

static void
on_network_event (SoupMessage *message, GSocketClientEvent event, GIOStream *connection,
                  gpointer self)
{
  if (event == G_SOCKET_CLIENT_CONNECTED)
    g_set_object (&SB_UPLOAD (self)->connection,
                  g_socket_connection_get_socket (G_SOCKET_CONNECTION (connection)));
}

GInputStream *
sb_upload_new (int fd)
{
  SbUpload *self = g_object_new (sb_upload_get_type (), NULL);

  self->fd = fd;
  return G_INPUT_STREAM (self);
}

void
sb_upload_attach (GInputStream *upload, SoupMessage *message, gint64 length)
{
  g_signal_connect_object (message, "network-event", G_CALLBACK (on_network_event), upload, 0);

  /* On a connection that turns out to be stale, libsoup would send the request
   * again, without the body that it has used up. */
  soup_message_add_flags (message, SOUP_MESSAGE_NEW_CONNECTION);
  soup_message_set_request_body (message, NULL, upload, length);
}

void
sb_upload_abort (GInputStream *upload)
{
  g_autoptr (GSocket) connection = g_steal_pointer (&SB_UPLOAD (upload)->connection);

  if (connection != NULL)
    g_socket_shutdown (connection, TRUE, TRUE, NULL);
}
