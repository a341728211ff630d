/* SPDX-License-Identifier: MIT */

/* A connection in HTTP/2, and the exchanges that share it. */

#pragma once

#include "network/exchange.h"

/* What RFC 9113 asks every server to allow. */
#define SB_HTTP2_USUAL_STREAMS 100

typedef struct SbHttp2 SbHttp2;

/* Takes @connection. @max_streams holds until the server has named its limit. */
SbHttp2 *sb_http2_new (GSocketConnection *connection, guint max_streams);

/* The connection closes once its exchanges have been freed too. */
void sb_http2_unref (SbHttp2 *session);

guint sb_http2_get_max_streams (const SbHttp2 *session);

/* Whether another exchange can start at once. None ever queues behind a body that is not read. */
gboolean sb_http2_has_room (const SbHttp2 *session);

/* Whether it carries nothing, and can take nothing. */
gboolean sb_http2_is_spent (const SbHttp2 *session);

SbExchange *sb_http2_start (SbHttp2 *session, GCancellable *cancellable);
