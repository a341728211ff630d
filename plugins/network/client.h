/* SPDX-License-Identifier: MIT */

/* One run's connections to one origin. Runs never share a connection. */

#pragma once

#include "network/exchange.h"
#include "network/route.h"

typedef struct SbClient SbClient;

/* Both return a client that lives until sb_client_release(), and a moment
 * longer, for the run's next request. The first may return NULL. */
SbClient *sb_client_find (const char *task_id, const SbTarget *target);
SbClient *sb_client_open (const char *task_id, const SbTarget *target, SbRoute *route);
void sb_client_release (SbClient *client);

SbRoute *sb_client_get_route (SbClient *client);

/* Finds a connection for @message, or opens one, with TLS for an https origin. @wants_new rules out
 * those that have carried another request. @client and @message live until @callback. */
void sb_client_start_exchange (SbClient *client, const SbHttpMessage *message, gboolean wants_new,
                               GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data);

/* The exchange has to be closed before the client is released. */
SbExchange *sb_client_start_exchange_finish (GAsyncResult *result, GError **error);

/* Later exchanges are in HTTP/1.1. */
void sb_client_forgo_http2 (SbClient *client);

void sb_clients_drop_all (void);
