/* SPDX-License-Identifier: MIT */

#include "network/http2.h"

#include "network/http2-inbox.h"
#include "network/http2-stream.h"
#include "network/spares.h"

/* Counted: its client and each of its streams hold it. */
struct SbHttp2
{
  SbStreams shared;
  guint max_streams;
  gboolean has_been_used;
  gboolean has_ended;
  guint32 goaway_code;    /* the server's */
  GError *protocol_error; /* why nghttp2 is ending the connection */
};

static SbStream *
find (SbHttp2 *session, gint32 id)
{
  return g_hash_table_lookup (session->shared.by_id, GINT_TO_POINTER (id));
}

static int
on_header (nghttp2_session *framer, const nghttp2_frame *frame, const uint8_t *name,
           size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
           void *session)
{
  if (frame->hd.type == NGHTTP2_HEADERS)
    sb_stream_take_field (find (session, frame->hd.stream_id), (const char *) name,
                          (const char *) value);
  return 0;
}

/* Some releases of nghttp2 would skip it. */
static int
on_invalid_header (nghttp2_session *framer, const nghttp2_frame *frame, const uint8_t *name,
                   size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                   void *session)
{
  sb_stream_reject (find (session, frame->hd.stream_id), "a malformed header");
  return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
}

/* The connection's window is given back at once, so that an unread body holds up only itself. */
static int
on_data (nghttp2_session *framer, uint8_t flags, int32_t id, const uint8_t *data, size_t length,
         void *session)
{
  nghttp2_session_consume_connection (framer, length);
  sb_stream_take_data (find (session, id), data, length);
  return 0;
}

