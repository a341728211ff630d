/* SPDX-License-Identifier: MIT */

/* An exchange in HTTP/2. Its connection tells it what has come, from within nghttp2's callbacks.
 * Its steps complete later, from the main loop, so that their callers may use nghttp2 again. */

#pragma once

#include "network/exchange.h"
#include "network/http2-wire.h"

/* What the streams of a connection share. */
typedef struct
{
  nghttp2_session *framer;
  SbWire *wire;
  GQueue streams;      /* of SbStream: those that take up a place, the oldest first */
  GHashTable *by_id;   /* those of them that the framer knows */
  gboolean is_greeted; /* the server's settings have come */
  gint64 given_up_us;  /* when a request was last dropped after a long silence */
} SbStreams;

typedef struct SbStream SbStream;

/* Takes a reference to @shared, which @release gives back. */
SbExchange *sb_stream_new (SbStreams *shared, GDestroyNotify release, GCancellable *cancellable);

/* Each of these does nothing if @stream is NULL, as it is once it has ended. */
void sb_stream_take_field (SbStream *stream, const char *name, const char *value);
void sb_stream_take_data (SbStream *stream, const guint8 *data, gsize length);

/* For a frame of HEADERS or DATA that has come whole, and has passed nghttp2's checks. */
void sb_stream_take_frame (SbStream *stream, const nghttp2_frame *frame);
void sb_stream_note_head_sent (SbStream *stream);

/* The server has named its limit. A request that is yet to be sent goes if it @fits. */
void sb_stream_admit (SbStream *stream, gboolean fits);

/* Gives up its place. @code is HTTP/2's, and @error counts unless the response is whole. */
void sb_stream_end (SbStream *stream, guint32 code, const GError *error);

/* The same, as its connection has ended. */
void sb_stream_cut (SbStream *stream, gboolean asks_for_http1, const GError *error);

/* The same, as the server's response has @what. The server is told. */
void sb_stream_reject (SbStream *stream, const char *what);
