/* SPDX-License-Identifier: MIT */

/* One request and its response on a connection, in either version of HTTP.
 *
 * The head is sent first. After that, one piece of the body may be on its way out while one of the
 * response is awaited. Each step completes exactly once. */

#pragma once

#include "network/message.h"

/* What a failure before the response's head says about the request. */
typedef enum
{
  SB_SETBACK_FINAL,
  SB_SETBACK_STALE,   /* a used connection closed, and the server may have acted or not */
  SB_SETBACK_REFUSED, /* the server has not acted on it */
} SbSetback;

typedef struct SbExchange SbExchange;

/* What a version implements. Each function takes its task. */
typedef struct
{
  void (*send_head) (SbExchange *exchange, const SbHttpMessage *message, const SbTarget *target,
                     GTask *task);
  void (*send_body) (SbExchange *exchange, const char *data, gsize length, gboolean is_last,
                     GTask *task);
  void (*receive) (SbExchange *exchange, GTask *task);
  void (*close) (SbExchange *exchange);
  void (*free) (SbExchange *exchange);
} SbExchangeFuncs;

struct SbExchange
{
  const SbExchangeFuncs *funcs;
  GCancellable *cancellable; /* borrowed, for all of its steps */
  const SbHead *head;        /* NULL until it has been received */
  gboolean is_whole;         /* the response's last byte has been received */
  gboolean declines_body;    /* the server has answered in full, and asked for no more of it */
  gboolean asks_for_http1;
  SbSetback setback;
};

/* What each is given lives until its @callback. A last piece may be empty. */
void sb_exchange_send_head (SbExchange *exchange, const SbHttpMessage *message,
                            const SbTarget *target, GAsyncReadyCallback callback,
                            gpointer user_data);
void sb_exchange_send_body (SbExchange *exchange, const char *data, gsize length, gboolean is_last,
                            GAsyncReadyCallback callback, gpointer user_data);
gboolean sb_exchange_send_finish (GAsyncResult *result, GError **error);

/* Waits for more of the response. The result is the next piece of its body, which may be empty,
 * and is good until the next call. A failure comes after the head and the bytes before it. */
void sb_exchange_receive (SbExchange *exchange, GAsyncReadyCallback callback, gpointer user_data);
GBytes *sb_exchange_receive_finish (GAsyncResult *result, GError **error);

/* Lets go of the connection, once. A server that has not got the whole request can tell. */
void sb_exchange_close (SbExchange *exchange);

/* After closing, and once its steps have completed. */
void sb_exchange_free (SbExchange *exchange);
