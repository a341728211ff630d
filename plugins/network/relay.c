/* SPDX-License-Identifier: MIT */

#include "network/relay.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "network/answer.h"

#define PIECE_BYTES (32 * SB_KIB)

/* A fast connection must not keep the main loop from its other work. */
#define PIECES_PER_TURN 8

/* One direction. */
typedef struct
{
  GInputStream *from;
  GOutputStream *to;
  GSource *source; /* what it waits for */
  gboolean has_ended;
  gsize start, end; /* of what has been read, and not yet written */
  char piece[PIECE_BYTES];
} Pump;

typedef enum
{
  HAS_MORE,
  WANTS_INPUT,
  WANTS_ROOM,
  AT_END,
  BROKEN,
} Outcome;

/* Counted, since the closing of TLS may end after the rest. */
struct SbRelay
{
  sunaba_call *call; /* NULL once it is done */
  sunaba_call *flushing;
  GIOStream *server;
  GSocket *socket;
  GCancellable *cancellable;
  GSource *cancel_source;
  SbRelayDone done;
  gpointer user_data;
  gboolean is_stopping;
  gboolean is_closing_upload;
  GError *upload_error;
  Pump upload, download;
};

static void
clear_source (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

/* Takes @source. */
static void
set_source (GSource **place, GSource *source, GSourceFunc func, SbRelay *relay)
{
  clear_source (place);
  *place = source;
  g_source_set_callback (source, func, relay, NULL);
  g_source_attach (source, NULL);
}

static void
relay_clear (gpointer data)
{
  SbRelay *relay = data;

  g_object_unref (relay->server);
  g_object_unref (relay->socket);
  g_object_unref (relay->cancellable);
  g_clear_error (&relay->upload_error);
}

static void
end_flush (SbRelay *relay, gboolean is_sent)
{
  sunaba_call *call = g_steal_pointer (&relay->flushing);

  if (call != NULL && is_sent)
    sb_host_complete (call, sb_json_of ("{}"));
  else if (call != NULL)
    sb_host->fail (call, &(sunaba_error){ "EPIPE", "The connection ended before all was sent." });
}

static void
finish (SbRelay *relay, const GError *error)
{
  end_flush (relay, FALSE);
  clear_source (&relay->cancel_source);
  clear_source (&relay->upload.source);
  clear_source (&relay->download.source);
  g_clear_object (&relay->upload.from);
  g_clear_object (&relay->download.to);
  relay->call = NULL;
  relay->done (error, relay->user_data);
  g_rc_box_release_full (relay, relay_clear);
}

static Outcome
judge_failure (GError **error, Outcome if_blocked)
{
  if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return BROKEN;

  g_clear_error (error);
  return if_blocked;
}

static Outcome
move_piece (Pump *pump, GError **error)
{
  gssize length;

  if (pump->start == pump->end)
    {
      length = g_pollable_input_stream_read_nonblocking (G_POLLABLE_INPUT_STREAM (pump->from),
                                                         pump->piece, PIECE_BYTES, NULL, error);
      if (length <= 0)
        return length == 0 ? AT_END : judge_failure (error, WANTS_INPUT);
      pump->start = 0;
      pump->end = length;
    }

  length = g_pollable_output_stream_write_nonblocking (G_POLLABLE_OUTPUT_STREAM (pump->to),
                                                       pump->piece + pump->start,
                                                       pump->end - pump->start, NULL, error);
  if (length < 0)
    return judge_failure (error, WANTS_ROOM);

  pump->start += length;
  return HAS_MORE;
}

static Outcome
move_pieces (Pump *pump, int count, GError **error)
{
  Outcome outcome = HAS_MORE;

  while (outcome == HAS_MORE && count-- > 0)
    outcome = move_piece (pump, error);
  return outcome;
}

static void
wait_for (SbRelay *relay, Pump *pump, Outcome outcome, GSourceFunc func)
{
  GSource *source;

  if (outcome == WANTS_INPUT)
    source = g_pollable_input_stream_create_source (G_POLLABLE_INPUT_STREAM (pump->from), NULL);
  else if (outcome == WANTS_ROOM)
    source = g_pollable_output_stream_create_source (G_POLLABLE_OUTPUT_STREAM (pump->to), NULL);
  else
    {
      /* TLS may hold bytes of which the socket knows nothing, so this turn comes regardless. */
      g_autoptr (GSource) at_once = g_timeout_source_new (0);

      source = g_pollable_source_new_full (pump->from, at_once, NULL);
    }

  set_source (&pump->source, source, func, relay);
}

/* The kernel tells of a reset only once. If a write has heard of it, the end that a read then
 * finds is no proper one. */
static void
end_direction (SbRelay *relay, Pump *pump, const char *event)
{
  clear_source (&pump->source);
  pump->has_ended = TRUE;
  if (relay->upload_error == NULL)
    sb_host_emit (relay->call, event, sb_json_of ("{}"), -1);
  if (relay->upload.has_ended && relay->download.has_ended)
    finish (relay, relay->upload_error);
}

static void
end_upload (SbRelay *relay)
{
  g_socket_shutdown (relay->socket, FALSE, TRUE, NULL);
  g_clear_object (&relay->upload.from);
  end_direction (relay, &relay->upload, "upload-ended");
}

/* A server that has hung up already does not need to hear of the end. */
static void
on_tls_closed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SbRelay *relay = user_data;

  g_output_stream_close_finish (G_OUTPUT_STREAM (source), result, NULL);
  if (relay->call != NULL)
    end_upload (relay);
  g_rc_box_release_full (relay, relay_clear);
}

