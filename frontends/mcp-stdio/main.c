/* SPDX-License-Identifier: MIT */

/* sunaba-mcp: joins its standard input and output to the daemon's mcp plugin.
 *
 * It reads none of what passes. When the daemon is stopped or replaced, the
 * MCP client's next message goes to a new one. */

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "build-config.h"
#include "common/client.h"

typedef struct
{
  char data[64 * SB_KIB];
  gsize start;
  gsize end;
} Buffer;

typedef struct
{
  SbClient *client;
  int socket;   /* -1 while there is no daemon */
  char *resume; /* the parameters for the next mcp.serve */
  Buffer requests;
  Buffer replies;
  gboolean ends_line; /* whether the input so far does */
  gboolean input_ended;
} Relay;

static gboolean
is_empty (const Buffer *buffer)
{
  return buffer->start == buffer->end;
}

/* Returns FALSE at the end of the input. */
static gboolean
fill (Buffer *buffer, int fd)
{
  gssize length = read (fd, buffer->data, sizeof buffer->data);

  buffer->start = 0;
  buffer->end = MAX (length, 0);
  return length > 0 || (length < 0 && (errno == EAGAIN || errno == EINTR));
}

static gboolean
drain (Buffer *buffer, int fd, gsize max_bytes)
{
  gssize length =
      write (fd, buffer->data + buffer->start, MIN (buffer->end - buffer->start, max_bytes));

  buffer->start += MAX (length, 0);
  return length >= 0 || errno == EAGAIN || errno == EINTR;
}

static gboolean
attach (Relay *relay, GError **error)
{
  int ends[2];

  relay->client = sb_client_connect (error);
  if (relay->client == NULL)
    return FALSE;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
    return sb_fail_errno (error, "Cannot make a socket");

  if (sb_client_get_config_problem (relay->client) != NULL)
    g_printerr ("sunaba-mcp: %s\n", sb_client_get_config_problem (relay->client));

  sb_client_start (relay->client, "mcp.serve", sb_json_of (relay->resume), ends[1]);
  close (ends[1]);
  relay->socket = ends[0];
  return TRUE;
}

static void
on_event (const char *name, SbJson event, gpointer user_data)
{
  Relay *relay = user_data;

  g_free (relay->resume);
  relay->resume = sb_json_dup (event);
}

/* A daemon that was stopped has answered every request. After a crash, only
 * our exit tells the MCP client that some never will be. */
static gboolean
detach (Relay *relay, GError **error)
{
  g_autoptr (SbClient) client = g_steal_pointer (&relay->client);
  g_autoptr (GError) reason = NULL;
  g_autofree char *result = sb_client_finish (client, on_event, relay, &reason);

  sb_clear_fd (&relay->socket);
  if (result != NULL || (reason->code == SB_ERROR_INTERRUPTED && !sb_client_is_lost (client)))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&reason));
  return FALSE;
}

static void
read_input (Relay *relay)
{
  Buffer *requests = &relay->requests;

  relay->input_ended = !fill (requests, STDIN_FILENO);
  if (relay->input_ended && !relay->ends_line)
    requests->data[requests->end++] = '\n';
  if (!is_empty (requests))
    relay->ends_line = requests->data[requests->end - 1] == '\n';
}

/* Neither direction ever waits for the other. */
static gboolean
run (Relay *relay, GError **error)
{
  while (relay->socket >= 0 || !relay->input_ended || !is_empty (&relay->requests) ||
         !is_empty (&relay->replies))
    {
      gboolean has_requests = !is_empty (&relay->requests);
      gboolean has_replies = !is_empty (&relay->replies);
      struct pollfd fds[4];

      if (has_requests && relay->socket < 0 && !attach (relay, error))
        return FALSE;
      if (!has_requests && relay->input_ended)
        shutdown (relay->socket, SHUT_WR);

      fds[0] = (struct pollfd){ has_replies ? STDOUT_FILENO : -1, POLLOUT, 0 };
      fds[1] = (struct pollfd){ has_replies ? -1 : relay->socket, POLLIN, 0 };
      fds[2] = (struct pollfd){ has_requests ? relay->socket : -1, POLLOUT, 0 };
      fds[3] = (struct pollfd){ has_requests || relay->input_ended ? -1 : STDIN_FILENO, POLLIN, 0 };
      poll (fds, G_N_ELEMENTS (fds), -1);

      /* Standard output may block, but takes PIPE_BUF bytes when it is ready. */
      if (fds[0].revents && !drain (&relay->replies, STDOUT_FILENO, PIPE_BUF))
        break;
      if (fds[1].revents && !fill (&relay->replies, relay->socket) && !detach (relay, error))
        return FALSE;
      if (fds[2].revents && relay->socket >= 0)
        drain (&relay->requests, relay->socket, G_MAXSIZE);
      if (fds[3].revents)
        read_input (relay);
    }

  return TRUE;
}

int
main (int argc, char **argv)
{
  static Relay relay = { .socket = -1, .ends_line = TRUE };
  g_autoptr (GError) error = NULL;

  /* Standard output is the protocol's alone. */
  g_log_writer_default_set_use_stderr (TRUE);
  (void) signal (SIGPIPE, SIG_IGN);

  if (argc == 2 && g_str_equal (argv[1], "--version"))
    {
      g_print ("sunaba-mcp %s\n", SB_VERSION);
      return EXIT_SUCCESS;
    }

  if (argc > 1)
    {
      g_printerr (
          "sunaba-mcp speaks MCP on its standard input and output, and takes no arguments.\n"
          "\"sunaba connect\" prints the configuration for an MCP client.\n");
      return argc == 2 && g_str_equal (argv[1], "--help") ? EXIT_SUCCESS : 2;
    }

  relay.resume = g_strdup ("{}");
  if (attach (&relay, &error) && run (&relay, &error))
    return EXIT_SUCCESS;

  g_printerr ("sunaba-mcp: %s\n", error->message);
  return EXIT_FAILURE;
}
