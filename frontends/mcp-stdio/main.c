/* SPDX-License-Identifier: MIT */

/* sunaba-mcp: joins its standard input and output to the daemon's mcp plugin.
 *
 * When the daemon is stopped, replaced or killed, the MCP client's next message
 * goes to a new one. The ledger carries the session over. */

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "build-config.h"
#include "common/client.h"
#include "mcp-stdio/ledger.h"

#define CHUNK_BYTES (64 * SB_KIB)

/* One direction. Only whole lines move on, so that neither side ever gets half a message. */
typedef struct
{
  GString *line;
  GString *queue;
  gsize written_bytes; /* of the queue */
} Flow;

typedef struct
{
  SbClient *client;
  int socket;        /* -1 while there is no daemon */
  int daemon_socket; /* a copy of its end, which holds what it has not read if it dies */
  SbLedger *ledger;
  Flow requests;
  Flow replies;
  gboolean input_ended;
} Relay;

typedef void (*LineFunc) (SbLedger *ledger, const char *line, gsize length);

static void
relay_clear (Relay *relay)
{
  if (relay->ledger == NULL)
    return;

  g_clear_pointer (&relay->client, sb_client_free);
  sb_ledger_free (relay->ledger);
  g_string_free (relay->requests.line, TRUE);
  g_string_free (relay->requests.queue, TRUE);
  g_string_free (relay->replies.line, TRUE);
  g_string_free (relay->replies.queue, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Relay, relay_clear)

static gboolean
is_waiting (const Flow *flow)
{
  return flow->queue->len > 0;
}

static gboolean
may_retry (gssize result)
{
  return result < 0 && (errno == EAGAIN || errno == EINTR);
}

/* Also gives back the memory that one large message took. */
static void
empty (GString *text)
{
  if (text->allocated_len > SB_MIB)
    {
      g_autoptr (GString) other = g_string_new (NULL);
      GString large = *text;

      *text = *other;
      *other = large;
    }

  g_string_truncate (text, 0);
}

/* Returns what read() does. */
static gssize
fill (Flow *flow, int fd, LineFunc on_line, SbLedger *ledger)
{
  char chunk[CHUNK_BYTES];
  gssize length = read (fd, chunk, sizeof chunk);
  const char *start = chunk;
  const char *end = chunk + MAX (length, 0);

  for (const char *stop; (stop = memchr (start, '\n', end - start)) != NULL; start = stop + 1)
    {
      g_string_append_len (flow->line, start, stop - start);
      on_line (ledger, flow->line->str, flow->line->len);
      empty (flow->line);
    }

  g_string_append_len (flow->line, start, end - start);
  return length;
}

static void
empty_queue (Flow *flow)
{
  empty (flow->queue);
  flow->written_bytes = 0;
}

static gboolean
drain (Flow *flow, int fd, gsize max_bytes)
{
  gssize length = write (fd, flow->queue->str + flow->written_bytes,
                         MIN (flow->queue->len - flow->written_bytes, max_bytes));

  flow->written_bytes += MAX (length, 0);
  if (flow->written_bytes == flow->queue->len)
    empty_queue (flow);
  return length >= 0 || may_retry (length);
}

static gboolean
attach (Relay *relay, GError **error)
{
  g_autoptr (SbClient) client = sb_client_connect (error);
  int ends[2];

  if (client == NULL)
    return FALSE;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
    return sb_fail_errno (error, "Cannot make a socket");

  if (sb_client_get_config_problem (client) != NULL)
    g_printerr ("sunaba-mcp: %s\n", sb_client_get_config_problem (client));

  sb_client_start (client, "mcp.serve", sb_json_of ("{}"), ends[1]);
  relay->client = g_steal_pointer (&client);
  relay->socket = ends[0];
  relay->daemon_socket = ends[1];
  return TRUE;
}

/* If no daemon starts, the requests are told why, and the next one tries again. */
static void
reattach (Relay *relay)
{
  g_autoptr (GError) error = NULL;

  if (attach (relay, &error))
    return;

  empty_queue (&relay->requests);
  sb_ledger_on_daemon_gone (relay->ledger, 0, error);
}

/* Fails if the daemon refused to serve MCP. */
static gboolean
detach (Relay *relay, GError **error)
{
  g_autoptr (SbClient) client = g_steal_pointer (&relay->client);
  g_autoptr (GError) reason = NULL;
  G_GNUC_UNUSED g_autofree char *result = sb_client_finish (client, NULL, NULL, &reason);
  g_autoptr (GError) advice = NULL;
  gsize unsent_bytes = relay->requests.queue->len - relay->requests.written_bytes;
  int unread_bytes = 0;

  if (reason != NULL && reason->code != SB_ERROR_INTERRUPTED)
    {
      g_propagate_error (error, g_steal_pointer (&reason));
      return FALSE;
    }

  while (fill (&relay->replies, relay->socket, sb_ledger_from_daemon, relay->ledger) > 0)
    continue;
  empty (relay->replies.line);

  ioctl (relay->daemon_socket, FIONREAD, &unread_bytes);
  sb_clear_fd (&relay->socket);
  sb_clear_fd (&relay->daemon_socket);
  empty_queue (&relay->requests);

  sb_fail (&advice, SB_ERROR_INTERRUPTED,
           "%s This request may have been carried out in part: look at list_tasks before you "
           "repeat it.",
           reason != NULL ? reason->message : "The daemon was stopped.");
  sb_ledger_on_daemon_gone (relay->ledger, unsent_bytes + unread_bytes, advice);
  return TRUE;
}

static void
read_input (Relay *relay)
{
  GString *line = relay->requests.line;
  gssize length = fill (&relay->requests, STDIN_FILENO, sb_ledger_from_client, relay->ledger);

  relay->input_ended = length <= 0 && !may_retry (length);
  if (relay->input_ended && line->len > 0)
    sb_ledger_from_client (relay->ledger, line->str, line->len);

  /* The daemon refuses a line this long, and looks for its id only at either end. */
  if (line->len > SB_MAX_PAYLOAD_BYTES + CHUNK_BYTES)
    g_string_erase (line, SB_MAX_PAYLOAD_BYTES,
                    (gssize) (line->len - SB_MAX_PAYLOAD_BYTES - CHUNK_BYTES));
}

/* Neither direction ever waits for the other. */
static gboolean
run (Relay *relay, GError **error)
{
  while (relay->socket >= 0 || !relay->input_ended || is_waiting (&relay->requests) ||
         is_waiting (&relay->replies))
    {
      gboolean has_requests = is_waiting (&relay->requests);
      gboolean has_replies = is_waiting (&relay->replies);
      gboolean has_ended;
      struct pollfd fds[5];

      if (has_requests && relay->socket < 0)
        {
          reattach (relay);
          continue;
        }
      if (!has_requests && relay->input_ended)
        shutdown (relay->socket, SHUT_WR);

      fds[0] = (struct pollfd){ has_replies ? STDOUT_FILENO : -1, POLLOUT, 0 };
      fds[1] = (struct pollfd){ has_replies ? -1 : relay->socket, POLLIN, 0 };
      fds[2] = (struct pollfd){ has_requests ? relay->socket : -1, POLLOUT, 0 };
      fds[3] = (struct pollfd){ has_requests || relay->input_ended ? -1 : STDIN_FILENO, POLLIN, 0 };
      fds[4] =
          (struct pollfd){ relay->socket >= 0 ? sb_client_get_fd (relay->client) : -1, POLLIN, 0 };
      poll (fds, G_N_ELEMENTS (fds), -1);

      /* Standard output may block, but takes PIPE_BUF bytes when it is ready. */
      if (fds[0].revents && !drain (&relay->replies, STDOUT_FILENO, PIPE_BUF))
        break;

      has_ended = (fds[1].revents && fill (&relay->replies, relay->socket, sb_ledger_from_daemon,
                                           relay->ledger) == 0) ||
                  (fds[4].revents && sb_client_has_finished (relay->client));
      if (has_ended && !detach (relay, error))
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
  g_auto (Relay) relay = { .socket = -1, .daemon_socket = -1 };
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

  relay.requests = (Flow){ g_string_new (NULL), g_string_new (NULL) };
  relay.replies = (Flow){ g_string_new (NULL), g_string_new (NULL) };
  relay.ledger = sb_ledger_new (relay.requests.queue, relay.replies.queue);
  if (attach (&relay, &error) && run (&relay, &error))
    return EXIT_SUCCESS;

  g_printerr ("sunaba-mcp: %s\n", error->message);
  return EXIT_FAILURE;
}
