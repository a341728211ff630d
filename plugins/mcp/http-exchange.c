/* SPDX-License-Identifier: MIT */

#include "mcp/http-exchange.h"

#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "common/http-listener.h"
#include "mcp/request.h"

/* Node's fetch gives up on a stream that is silent for five minutes. */
#define KEEP_ALIVE_S 60

typedef enum
{
  STATE_WAITING,
  STATE_STREAMING,
  STATE_ENDED,
} State;

struct SbExchange
{
  SoupServerMessage *message;
  gboolean is_modern;
  State state;
  guint n_holds;
  guint socket_watch;
  guint keep_alive;
  void (*on_gone) (SbExchange *exchange, gpointer user_data);
  gpointer user_data;
};

static void
set_json (SoupServerMessage *message, guint status, const GString *json)
{
  soup_server_message_set_status (message, status, NULL);
  soup_server_message_set_response (message, "application/json", SOUP_MEMORY_COPY, json->str,
                                    json->len);
}

void
sb_http_fail (SoupServerMessage *message, guint status, SbJson id, int code, const char *text)
{
  g_autoptr (GString) json = sb_json_new ('{');

  sb_json_add_string (json, "jsonrpc", "2.0");
  sb_json_add (json, "id", id.text != NULL ? id : sb_json_of ("null"));
  sb_json_open (json, "error", '{');
  sb_json_add_int (json, "code", code);
  sb_json_add_string (json, "message", text);
  sb_json_close (json, '}');
  sb_json_close (json, '}');
  set_json (message, status, json);
}

void
sb_http_refuse (SoupServerMessage *message, guint status, const char *text)
{
  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
  sb_http_fail (message, status, SB_JSON_NONE, SB_RPC_INVALID_REQUEST, text);
}

static void
stop_watching (SbExchange *exchange)
{
  exchange->state = STATE_ENDED;
  sb_clear_source (&exchange->socket_watch);
  sb_clear_source (&exchange->keep_alive);
  g_signal_handlers_disconnect_by_data (exchange->message, exchange);
}

static void
end_response (SbExchange *exchange)
{
  if (exchange->state == STATE_WAITING && soup_server_message_get_status (exchange->message) == 0)
    soup_server_message_set_status (exchange->message, SOUP_STATUS_ACCEPTED, NULL);
  if (exchange->state == STATE_STREAMING)
    soup_message_body_complete (soup_server_message_get_response_body (exchange->message));
  if (exchange->state != STATE_ENDED)
    soup_server_message_unpause (exchange->message);

  stop_watching (exchange);
}

static void
tell_gone (SbExchange *exchange)
{
  sb_exchange_hold (exchange);
  if (exchange->on_gone != NULL)
    exchange->on_gone (exchange, exchange->user_data);
  sb_exchange_release (exchange);
}

static void
on_finished (SoupServerMessage *message, gpointer exchange)
{
  stop_watching (exchange);
  tell_gone (exchange);
}

/* libsoup notices a client that has left only when it next writes. */
static gboolean
on_hang_up (int fd, GIOCondition condition, gpointer user_data)
{
  SbExchange *exchange = user_data;
  char byte;

  exchange->socket_watch = 0;
  if (recv (fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) <= 0)
    {
      end_response (exchange);
      tell_gone (exchange);
    }

  return G_SOURCE_REMOVE;
}

SbExchange *
sb_exchange_new (SoupServerMessage *message, gboolean is_modern)
{
  SbExchange *exchange = g_new (SbExchange, 1);
  int fd = sb_http_get_fd (message);

  *exchange = (SbExchange){ g_object_ref (message), is_modern, STATE_WAITING, 1,
                            g_unix_fd_add (fd, G_IO_IN | G_IO_HUP, on_hang_up, exchange) };
  g_signal_connect (message, "finished", G_CALLBACK (on_finished), exchange);
  soup_server_message_pause (message);
  return exchange;
}

void
sb_exchange_hold (gpointer exchange)
{
  ((SbExchange *) exchange)->n_holds++;
}

void
sb_exchange_release (gpointer data)
{
  SbExchange *exchange = data;

  if (--exchange->n_holds > 0)
    return;

  end_response (exchange);
  g_object_unref (exchange->message);
  g_free (exchange);
}

SoupServerMessage *
sb_exchange_get_message (SbExchange *exchange)
{
  return exchange->message;
}

void
sb_exchange_on_gone (SbExchange *exchange, void (*func) (SbExchange *exchange, gpointer user_data),
                     gpointer user_data)
{
  exchange->on_gone = func;
  exchange->user_data = user_data;
}

static void
write_chunk (SbExchange *exchange, const char *text)
{
  soup_message_body_append (soup_server_message_get_response_body (exchange->message),
                            SOUP_MEMORY_COPY, text, strlen (text));
  soup_server_message_unpause (exchange->message);
}

static gboolean
keep_alive (gpointer exchange)
{
  write_chunk (exchange, ":\n\n");
  return G_SOURCE_CONTINUE;
}

void
sb_exchange_start_stream (SbExchange *exchange)
{
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (exchange->message);

  exchange->state = STATE_STREAMING;
  exchange->keep_alive = g_timeout_add_seconds (KEEP_ALIVE_S, keep_alive, exchange);
  soup_server_message_set_status (exchange->message, SOUP_STATUS_OK, NULL);
  soup_message_headers_set_encoding (headers, SOUP_ENCODING_CHUNKED);
  soup_message_headers_replace (headers, "Content-Type", "text/event-stream");
  soup_message_headers_replace (headers, "Cache-Control", "no-store");
  soup_message_body_set_accumulate (soup_server_message_get_response_body (exchange->message),
                                    FALSE);
  keep_alive (exchange);
}

static guint
status_of (SbExchange *exchange, SbJson error)
{
  switch (sb_json_to_int (sb_json_get (error, "code"), 0))
    {
    case SB_RPC_METHOD_NOT_FOUND:
      return exchange->is_modern ? SOUP_STATUS_NOT_FOUND : SOUP_STATUS_OK;
    case SB_RPC_PARSE_ERROR:
    case SB_RPC_INVALID_REQUEST:
    case SB_RPC_MISSING_CAPABILITY:
    case SB_RPC_UNSUPPORTED_VERSION:
      return SOUP_STATUS_BAD_REQUEST;
    default:
      return SOUP_STATUS_OK;
    }
}

static gboolean
accepts_stream (SbExchange *exchange)
{
  const char *accepted = soup_message_headers_get_list (
      soup_server_message_get_request_headers (exchange->message), "Accept");

  return accepted != NULL && strstr (accepted, "text/event-stream") != NULL;
}

void
sb_exchange_send (GString *json, gpointer data)
{
  SbExchange *exchange = data;
  SbJson method, error;

  sb_json_unpack (sb_json_of_string (json), "method", &method, "error", &error, NULL);
  if (exchange->state == STATE_WAITING && method.text == NULL)
    {
      set_json (exchange->message, status_of (exchange, error), json);
      end_response (exchange);
    }
  else if (exchange->state == STATE_WAITING && accepts_stream (exchange))
    sb_exchange_start_stream (exchange);

  /* A line break in JSON is only ever space between values. */
  if (exchange->state == STATE_STREAMING)
    {
      g_strdelimit (json->str, "\r\n", ' ');
      write_chunk (
          exchange,
          g_string_append (g_string_prepend (json, "event: message\ndata: "), "\n\n")->str);
    }
}
