/* SPDX-License-Identifier: MIT */

#include "network/http2-wire.h"

#include <libsoup/soup.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "network/spares.h"

/* The most that TLS gives at once. */
#define RECORD_BYTES (16 * SB_KIB)

/* Streams pass on 64 KB in a turn of the main loop. With more, they would only fill their window.
 */
#define RECORDS_PER_TURN 4
#define WRITE_BYTES (64 * SB_KIB)

/* Counted, since a read or a write may end after the rest. */
struct SbWire
{
  GSocketConnection *connection;
  GCancellable *cancellable;
  nghttp2_session *framer; /* NULL once it has ended */
  SbWireEnded on_ended;
  gpointer user_data;
  gint64 heard_us;

  guint flush_idle;
  GByteArray *outgoing; /* empty unless a write is under way, or has failed */
  guint8 incoming[RECORD_BYTES];
};

static void
wire_clear (gpointer data)
{
  SbWire *wire = data;

  g_object_unref (wire->connection);
  g_object_unref (wire->cancellable);
  g_byte_array_unref (wire->outgoing);
}

static void
stop (SbWire *wire)
{
  wire->framer = NULL;
  sb_clear_source (&wire->flush_idle);
  g_cancellable_cancel (wire->cancellable);
  sb_hang_up (g_object_ref (wire->connection));
}

/* Takes @error, which is NULL if the connection just closed. */
static void
end (SbWire *wire, GError *error)
{
  g_autoptr (GError) reason = error != NULL
                                  ? error
                                  : g_error_new_literal (G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                                                         "The connection closed before the "
                                                         "response's end");

  stop (wire);
  wire->on_ended (reason, wire->user_data);
}

static GError *
framer_error_new (gssize code)
{
  return g_error_new (SOUP_SESSION_ERROR, SOUP_SESSION_ERROR_PARSING, "HTTP/2 failed: %s",
                      nghttp2_strerror ((int) code));
}

static void write_more (SbWire *wire);

/* After a failure, what the server sent before it closed is still to be read. That ends it. */
static void
on_written (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SbWire *wire = user_data;

  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, NULL))
    {
      g_byte_array_set_size (wire->outgoing, 0);
      write_more (wire);
    }
  g_rc_box_release_full (wire, wire_clear);
}

/* Returns a negative code if the framer has failed. */
static gssize
gather (SbWire *wire)
{
  const guint8 *data;
  gssize length = 0;

  while (wire->outgoing->len < WRITE_BYTES &&
         (length = nghttp2_session_mem_send (wire->framer, &data)) > 0)
    g_byte_array_append (wire->outgoing, data, length);
  return length;
}

static void
write_more (SbWire *wire)
{
  gssize code;

  if (wire->framer == NULL || wire->outgoing->len > 0)
    return;

  if ((code = gather (wire)) < 0)
    end (wire, framer_error_new (code));
  else if (wire->outgoing->len > 0)
    g_output_stream_write_all_async (g_io_stream_get_output_stream (G_IO_STREAM (wire->connection)),
                                     wire->outgoing->data, wire->outgoing->len, G_PRIORITY_DEFAULT,
                                     wire->cancellable, on_written, g_rc_box_acquire (wire));
  else if (!nghttp2_session_want_read (wire->framer))
    end (wire, NULL);
}

static gboolean
on_flush_due (gpointer user_data)
{
  SbWire *wire = user_data;

  wire->flush_idle = 0;
  write_more (wire);
  return G_SOURCE_REMOVE;
}

void
sb_wire_flush (SbWire *wire)
{
  if (wire->framer != NULL && wire->flush_idle == 0 && nghttp2_session_want_write (wire->framer))
    wire->flush_idle = g_idle_add_full (G_PRIORITY_DEFAULT, on_flush_due, wire, NULL);
}

/* Takes the outcome of a read, and its @error. Returns whether to read on. */
static gboolean
take_in (SbWire *wire, gssize length, GError *error)
{
  if (length > 0 && (length = nghttp2_session_mem_recv (wire->framer, wire->incoming, length)) < 0)
    error = framer_error_new (length);
  if (length <= 0)
    end (wire, error);
  return length > 0;
}

/* Saves a turn of the main loop for each record that is already there. */
static gboolean
take_in_waiting (SbWire *wire, GPollableInputStream *input)
{
  for (int i = 1; i < RECORDS_PER_TURN; i++)
    {
      g_autoptr (GError) error = NULL;
      gssize length = g_pollable_input_stream_read_nonblocking (input, wire->incoming, RECORD_BYTES,
                                                                NULL, &error);

      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        break;
      if (!take_in (wire, length, g_steal_pointer (&error)))
        return FALSE;
    }

  return TRUE;
}

static void read_more (SbWire *wire);

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SbWire *wire = user_data;
  g_autoptr (GError) error = NULL;
  gssize length = g_input_stream_read_finish (G_INPUT_STREAM (source), result, &error);

  if (wire->framer != NULL && take_in (wire, length, g_steal_pointer (&error)) &&
      take_in_waiting (wire, G_POLLABLE_INPUT_STREAM (source)))
    {
      wire->heard_us = g_get_monotonic_time ();
      read_more (wire);
      write_more (wire);
    }
  g_rc_box_release_full (wire, wire_clear);
}

static void
read_more (SbWire *wire)
{
  g_input_stream_read_async (g_io_stream_get_input_stream (G_IO_STREAM (wire->connection)),
                             wire->incoming, RECORD_BYTES, G_PRIORITY_DEFAULT, wire->cancellable,
                             on_read, g_rc_box_acquire (wire));
}

SbWire *
sb_wire_new (GSocketConnection *connection, nghttp2_session *framer, SbWireEnded on_ended,
             gpointer user_data)
{
  SbWire *wire = g_rc_box_new0 (SbWire);

  wire->connection = connection;
  wire->cancellable = g_cancellable_new ();
  wire->framer = framer;
  wire->on_ended = on_ended;
  wire->user_data = user_data;
  wire->heard_us = g_get_monotonic_time ();
  wire->outgoing = g_byte_array_new ();
  read_more (wire);
  sb_wire_flush (wire);
  return wire;
}

gint64
sb_wire_get_heard_us (const SbWire *wire)
{
  return wire->heard_us;
}

/* A goodbye is owed, but not worth waiting for. */
static void
say_goodbye (SbWire *wire)
{
  GOutputStream *output = g_io_stream_get_output_stream (G_IO_STREAM (wire->connection));

  if (wire->outgoing->len == 0 &&
      nghttp2_session_terminate_session (wire->framer, NGHTTP2_NO_ERROR) == 0 &&
      gather (wire) >= 0 && wire->outgoing->len > 0)
    g_pollable_output_stream_write_nonblocking (
        G_POLLABLE_OUTPUT_STREAM (output), wire->outgoing->data, wire->outgoing->len, NULL, NULL);
}

void
sb_wire_close (SbWire *wire)
{
  if (wire->framer != NULL)
    {
      say_goodbye (wire);
      stop (wire);
    }
  g_rc_box_release_full (wire, wire_clear);
}
