/* SPDX-License-Identifier: MIT */

#include "network/http2-stream.h"

#include <string.h>

#include "base/cleanup.h"
#include "network/http2-head.h"
#include "network/http2-inbox.h"

/* What HTTP/2 counts for each field, beside its name and value. */
#define FIELD_OVERHEAD_BYTES 32

/* A request that is dropped after this much silence casts doubt on its connection. */
#define LONG_SILENCE_US G_TIME_SPAN_SECOND

struct SbStream
{
  SbExchange exchange;
  SbStreams *shared;
  GDestroyNotify release;
  gint32 id; /* 0 until it has been submitted */
  gint64 started_us;
  gulong cancel_handler;
  guint settle_idle;
  GError *error; /* set once it has ended, even if all went well */

  GTask *sending;
  GArray *fields; /* until they have been submitted */
  gboolean has_body;
  gboolean is_head_sent;
  const char *piece; /* what is left of it; NULL once the framer has it all */
  gsize piece_length;
  gboolean is_last_piece;
  gboolean is_body_sent;

  GTask *receiving;
  SbHead head;
  gsize head_bytes;
  gboolean has_head;
  gboolean has_end; /* END_STREAM, after as many bytes as were announced */
  SbInbox inbox;
  gsize lent_bytes; /* the reader has them, and the server has not been told */
};

static gboolean
is_cancelled (const SbStream *stream)
{
  return g_cancellable_is_cancelled (stream->exchange.cancellable);
}

/* A task that has been cancelled reports that, whatever it is given. */
static void
settle_sending (SbStream *stream)
{
  gboolean is_done =
      (stream->is_head_sent && stream->piece == NULL) || stream->exchange.declines_body;
  g_autoptr (GTask) task = NULL;

  if (!is_done && stream->error == NULL && !is_cancelled (stream))
    return;

  task = g_steal_pointer (&stream->sending);
  stream->piece = NULL;
  if (is_done || stream->error == NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, g_error_copy (stream->error));
}

static gboolean
has_news (const SbStream *stream)
{
  return stream->has_end || stream->inbox.n_bytes > 0 ||
         (stream->has_head && stream->exchange.head == NULL);
}

static gboolean
can_settle_receiving (const SbStream *stream)
{
  return stream->receiving != NULL &&
         (has_news (stream) || stream->error != NULL || is_cancelled (stream));
}

static void
settle_receiving (SbStream *stream)
{
  g_autoptr (GTask) task = g_steal_pointer (&stream->receiving);
  GBytes *piece;

  if (!has_news (stream) && stream->error != NULL)
    {
      g_task_return_error (task, g_error_copy (stream->error));
      return;
    }

  piece = sb_inbox_take (&stream->inbox);
  stream->lent_bytes = g_bytes_get_size (piece);
  stream->exchange.head = stream->has_head ? &stream->head : NULL;
  stream->exchange.is_whole = stream->has_end && stream->inbox.n_bytes == 0;
  g_task_return_pointer (task, piece, (GDestroyNotify) g_bytes_unref);
}

static void
stream_clear (gpointer data)
{
  SbStream *stream = data;

  sb_clear_source (&stream->settle_idle);
  g_clear_error (&stream->error);
  g_clear_pointer (&stream->fields, g_array_unref);
  soup_message_headers_unref (stream->head.headers);
  g_free (stream->head.reason);
  sb_inbox_clear (&stream->inbox);
  stream->release (stream->shared);
}

/* Whoever waited for one step may free the stream. */
static gboolean
settle (gpointer user_data)
{
  SbStream *stream = g_rc_box_acquire (user_data);

  stream->settle_idle = 0;
  if (stream->sending != NULL)
    settle_sending (stream);
  if (can_settle_receiving (stream))
    settle_receiving (stream);
  g_rc_box_release_full (stream, stream_clear);
  return G_SOURCE_REMOVE;
}

static void
wake (SbStream *stream)
{
  if (stream->settle_idle == 0 && (stream->sending != NULL || stream->receiving != NULL))
    stream->settle_idle = g_idle_add_full (G_PRIORITY_DEFAULT, settle, stream, NULL);
}