/* nghttp2 would queue the requests that are over the limit, perhaps behind unread bodies. */
static void
take_settings (SbHttp2 *session)
{
  g_autoptr (GList) streams = g_list_copy (session->shared.streams.head);
  guint place = 0;

  session->shared.is_greeted = TRUE;
  session->max_streams = nghttp2_session_get_remote_settings (
      session->shared.framer, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
  for (GList *link = streams; link != NULL; link = link->next)
    sb_stream_admit (link->data, place++ < session->max_streams);
}

static void
end_stream (SbHttp2 *session, gint32 id, guint32 code)
{
  g_autoptr (GError) error = NULL;

  /* A connection that is turned away says why only in its GOAWAY. */
  if (code == NGHTTP2_REFUSED_STREAM && session->goaway_code == NGHTTP2_HTTP_1_1_REQUIRED)
    code = NGHTTP2_HTTP_1_1_REQUIRED;

  error = g_error_new (G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "The server %s, with HTTP/2's %s",
                       code == NGHTTP2_REFUSED_STREAM || code == NGHTTP2_HTTP_1_1_REQUIRED
                           ? "turned the request away"
                           : "broke the request off",
                       nghttp2_http2_strerror (code));
  sb_stream_end (find (session, id), code, error);
}

static int
on_frame_received (nghttp2_session *framer, const nghttp2_frame *frame, void *user_data)
{
  SbHttp2 *session = user_data;

  if (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA)
    sb_stream_take_frame (find (session, frame->hd.stream_id), frame);
  else if (frame->hd.type == NGHTTP2_SETTINGS && !(frame->hd.flags & NGHTTP2_FLAG_ACK))
    take_settings (session);
  else if (frame->hd.type == NGHTTP2_RST_STREAM)
    end_stream (session, frame->hd.stream_id, frame->rst_stream.error_code);
  else if (frame->hd.type == NGHTTP2_GOAWAY)
    session->goaway_code = frame->goaway.error_code;
  return 0;
}

static void
reject_stream (SbHttp2 *session, gint32 id)
{
  sb_stream_reject (find (session, id),
                    "a malformed head, or a body that does not match its Content-Length");
}

static int
on_invalid_frame (nghttp2_session *framer, const nghttp2_frame *frame, int code, void *session)
{
  reject_stream (session, frame->hd.stream_id);
  return 0;
}

/* Some faults of the server's show only in what nghttp2 answers. */
static int
on_frame_sent (nghttp2_session *framer, const nghttp2_frame *frame, void *user_data)
{
  SbHttp2 *session = user_data;

  if (frame->hd.type == NGHTTP2_HEADERS)
    sb_stream_note_head_sent (find (session, frame->hd.stream_id));
  else if (frame->hd.type == NGHTTP2_RST_STREAM)
    reject_stream (session, frame->hd.stream_id);
  else if (frame->hd.type == NGHTTP2_GOAWAY && frame->goaway.error_code != NGHTTP2_NO_ERROR &&
           session->protocol_error == NULL)
    session->protocol_error = g_error_new (SOUP_SESSION_ERROR, SOUP_SESSION_ERROR_PARSING,
                                           "The server broke the rules of HTTP/2: %s",
                                           nghttp2_http2_strerror (frame->goaway.error_code));
  return 0;
}

static int
on_frame_unsent (nghttp2_session *framer, const nghttp2_frame *frame, int code, void *session)
{
  if (frame->hd.type == NGHTTP2_HEADERS)
    end_stream (session, frame->hd.stream_id, NGHTTP2_REFUSED_STREAM);
  return 0;
}

/* A stream that a GOAWAY leaves out closes with REFUSED_STREAM. */
static int
on_stream_closed (nghttp2_session *framer, int32_t id, uint32_t code, void *session)
{
  if (code == NGHTTP2_PROTOCOL_ERROR)
    reject_stream (session, id);
  else
    end_stream (session, id, code);
  return 0;
}

static void
on_ended (const GError *error, gpointer user_data)
{
  SbHttp2 *session = user_data;
  g_autoptr (GError) reason =
      g_error_copy (session->protocol_error != NULL ? session->protocol_error : error);

  if (session->goaway_code != NGHTTP2_NO_ERROR)
    g_prefix_error (&reason, "The server sent HTTP/2's %s. ",
                    nghttp2_http2_strerror (session->goaway_code));

  session->has_ended = TRUE;
  while (session->shared.streams.length > 0)
    sb_stream_cut (g_queue_peek_head (&session->shared.streams),
                   session->goaway_code == NGHTTP2_HTTP_1_1_REQUIRED, reason);
}

/* These calls fail only for want of memory, which GLib does not survive either. */
static nghttp2_session *
framer_new (SbHttp2 *session)
{
  nghttp2_session_callbacks *callbacks = NULL;
  nghttp2_option *options = NULL;
  nghttp2_session *framer = NULL;

  if (nghttp2_session_callbacks_new (&callbacks) != 0 || nghttp2_option_new (&options) != 0)
    g_error ("No memory for HTTP/2");

  nghttp2_session_callbacks_set_on_header_callback (callbacks, on_header);
  nghttp2_session_callbacks_set_on_invalid_header_callback (callbacks, on_invalid_header);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback (callbacks, on_data);
  nghttp2_session_callbacks_set_on_frame_recv_callback (callbacks, on_frame_received);
  nghttp2_session_callbacks_set_on_invalid_frame_recv_callback (callbacks, on_invalid_frame);
  nghttp2_session_callbacks_set_on_frame_send_callback (callbacks, on_frame_sent);
  nghttp2_session_callbacks_set_on_frame_not_send_callback (callbacks, on_frame_unsent);
  nghttp2_session_callbacks_set_on_stream_close_callback (callbacks, on_stream_closed);
  nghttp2_option_set_no_auto_window_update (options, TRUE);
  nghttp2_option_set_peer_max_concurrent_streams (options, session->max_streams);

  /* Servers do pad their values, and HTTP/1.1 lets them. */
  nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation (options, TRUE);
  if (nghttp2_session_client_new2 (&framer, callbacks, session, options) != 0)
    g_error ("No memory for HTTP/2");

  nghttp2_option_del (options);
  nghttp2_session_callbacks_del (callbacks);
  return framer;
}

SbHttp2 *
sb_http2_new (GSocketConnection *connection, guint max_streams)
{
  static const nghttp2_settings_entry settings[] = {
    { NGHTTP2_SETTINGS_ENABLE_PUSH, FALSE },
    { NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, SB_FIRST_WINDOW_BYTES },
    { NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, SB_HTTP_MAX_HEAD_BYTES },
  };
  SbHttp2 *session = g_rc_box_new0 (SbHttp2);
  SbStreams *shared = &session->shared;

  session->max_streams = MAX (max_streams, 1);
  shared->by_id = g_hash_table_new (NULL, NULL);
  shared->framer = framer_new (session);
  nghttp2_submit_settings (shared->framer, NGHTTP2_FLAG_NONE, settings, G_N_ELEMENTS (settings));
  nghttp2_session_set_local_window_size (shared->framer, NGHTTP2_FLAG_NONE, 0, 1024 * SB_MIB);
  shared->wire = sb_wire_new (connection, shared->framer, on_ended, session);
  return session;
}

static void
session_clear (gpointer data)
{
  SbHttp2 *session = data;

  sb_wire_close (session->shared.wire);
  nghttp2_session_del (session->shared.framer);
  g_hash_table_unref (session->shared.by_id);
  g_clear_error (&session->protocol_error);
}

void
sb_http2_unref (SbHttp2 *session)
{
  g_rc_box_release_full (session, session_clear);
}

guint
sb_http2_get_max_streams (const SbHttp2 *session)
{
  return session->max_streams;
}

/* A tool that has timed out and tries again must not wait on the same dead connection. */
static gboolean
seems_alive (const SbHttp2 *session)
{
  gint64 heard_us = sb_wire_get_heard_us (session->shared.wire);

  return heard_us > session->shared.given_up_us &&
         g_get_monotonic_time () - heard_us < SB_MAX_SILENCE_US;
}

gboolean
sb_http2_has_room (const SbHttp2 *session)
{
  return !session->has_ended && session->shared.streams.length < session->max_streams &&
         nghttp2_session_check_request_allowed (session->shared.framer) && seems_alive (session);
}

gboolean
sb_http2_is_spent (const SbHttp2 *session)
{
  return session->shared.streams.length == 0 && !sb_http2_has_room (session);
}

SbExchange *
sb_http2_start (SbHttp2 *session, GCancellable *cancellable)
{
  SbExchange *exchange;

  g_rc_box_acquire (session);
  exchange = sb_stream_new (&session->shared, (GDestroyNotify) sb_http2_unref, cancellable);
  exchange->setback = session->has_been_used ? SB_SETBACK_STALE : SB_SETBACK_FINAL;
  session->has_been_used = TRUE;
  return exchange;
}
