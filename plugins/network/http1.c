/* SPDX-License-Identifier: MIT */

#include "network/http1.h"

#include "base/bounds.h"

#define PIECE_BYTES (64 * SB_KIB)

typedef struct
{
  SbExchange exchange;
  GSocketConnection *connection;
  SbSpares *spares;
  gboolean is_relayed;

  GString *outgoing;
  gboolean is_chunked;
  gboolean is_sending_last;
  gboolean is_sent;

  SbResponse *response;
  GError *error; /* comes after the piece that was read with it */
  char *piece;
} Http1;

static void
on_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Http1 *self = g_task_get_task_data (task);
  GError *error = NULL;

  if (!g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  self->is_sent = self->is_sending_last;
  g_task_return_boolean (task, TRUE);
}

static void
write_out (Http1 *self, const char *data, gsize length, gboolean is_last, GTask *task)
{
  self->is_sending_last = is_last;
  g_task_set_task_data (task, self, NULL);
  g_output_stream_write_all_async (g_io_stream_get_output_stream (G_IO_STREAM (self->connection)),
                                   data, length, G_PRIORITY_DEFAULT, self->exchange.cancellable,
                                   on_written, task);
}

static void
write_header (const char *name, const char *value, gpointer out)
{
  g_string_append_printf (out, "%s: %s\r\n", name, value);
}

static void
send_head (SbExchange *exchange, const SbHttpMessage *message, const SbTarget *target, GTask *task)
{
  Http1 *self = (Http1 *) exchange;
  gint64 body_length = sb_json_to_int (message->body_length, 0);
  g_autofree char *authority = sb_http_format_authority (target);
  g_autofree char *path = sb_http_format_path (target);
  GString *out = self->outgoing;

  self->response = sb_response_new (message->method);
  self->is_chunked = body_length < 0;

  g_string_printf (out, "%s ", message->method);
  if (self->is_relayed)
    g_string_append_printf (out, "http://%s", authority);
  g_string_append_printf (out, "%s HTTP/1.1\r\nHost: %s\r\n", path, authority);
  soup_message_headers_foreach (message->headers, write_header, out);
  g_string_append (out, "\r\n");
  write_out (self, out->str, out->len, body_length == 0, task);
}

/* Of a body in chunks, the empty piece is the last. */
static void
send_body (SbExchange *exchange, const char *data, gsize length, gboolean is_last, GTask *task)
{
  Http1 *self = (Http1 *) exchange;

  if (self->is_chunked)
    {
      g_string_printf (self->outgoing, "%zx\r\n", length);
      g_string_append (g_string_append_len (self->outgoing, data, (gssize) length), "\r\n");
      data = self->outgoing->str;
      length = self->outgoing->len;
    }

  write_out (self, data, length, is_last, task);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Http1 *self = g_task_get_task_data (task);
  GError *error = NULL;
  gssize length = g_input_stream_read_finish (G_INPUT_STREAM (source), result, &error);
  gsize body_length;

  if (length < 0)
    {
      g_task_return_error (task, error);
      return;
    }

  /* A connection that has answered was not stale. */
  if (length > 0)
    self->exchange.setback = SB_SETBACK_FINAL;

  body_length = sb_response_feed (self->response, self->piece, length, &self->error);
  self->exchange.head = sb_response_get_head (self->response);
  self->exchange.is_whole = self->error == NULL && sb_response_is_whole (self->response);
  g_task_return_pointer (task, g_bytes_new_static (self->piece, body_length),
                         (GDestroyNotify) g_bytes_unref);
}

static void
receive (SbExchange *exchange, GTask *task)
{
  Http1 *self = (Http1 *) exchange;

  if (self->error != NULL)
    {
      g_task_return_error (task, g_error_copy (self->error));
      g_object_unref (task);
      return;
    }

  g_task_set_task_data (task, self, NULL);
  g_input_stream_read_async (g_io_stream_get_input_stream (G_IO_STREAM (self->connection)),
                             self->piece, PIECE_BYTES, G_PRIORITY_DEFAULT, exchange->cancellable,
                             on_read, task);
}

/* The exchange keeps a reference, for a write that is still under way. */
static void
close_exchange (SbExchange *exchange)
{
  Http1 *self = (Http1 *) exchange;

  if (self->is_sent && exchange->is_whole && sb_response_keeps_alive (self->response))
    sb_spares_keep (self->spares, g_object_ref (self->connection));
  else
    sb_hang_up (g_object_ref (self->connection));
}

static void
free_exchange (SbExchange *exchange)
{
  Http1 *self = (Http1 *) exchange;

  g_object_unref (self->connection);
  g_string_free (self->outgoing, TRUE);
  g_clear_pointer (&self->response, sb_response_free);
  g_clear_error (&self->error);
  g_free (self->piece);
  g_free (self);
}

SbExchange *
sb_http1_start (GSocketConnection *connection, SbSpares *spares, gboolean is_relayed,
                GCancellable *cancellable)
{
  static const SbExchangeFuncs funcs = { send_head, send_body, receive, close_exchange,
                                         free_exchange };
  Http1 *self = g_new (Http1, 1);

  *self = (Http1){ .exchange = { &funcs, cancellable },
                   .connection = connection,
                   .spares = spares,
                   .is_relayed = is_relayed,
                   .outgoing = g_string_new (NULL),
                   .piece = g_malloc (PIECE_BYTES) };
  return &self->exchange;
}