void
sb_stream_end (SbStream *stream, guint32 code, const GError *error)
{
  if (stream == NULL || stream->error != NULL)
    return;

  stream->error = g_error_copy (error);
  stream->exchange.declines_body = stream->has_end && code == NGHTTP2_NO_ERROR;
  stream->exchange.asks_for_http1 = code == NGHTTP2_HTTP_1_1_REQUIRED;
  if (!stream->is_head_sent || code == NGHTTP2_REFUSED_STREAM || code == NGHTTP2_HTTP_1_1_REQUIRED)
    stream->exchange.setback = SB_SETBACK_REFUSED;
  else
    stream->exchange.setback = SB_SETBACK_FINAL;

  g_queue_remove (&stream->shared->streams, stream);
  g_hash_table_remove (stream->shared->by_id, GINT_TO_POINTER (stream->id));
  wake (stream);
}

void
sb_stream_cut (SbStream *stream, gboolean asks_for_http1, const GError *error)
{
  gboolean may_be_stale = stream->exchange.setback == SB_SETBACK_STALE || asks_for_http1;

  sb_stream_end (stream, NGHTTP2_CANCEL, error);
  stream->exchange.asks_for_http1 = asks_for_http1;
  if (may_be_stale && stream->is_head_sent)
    stream->exchange.setback = SB_SETBACK_STALE;
}

/* A head that is still queued is dropped instead. */
static void
reset (SbStream *stream, guint32 code, const GError *error)
{
  if (stream->error == NULL && stream->id > 0)
    {
      nghttp2_submit_rst_stream (stream->shared->framer, NGHTTP2_FLAG_NONE, stream->id, code);
      sb_wire_flush (stream->shared->wire);
    }
  sb_stream_end (stream, code, error);
}

static void
withdraw (SbStream *stream, const char *reason)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CLOSED, reason);

  reset (stream, NGHTTP2_CANCEL, error);
}

void
sb_stream_reject (SbStream *stream, const char *what)
{
  g_autoptr (GError) error =
      g_error_new (SOUP_SESSION_ERROR, SOUP_SESSION_ERROR_PARSING, "The response has %s", what);

  if (stream != NULL)
    reset (stream, NGHTTP2_PROTOCOL_ERROR, error);
}

/* The stream is looked up, since the framer may outlive it. */
static ssize_t
give_body (nghttp2_session *framer, int32_t id, uint8_t *buffer, size_t length, uint32_t *flags,
           nghttp2_data_source *source, void *user_data)
{
  SbStream *stream = g_hash_table_lookup (source->ptr, GINT_TO_POINTER (id));

  if (stream == NULL || stream->piece == NULL)
    return NGHTTP2_ERR_DEFERRED;

  length = MIN (length, stream->piece_length);
  memcpy (buffer, stream->piece, length);
  stream->piece += length;
  stream->piece_length -= length;
  if (stream->piece_length == 0)
    {
      stream->piece = NULL;
      stream->is_body_sent = stream->is_last_piece;
      *flags |= stream->is_last_piece ? NGHTTP2_DATA_FLAG_EOF : 0;
      wake (stream);
    }

  return (ssize_t) length;
}

static void
submit (SbStream *stream)
{
  SbStreams *shared = stream->shared;
  g_autoptr (GArray) fields = g_steal_pointer (&stream->fields);
  nghttp2_data_provider body = { .source.ptr = shared->by_id, .read_callback = give_body };

  stream->id = nghttp2_submit_request (shared->framer, NULL, (nghttp2_nv *) (gpointer) fields->data,
                                       fields->len, stream->has_body ? &body : NULL, NULL);
  if (stream->id < 0)
    {
      withdraw (stream, nghttp2_strerror (stream->id));
      return;
    }

  g_hash_table_insert (shared->by_id, GINT_TO_POINTER (stream->id), stream);
  sb_wire_flush (shared->wire);
}

void
sb_stream_admit (SbStream *stream, gboolean fits)
{
  if (!fits && !stream->is_head_sent)
    withdraw (stream, "The server takes no more requests on this connection");
  else if (stream->fields != NULL)
    submit (stream);
}

/* Waiting for the server's limit takes a round trip. It is worth that only for a request that
 * could not be sent again if it were one too many. */
static void
send_head (SbExchange *exchange, const SbHttpMessage *message, const SbTarget *target, GTask *task)
{
  SbStream *stream = (SbStream *) exchange;

  stream->sending = task;
  stream->fields = sb_http2_list_fields (message, target);
  stream->has_body = sb_json_to_int (message->body_length, 0) != 0;
  if (stream->error != NULL || is_cancelled (stream))
    wake (stream);
  else if (stream->shared->is_greeted || sb_http_message_can_resend (message))
    submit (stream);
}

