/* SPDX-License-Identifier: MIT */

/* One HTTP request and its response: a JSON body, or a stream of events once
 * anything has to come before the answer. */

#pragma once

#include <libsoup/soup.h>

#include "base/json.h"

typedef struct SbExchange SbExchange;

/* Answers at once, with a JSON-RPC error. @id may be absent. */
void sb_http_fail (SoupServerMessage *message, guint status, SbJson id, int code, const char *text);
void sb_http_refuse (SoupServerMessage *message, guint status, const char *text);

/* The response ends when the last hold is released, and the exchange starts with one.
 * With @is_modern, an error's code decides the status. */
SbExchange *sb_exchange_new (SoupServerMessage *message, gboolean is_modern);
void sb_exchange_hold (gpointer exchange);
void sb_exchange_release (gpointer exchange);

SoupServerMessage *sb_exchange_get_message (SbExchange *exchange);

/* @func runs if the client hangs up while the exchange is held. */
void sb_exchange_on_gone (SbExchange *exchange,
                          void (*func) (SbExchange *exchange, gpointer user_data),
                          gpointer user_data);

void sb_exchange_start_stream (SbExchange *exchange);
void sb_exchange_send (GString *json, gpointer exchange);
