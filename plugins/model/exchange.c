/* SPDX-License-Identifier: MIT */

#include "model/exchange.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/socket.h>

#include "base/bounds.h"
#include "base/cleanup.h"

G_DEFINE_QUARK (sb - connection - error, sb_connection_error)

struct SbExchange
{
  sunaba_call *call; /* NULL once it has ended */
  GError *error;
  char *head;
  int upload; /* the latest, until the body is written to it */
  int sending;
  int download;
};

static void
on_event (const char *name, const sunaba_message *event, void *user_data)
{
  SbExchange *exchange = user_data;

  if (g_str_equal (name, "upload"))
    {
      sb_clear_fd (&exchange->upload);
      exchange->upload = fcntl (event->fd, F_DUPFD_CLOEXEC, 3);
    }
  else if (g_str_equal (name, "response"))
    {
      exchange->download = fcntl (event->fd, F_DUPFD_CLOEXEC, 3);
      exchange->head = sb_json_dup (sb_message_json (event));
    }
}

/* Sunaba's own codes are in lower case. */
static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  SbExchange *exchange = user_data;

  exchange->call = NULL;
  if (error != NULL && g_ascii_islower (error->code[0]))
    exchange->error = sb_error_new_from_code (error->code, error->message);
  else if (error != NULL)
    exchange->error = g_error_new (SB_CONNECTION_ERROR, 0, "%s, %s", error->code, error->message);
}

static gboolean
on_ready (int fd, GIOCondition condition, gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

/* Until @fd is ready, or the daemon has said something. */
static void
wait_for (int fd, GIOCondition condition)
{
  guint source = g_unix_fd_add_full (G_PRIORITY_DEFAULT_IDLE, fd, condition, on_ready, NULL, NULL);

  g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);
}

static gboolean
awaits_head (const SbExchange *exchange)
{
  return exchange->call != NULL && exchange->head == NULL;
}

/* A server may answer before it has read everything. */
static void
send_body (SbExchange *exchange, GPtrArray *body)
{
  sb_clear_fd (&exchange->sending);
  exchange->sending = g_steal_fd (&exchange->upload);

  for (guint i = 0; i < body->len; i++)
    {
      gsize left;
      const char *next = g_bytes_get_data (body->pdata[i], &left);

      while (left > 0 && awaits_head (exchange))
        {
          gssize n = send (exchange->sending, next, left, MSG_NOSIGNAL | MSG_DONTWAIT);

          if (n < 0 && errno != EAGAIN)
            return;
          if (n < 0)
            wait_for (exchange->sending, G_IO_OUT);
          next += MAX (n, 0);
          left -= MAX (n, 0);
        }
    }

  if (awaits_head (exchange))
    shutdown (exchange->sending, SHUT_WR);
}

SbExchange *
sb_exchange_new (SbJob *job, const char *url, SbJson headers, GPtrArray *body, SbJson follow,
                 GError **error)
{
  static const sunaba_listener listener = { on_event, on_done };
  g_autoptr (SbExchange) exchange = g_new (SbExchange, 1);
  g_autoptr (GString) params = sb_json_new ('{');
  gint64 length = 0;

  for (guint i = 0; body != NULL && i < body->len; i++)
    length += (gint64) g_bytes_get_size (body->pdata[i]);

  sb_json_add_string (params, "url", url);
  sb_json_add_string (params, "method", body != NULL ? "POST" : "GET");
  sb_json_add (params, "headers", headers);
  if (body != NULL)
    {
      sb_json_add_int (params, "bodyLength", length);
      sb_json_add (params, "repeatsBody", sb_json_of ("true"));
    }
  if (follow.text != NULL)
    sb_json_add (params, "follow", follow);
  sb_json_close (params, '}');

  *exchange = (SbExchange){ .upload = -1, .sending = -1, .download = -1 };
  exchange->call =
      sb_host_call (job->call, "network.request", sb_json_of_string (params), &listener, exchange);

  /* A redirect, or a request that is turned away, may ask for the body again. */
  while (awaits_head (exchange))
    if (body != NULL && exchange->upload >= 0)
      send_body (exchange, body);
    else
      g_main_context_iteration (NULL, TRUE);

  if (exchange->head != NULL)
    return g_steal_pointer (&exchange);

  g_propagate_error (error, g_steal_pointer (&exchange->error));
  return NULL;
}

void
sb_exchange_free (SbExchange *exchange)
{
  if (exchange->call != NULL)
    sb_host->cancel (exchange->call);
  while (exchange->call != NULL)
    g_main_context_iteration (NULL, TRUE);

  sb_clear_fd (&exchange->upload);
  sb_clear_fd (&exchange->sending);
  sb_clear_fd (&exchange->download);
  g_clear_error (&exchange->error);
  g_free (exchange->head);
  g_free (exchange);
}

int
sb_exchange_get_status (SbExchange *exchange)
{
  return (int) sb_json_to_int (sb_json_get (sb_json_of (exchange->head), "status"), 0);
}

char *
sb_exchange_get_header (SbExchange *exchange, const char *name)
{
  SbJson json;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (exchange->head), "headers"));
       sb_json_next (&iter, NULL, &json);)
    {
      g_auto (GStrv) pair = sb_json_to_strv (json);

      if (g_ascii_strcasecmp (pair[0], name) == 0)
        return g_strdup (pair[1]);
    }

  return NULL;
}

gssize
sb_exchange_read (SbExchange *exchange, GString *into, GError **error)
{
  char chunk[64 * SB_KIB];
  gssize n;

  while ((n = recv (exchange->download, chunk, sizeof chunk, MSG_DONTWAIT)) < 0 && errno == EAGAIN)
    wait_for (exchange->download, G_IO_IN);
  if (n > 0)
    {
      g_string_append_len (into, chunk, n);
      return n;
    }

  /* Only the call's result tells a whole body from one that broke off. */
  while (exchange->call != NULL)
    g_main_context_iteration (NULL, TRUE);
  if (exchange->error == NULL)
    return 0;

  g_propagate_error (error, g_error_copy (exchange->error));
  return -1;
}

gboolean
sb_exchange_read_all (SbExchange *exchange, GString *into, gsize max_bytes, GError **error)
{
  gssize n;

  while ((n = sb_exchange_read (exchange, into, error)) > 0)
    if (into->len > max_bytes)
      return sb_fail (error, SB_ERROR_TOO_LARGE, "The server's reply is over %zu MB.",
                      max_bytes / SB_MIB);

  return n == 0;
}
