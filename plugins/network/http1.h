/* SPDX-License-Identifier: MIT */

/* An exchange in HTTP/1.1, which has its connection to itself. */

#pragma once

#include "network/exchange.h"
#include "network/spares.h"

/* Takes @connection. On closing, it goes to @spares if another request may follow.
 * @is_relayed is for a proxy that reads the request. */
SbExchange *sb_http1_start (GSocketConnection *connection, SbSpares *spares, gboolean is_relayed,
                            GCancellable *cancellable);