void
sb_stream_note_head_sent (SbStream *stream)
{
  if (stream == NULL)
    return;

  stream->is_head_sent = TRUE;
  wake (stream);
}

static void
send_body (SbExchange *exchange, const char *data, gsize length, gboolean is_last, GTask *task)
{
  SbStream *stream = (SbStream *) exchange;

  stream->sending = task;
  stream->piece = data;
  stream->piece_length = length;
  stream->is_last_piece = is_last;
  if (stream->error != NULL || is_cancelled (stream))
    {
      wake (stream);
      return;
    }

  nghttp2_session_resume_data (stream->shared->framer, stream->id);
  sb_wire_flush (stream->shared->wire);
}

/* Trailers are dropped, as in HTTP/1.1. */
void
sb_stream_take_field (SbStream *stream, const char *name, const char *value)
{
  if (stream == NULL || stream->has_head)
    return;

  stream->head_bytes += strlen (name) + strlen (value) + FIELD_OVERHEAD_BYTES;
  if (stream->head_bytes > SB_HTTP_MAX_HEAD_BYTES)
    sb_stream_reject (stream, "headers of over 100 KB");
  else
    sb_http2_take_field (&stream->head, name, value);
}

static void
widen (SbStream *stream)
{
  gsize window_bytes = sb_inbox_widen (&stream->inbox);

  if (window_bytes > 0)
    nghttp2_session_set_local_window_size (stream->shared->framer, NGHTTP2_FLAG_NONE, stream->id,
                                           (gint32) window_bytes);
}

void
sb_stream_take_data (SbStream *stream, const guint8 *data, gsize length)
{
  if (stream == NULL)
    return;

  sb_inbox_add (&stream->inbox, data, length);

  /* A success is not read until the upload has ended, and a server that answers as it reads
   * stops reading once it cannot write. */
  if (stream->has_body && !stream->is_body_sent && sb_inbox_is_half_full (&stream->inbox))
    widen (stream);
  wake (stream);
}

void
sb_stream_take_frame (SbStream *stream, const nghttp2_frame *frame)
{
  if (stream == NULL)
    return;

  if (stream->head.status < SOUP_STATUS_CONTINUE)
    {
      sb_stream_reject (stream, "no valid status");
      return;
    }

  stream->head_bytes = 0;
  stream->has_head = !SOUP_STATUS_IS_INFORMATIONAL (stream->head.status);
  stream->has_end = stream->has_head && (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  wake (stream);
}

/* The server may send more only as the reader comes back for more. */
static void
receive (SbExchange *exchange, GTask *task)
{
  SbStream *stream = (SbStream *) exchange;

  stream->receiving = task;
  if (stream->error == NULL && stream->lent_bytes > 0)
    {
      nghttp2_session_consume_stream (stream->shared->framer, stream->id, stream->lent_bytes);
      if (sb_inbox_is_starved (&stream->inbox))
        widen (stream);
      sb_wire_flush (stream->shared->wire);
    }

  stream->lent_bytes = 0;
  if (can_settle_receiving (stream))
    wake (stream);
}

static void
close_exchange (SbExchange *exchange)
{
  SbStream *stream = (SbStream *) exchange;

  g_cancellable_disconnect (exchange->cancellable, stream->cancel_handler);
  withdraw (stream, "The request was given up");
}

static void
free_exchange (SbExchange *exchange)
{
  g_rc_box_release_full (exchange, stream_clear);
}

/* The doubt is noted at once, since the next request may come before this one is closed. */
static void
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  SbStream *stream = user_data;
  gint64 now_us = g_get_monotonic_time ();
  gint64 heard_us = sb_wire_get_heard_us (stream->shared->wire);

  if (stream->error == NULL && now_us - MAX (heard_us, stream->started_us) > LONG_SILENCE_US)
    stream->shared->given_up_us = now_us;
  wake (stream);
}

SbExchange *
sb_stream_new (SbStreams *shared, GDestroyNotify release, GCancellable *cancellable)
{
  static const SbExchangeFuncs funcs = { send_head, send_body, receive, close_exchange,
                                         free_exchange };
  SbStream *stream = g_rc_box_new0 (SbStream);

  stream->exchange = (SbExchange){ &funcs, cancellable };
  stream->shared = shared;
  stream->release = release;
  stream->started_us = g_get_monotonic_time ();
  stream->head.headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_RESPONSE);
  stream->cancel_handler =
      g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), stream, NULL);
  g_queue_push_tail (&shared->streams, stream);
  return &stream->exchange;
}