/* If the server takes no more, what it has said may tell why. So the download goes on. */
static gboolean
on_upload_ready (GObject *stream, gpointer user_data)
{
  SbRelay *relay = user_data;
  Outcome outcome = move_pieces (&relay->upload, PIECES_PER_TURN, &relay->upload_error);

  if (outcome != HAS_MORE && outcome != WANTS_ROOM)
    end_flush (relay, outcome != BROKEN);

  if (relay->is_stopping && outcome != HAS_MORE && outcome != WANTS_ROOM)
    finish (relay, relay->upload_error);
  else if (outcome == AT_END && G_IS_TLS_CONNECTION (relay->server))
    {
      relay->is_closing_upload = TRUE;
      g_output_stream_close_async (relay->upload.to, G_PRIORITY_DEFAULT, relay->cancellable,
                                   on_tls_closed, g_rc_box_acquire (relay));
    }
  else if (outcome == AT_END || outcome == BROKEN)
    end_upload (relay);
  else
    wait_for (relay, &relay->upload, outcome, G_SOURCE_FUNC (on_upload_ready));
  return G_SOURCE_REMOVE;
}

static gboolean
on_download_ready (GObject *stream, gpointer user_data)
{
  SbRelay *relay = user_data;
  g_autoptr (GError) error = NULL;
  Outcome outcome = move_pieces (&relay->download, PIECES_PER_TURN, &error);

  if (outcome == BROKEN)
    finish (relay, error);
  else if (outcome == AT_END)
    {
      g_clear_object (&relay->download.to);
      end_direction (relay, &relay->download, "download-ended");
    }
  else
    wait_for (relay, &relay->download, outcome, G_SOURCE_FUNC (on_download_ready));
  return G_SOURCE_REMOVE;
}

/* A caller that has written its last words and left expects them to be sent, as the kernel
 * would. They are, as far as that needs no waiting. */
static gboolean
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  SbRelay *relay = user_data;
  g_autoptr (GError) error = NULL;

  if (!relay->upload.has_ended && !relay->is_closing_upload)
    move_pieces (&relay->upload, 2 * PIECES_PER_TURN, &error);
  g_clear_error (&error);
  g_cancellable_set_error_if_cancelled (cancellable, &error);
  finish (relay, error);
  return G_SOURCE_REMOVE;
}

SbRelay *
sb_relay_start (sunaba_call *call, GIOStream *server, GSocket *socket, GCancellable *cancellable,
                SbRelayDone done, gpointer user_data, GError **error)
{
  g_autofd int upload = sb_answer_emit_socket (call, "upload", sb_json_of ("{}"), error);
  int download =
      upload >= 0 ? sb_answer_emit_socket (call, "download", sb_json_of ("{}"), error) : -1;
  SbRelay *relay;

  if (download < 0)
    return NULL;

  relay = g_rc_box_new0 (SbRelay);
  relay->call = call;
  relay->server = g_object_ref (server);
  relay->socket = g_object_ref (socket);
  relay->cancellable = g_object_ref (cancellable);
  relay->done = done;
  relay->user_data = user_data;
  relay->upload.from = g_unix_input_stream_new (g_steal_fd (&upload), TRUE);
  relay->upload.to = g_io_stream_get_output_stream (server);
  relay->download.from = g_io_stream_get_input_stream (server);
  relay->download.to = g_unix_output_stream_new (download, TRUE);

  set_source (&relay->cancel_source, g_cancellable_source_new (cancellable),
              G_SOURCE_FUNC (on_cancelled), relay);
  wait_for (relay, &relay->upload, WANTS_INPUT, G_SOURCE_FUNC (on_upload_ready));
  wait_for (relay, &relay->download, HAS_MORE, G_SOURCE_FUNC (on_download_ready));
  return relay;
}

gboolean
sb_relay_flush (SbRelay *relay, sunaba_call *call)
{
  if (relay->upload.has_ended || relay->is_closing_upload || relay->flushing != NULL)
    return FALSE;

  relay->flushing = call;
  wait_for (relay, &relay->upload, HAS_MORE, G_SOURCE_FUNC (on_upload_ready));
  return TRUE;
}

gboolean
sb_relay_stop (SbRelay *relay)
{
  if (relay->upload.has_ended || relay->is_closing_upload || relay->download.has_ended)
    return FALSE;

  relay->is_stopping = TRUE;
  clear_source (&relay->download.source);
  wait_for (relay, &relay->upload, HAS_MORE, G_SOURCE_FUNC (on_upload_ready));
  return TRUE;
}
