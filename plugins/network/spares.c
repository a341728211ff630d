/* SPDX-License-Identifier: MIT */

#include "network/spares.h"

#define MAX_SPARES 64

typedef struct
{
  GSocketConnection *connection;
  gint64 since_us;
} Spare;

/* Closing TLS sends a last message, and would block if the server has stopped reading. */
void
sb_hang_up (GSocketConnection *connection)
{
  g_socket_shutdown (g_socket_connection_get_socket (connection), TRUE, TRUE, NULL);
  g_object_unref (connection);
}

static void
spare_free (gpointer data)
{
  Spare *spare = data;

  g_clear_pointer (&spare->connection, sb_hang_up);
  g_free (spare);
}

void
sb_spares_keep (SbSpares *spares, GSocketConnection *connection)
{
  Spare *spare = g_new (Spare, 1);

  *spare = (Spare){ connection, g_get_monotonic_time () };
  g_queue_push_head (&spares->queue, spare);
  if (spares->queue.length > MAX_SPARES)
    spare_free (g_queue_pop_tail (&spares->queue));
}

/* Whatever a server says between responses is no answer to the next request. */
static gboolean
is_silent (GSocketConnection *connection)
{
  GInputStream *input = g_io_stream_get_input_stream (G_IO_STREAM (connection));
  g_autoptr (GError) error = NULL;
  char byte;

  g_pollable_input_stream_read_nonblocking (G_POLLABLE_INPUT_STREAM (input), &byte, 1, NULL,
                                            &error);
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

GSocketConnection *
sb_spares_take (SbSpares *spares)
{
  GSocketConnection *connection = NULL;

  for (Spare *spare; connection == NULL && (spare = g_queue_pop_head (&spares->queue)) != NULL;)
    {
      if (g_get_monotonic_time () - spare->since_us < SB_MAX_SILENCE_US &&
          is_silent (spare->connection))
        connection = g_steal_pointer (&spare->connection);
      spare_free (spare);
    }

  return connection;
}

void
sb_spares_clear (SbSpares *spares)
{
  g_queue_clear_full (&spares->queue, spare_free);
}
