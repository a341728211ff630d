/* SPDX-License-Identifier: MIT */

/* The bus on a socket: the one framing that frontends and workers speak.
 *
 * Either side may call. The caller picks the id, and its answers repeat it. */

#pragma once

#include "base/json.h"

#define SB_MAX_FRAME_NAME 64

/* core/worker/js/runtime/bus.js has the same numbers. */
typedef enum
{
  SB_FRAME_CALL = 1, /* name: the method; body: its parameters */
  SB_FRAME_CANCEL,   /* from the caller */
  SB_FRAME_EVENT,    /* name: the event */
  SB_FRAME_RESULT,   /* the last answer */
  SB_FRAME_ERROR,    /* the last answer. name: the code; body: the message, a string */
} SbFrameType;

/* Borrows all that it points to, and its descriptor. */
typedef struct
{
  SbFrameType type;
  guint32 id;
  const char *name;
  SbJson body;
  int fd;             /* or -1 */
  gconstpointer data; /* raw bytes beside the body */
  gsize data_length;
} SbFrame;

typedef struct SbChannel SbChannel;

/* Both may free the channel. */
typedef struct
{
  void (*frame) (const SbFrame *frame, gpointer user_data);

  /* Nothing follows. @error is set if the peer broke the protocol. */
  void (*closed) (const GError *error, gpointer user_data);
} SbChannelHandlers;

/* Takes @fd. */
SbChannel *sb_channel_new (int fd, const SbChannelHandlers *handlers, gpointer user_data);
void sb_channel_free (SbChannel *channel);

/* Skips the JSON check, for a peer that has made it already. */
void sb_channel_trust_peer (SbChannel *channel);

/* A NULL name or an absent body is sent as "" or null. */
void sb_channel_send (SbChannel *channel, const SbFrame *frame);
void sb_channel_send_error (SbChannel *channel, guint32 id, const char *code, const char *message);

/* See sb_stream_wait(). */
void sb_channel_wait (SbChannel *channel);

/* See sb_stream_flush(). */
void sb_channel_flush (SbChannel *channel, int timeout_ms);
