/* SPDX-License-Identifier: MIT */

/* Moves bytes between a connection and nghttp2, whose callbacks it runs from the main loop.
 * It always reads: flow control, not the socket, holds a server back. */

#pragma once

#include <gio/gio.h>
#include <nghttp2/nghttp2.h>

typedef struct SbWire SbWire;

/* Nothing more will be read or written. */
typedef void (*SbWireEnded) (const GError *error, gpointer user_data);

/* Takes @connection. @framer lives until sb_wire_close(). */
SbWire *sb_wire_new (GSocketConnection *connection, nghttp2_session *framer, SbWireEnded on_ended,
                     gpointer user_data);

/* Soon sends what has been submitted to the framer. */
void sb_wire_flush (SbWire *wire);

/* When the server last sent anything, on the monotonic clock. */
gint64 sb_wire_get_heard_us (const SbWire *wire);

/* Hangs up and frees @wire, with no callback. */
void sb_wire_close (SbWire *wire);
