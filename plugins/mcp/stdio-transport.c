/* SPDX-License-Identifier: MIT */

#include "mcp/stdio-transport.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "common/host.h"
#include "common/lines.h"
#include "mcp/protocol.h"

#define FAREWELL_TIMEOUT_MS 200

typedef struct
{
  sunaba_call *call;
  SbRevision revision;
  int fd; /* until the stream has it */
  SbStream *stream;
  SbClient *client;
  SbLines lines;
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
  sb_lines_clear (&connection->lines);
  sb_clear_fd (&connection->fd);
  sb_host_complete (connection->call, sb_json_of ("{}"));
  g_free (connection);
}

static void
send_line (GString *message, gpointer user_data)
{
  Connection *connection = user_data;

  sb_lines_write (connection->stream, message);
}

/* A client that has stopped writing still gets its replies. */
static void
finish_if_drained (gpointer user_data)
{
  Connection *connection = user_data;

  if (connection->input_ended && sb_client_is_idle (connection->client))
    sb_stream_finish (connection->stream);
}

static void
on_line (const char *text, gsize length, gboolean is_too_long, gpointer user_data)
{
  Connection *connection = user_data;

  (is_too_long ? sb_client_refuse_oversized : sb_client_receive) (connection->client, text, length,
                                                                  connection);
}

static gsize
on_input (const char *data, gsize length, gpointer user_data)
{
  Connection *connection = user_data;

  return sb_lines_read (&connection->lines, data, length, on_line, connection);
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
