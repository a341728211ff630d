/* SPDX-License-Identifier: MIT */

#include "mcp-client/exchange.h"

#include <string.h>

#include "base/bounds.h"

static void
give_up (SbExchange *exchange, SbError code, const char *problem)
{
  if (exchange->problem == NULL)
    exchange->problem = g_error_new_literal (SB_ERROR, code, problem);
  if (exchange->request != NULL)
    sb_http_request_cancel (exchange->request);
}

static void
on_head (guint status, SbJson headers, gpointer user_data)
{
  SbExchange *exchange = user_data;
  g_autofree char *type = sb_http_get_header (headers, "Content-Type");

  exchange->status = status;
  exchange->challenge = sb_http_get_header (headers, "WWW-Authenticate");
  exchange->is_stream =
      status / 100 == 2 && type != NULL && strcasestr (type, "text/event-stream") != NULL;
  exchange->handlers->head (headers, exchange->user_data);
}

/* An event without a message only keeps the stream open, or gives it an id. */
static void
hand_on (SbExchange *exchange, const GString *text)
{
  SbJson message;

  if (sb_json_parse (text->str, text->len, SB_MAX_JSON_DEPTH, &message, NULL))
    exchange->handlers->message (message, exchange->user_data);
}

static void
on_body (const char *data, gsize length, gpointer user_data)
{
  SbExchange *exchange = user_data;
  SbEvents *events = &exchange->events;

  g_string_append_len (exchange->is_stream ? events->input : exchange->body, data, (gssize) length);
  for (GString *next; exchange->problem == NULL && (next = sb_events_next (events)) != NULL;
       g_string_free (next, TRUE))
    hand_on (exchange, next);

  if (exchange->body->len + events->input->len + events->data->len > SB_MAX_PAYLOAD_BYTES)
    give_up (exchange, SB_ERROR_TOO_LARGE, "Its answer is over 64 MB. Ask it for less at a time.");
}

static void
on_done (const GError *error, gpointer user_data)
{
  g_autofree SbExchange *exchange = user_data;

  exchange->request = NULL;
  if (error == NULL && exchange->status / 100 == 2)
    hand_on (exchange, exchange->body);
  exchange->handlers->done (exchange, exchange->problem != NULL ? exchange->problem : error,
                            exchange->user_data);

  sb_events_clear (&exchange->events);
  g_string_free (exchange->body, TRUE);
  g_clear_error (&exchange->problem);
  g_free (exchange->challenge);
}

SbExchange *
sb_exchange_start (const SbHttpOptions *options, const SbExchangeHandlers *handlers,
                   gpointer user_data)
{
  static const SbHttpHandlers own_handlers = { on_head, on_body, on_done };
  SbExchange *exchange = g_new (SbExchange, 1);

  *exchange = (SbExchange){ .events = SB_EVENTS_INIT,
                            .body = g_string_new (NULL),
                            .request = sb_http_request_start (options, &own_handlers, exchange),
                            .handlers = handlers,
                            .user_data = user_data };
  return exchange;
}

void
sb_exchange_cancel (SbExchange *exchange)
{
  give_up (exchange, SB_ERROR_CANCELLED, "The request was cancelled.");
}
