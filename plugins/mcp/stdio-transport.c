/* SPDX-License-Identifier: MIT */

#include "mcp/stdio-transport.h"

#include <fcntl.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/stream.h"
#include "common/host.h"
#include "mcp/protocol.h"
#include "mcp/recover-id.h"

#define FAREWELL_TIMEOUT_MS 200

typedef struct
{
  sunaba_call *call;
  SbRevision revision;
  int fd; /* until the stream has it */
  SbStream *stream;
  SbClient *client;
  gsize scanned;      /* bytes of the next line that are known to hold no line break */
  GString *long_line; /* the edges of a line that is being skipped */
  gboolean input_ended;
} Connection;

static void
connection_end (void *user_data)
{
  Connection *connection = user_data;

  connection->input_ended = FALSE;
  g_clear_pointer (&connection->client, sb_client_close);
  if (connection->stream != NULL)
    sb_stream_flush (connection->stream, FAREWELL_TIMEOUT_MS);
  g_clear_pointer (&connection->stream, sb_stream_free);
  if (connection->long_line != NULL)
    g_string_free (connection->long_line, TRUE);
  sb_clear_fd (&connection->fd);
  sb_host_complete (connection->call, sb_json_of ("{}"));
  g_free (connection);
}

/* A line break in JSON is only ever space between values. */
static void
send_line (GString *message, gpointer user_data)
{
  Connection *connection = user_data;

  for (char *p = message->str; (p = strpbrk (p, "\r\n")) != NULL;)
    *p = ' ';
  g_string_append_c (message, '\n');
  sb_stream_write (connection->stream, &(struct iovec){ message->str, message->len }, 1, -1);
}

/* A client that has stopped writing still gets its replies. */
static void
finish_if_drained (gpointer user_data)
{
  Connection *connection = user_data;

  if (connection->input_ended && sb_client_is_idle (connection->client))
    sb_stream_finish (connection->stream);
}

static gsize
skip_long_line (Connection *connection, const char *data, gsize length, gboolean is_last)
{
  gsize edge = MIN (length, SB_EDGE_BYTES);
  GString *edges = connection->long_line;

  if (edges == NULL)
    edges = connection->long_line = g_string_new_len (data, SB_EDGE_BYTES);

  g_string_append_len (edges, data + length - edge, (gssize) edge);
  if (edges->len > 2 * (gsize) SB_EDGE_BYTES)
    g_string_erase (edges, SB_EDGE_BYTES, (gssize) (edges->len - 2 * (gsize) SB_EDGE_BYTES));

  if (is_last)
    {
      sb_client_refuse_oversized (connection->client, edges->str, edges->len, connection);
      g_string_free (g_steal_pointer (&connection->long_line), TRUE);
    }

  return length;
}

static gsize
on_input (const char *data, gsize length, gpointer user_data)
{
  Connection *connection = user_data;
  const char *end = memchr (data + connection->scanned, '\n', length - connection->scanned);
  gsize line_length = end != NULL ? (gsize) (end - data) : length;

  connection->scanned = 0;
  if (connection->long_line != NULL || line_length > SB_MAX_PAYLOAD_BYTES)
    return skip_long_line (connection, data, line_length, end != NULL) + (end != NULL);

  if (end == NULL)
    {
      connection->scanned = length;
      return 0;
    }

  if (sb_json_view (data, line_length).length > 0)
    sb_client_receive (connection->client, data, line_length, connection);
  return line_length + 1;
}

static void
on_ended (gboolean broken, gpointer user_data)
{
  Connection *connection = user_data;

  connection->input_ended = TRUE;
  if (broken)
    connection_end (connection);
  else
    finish_if_drained (connection);
}

static void
on_described (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  static const SbStreamHandlers handlers = { on_input, on_ended };
  static const SbTransport transport = { .send = send_line,
                                         .request_ended = finish_if_drained,
                                         .announce = send_line };
  Connection *connection = user_data;

  if (error != NULL)
    {
      connection_end (connection);
      return;
    }

  connection->client =
      sb_client_new (connection->call, sb_json_get (sb_message_json (result), "methods"),
                     connection->revision, &transport, connection);
  connection->stream = sb_stream_new (g_steal_fd (&connection->fd), &handlers, connection);
  sb_host->on_cancel (connection->call, connection_end, connection);
}

void
sb_stdio_serve (sunaba_call *call, SbJson params, int fd)
{
  static const sunaba_listener listener = { .done = on_described };
  Connection *connection;

  if (fd < 0)
    {
      sb_host->fail (call, &(sunaba_error){ "invalid_arguments", "mcp.serve needs a socket." });
      return;
    }

  connection = g_new0 (Connection, 1);
  connection->call = call;
  connection->revision = sb_revision_from_json (sb_json_get (params, "revision"));
  connection->fd = fcntl (fd, F_DUPFD_CLOEXEC, 3);
  sb_host_call (call, "bus.describe", sb_json_of ("{}"), &listener, connection);
}
