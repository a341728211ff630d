/* SPDX-License-Identifier: MIT */

#include "network/upload.h"

#include <gio/gunixinputstream.h>
#include <poll.h>

#include "base/bounds.h"
#include "base/error.h"

#define PIECE_BYTES (64 * SB_KIB)

typedef struct
{
  SbExchange *exchange;
  GInputStream *source;
  gint64 bytes_left; /* -1 until a body of unknown length has ended */
  char piece[PIECE_BYTES];
} Upload;

static void
upload_free (gpointer data)
{
  Upload *upload = data;

  g_object_unref (upload->source);
  g_free (upload);
}

static gboolean
has_hung_up (GInputStream *source)
{
  struct pollfd socket = { .fd = g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (source)) };

  return poll (&socket, 1, 0) != 0;
}

static void read_piece (GTask *task);

static void
on_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (sb_exchange_send_finish (result, &error))
    read_piece (task);
  else
    g_task_return_error (task, error);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Upload *upload = g_task_get_task_data (task);
  gssize length = g_input_stream_read_finish (upload->source, result, NULL);

  if (length < 0 || (length == 0 && (upload->bytes_left > 0 || has_hung_up (upload->source))))
    {
      g_task_return_new_error (task, SB_ERROR, SB_ERROR_CANCELLED, "The request's body broke off.");
      return;
    }

  if (upload->bytes_left > 0)
    upload->bytes_left -= length;
  else if (length == 0)
    upload->bytes_left = 0;

  sb_exchange_send_body (upload->exchange, upload->piece, length, upload->bytes_left == 0,
                         on_written, g_object_ref (task));
}

static void
read_piece (GTask *task)
{
  Upload *upload = g_task_get_task_data (task);
  gsize wanted =
      upload->bytes_left < 0 ? PIECE_BYTES : MIN ((gsize) upload->bytes_left, PIECE_BYTES);

  if (wanted == 0 || upload->exchange->declines_body)
    g_task_return_boolean (task, TRUE);
  else
    g_input_stream_read_async (upload->source, upload->piece, wanted, G_PRIORITY_DEFAULT,
                               g_task_get_cancellable (task), on_read, g_object_ref (task));
}

void
sb_upload (SbExchange *exchange, int fd, gint64 length, GAsyncReadyCallback callback,
           gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, exchange->cancellable, callback, user_data);
  Upload *upload = g_new (Upload, 1);

  upload->exchange = exchange;
  upload->source = g_unix_input_stream_new (fd, TRUE);
  upload->bytes_left = length;
  g_task_set_task_data (task, upload, upload_free);
  read_piece (task);
}

gboolean
sb_upload_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
