/* SPDX-License-Identifier: MIT */

/* HTTP/1.1 connections that wait for another request. */

#pragma once

#include <gio/gio.h>

/* A router forgets a silent connection without telling either end. */
#define SB_MAX_SILENCE_US (60 * G_TIME_SPAN_SECOND)

/* Empty when zeroed. */
typedef struct
{
  GQueue queue; /* the newest first */
} SbSpares;

/* Takes @connection. */
void sb_spares_keep (SbSpares *spares, GSocketConnection *connection);

/* Returns NULL if none is fit for use. */
GSocketConnection *sb_spares_take (SbSpares *spares);
void sb_spares_clear (SbSpares *spares);

/* Takes @connection, and ends it without waiting for the server. */
void sb_hang_up (GSocketConnection *connection);
