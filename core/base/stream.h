/* SPDX-License-Identifier: MIT */

/* A buffered Unix stream socket on the thread's default main context. */

#pragma once

#include <glib.h>
#include <sys/uio.h>

typedef struct SbStream SbStream;

/* Both may free the stream, but must not run its main context. Neither runs from inside a function
 * here but sb_stream_wait(). */
typedef struct
{
  /* Handles at most one message from the start of @data, and returns its
   * length, or 0 to wait for more bytes. */
  gsize (*input) (const char *data, gsize length, gpointer user_data);

  /* The peer has stopped writing, or with @broken, reading too. */
  void (*ended) (gboolean broken, gpointer user_data);
} SbStreamHandlers;

/* Takes @fd. */
SbStream *sb_stream_new (int fd, const SbStreamHandlers *handlers, gpointer user_data);
void sb_stream_free (SbStream *stream);

/* Sends @parts, and a copy of @fd unless that is -1. What the socket does not
 * take at once is queued; a peer that lets too much queue up is dropped. */
void sb_stream_write (SbStream *stream, const struct iovec *parts, gsize n_parts, int fd);

/* Blocks until the queue is empty, or nothing was sent for @timeout_ms. */
void sb_stream_flush (SbStream *stream, int timeout_ms);

/* Blocks until there is input, and hands it on as the main loop would. Not for use in a handler. */
void sb_stream_wait (SbStream *stream);

/* Sends end-of-file once the queue is empty. */
void sb_stream_finish (SbStream *stream);

/* The oldest descriptor received and not yet taken, or -1. */
int sb_stream_take_fd (SbStream *stream);
