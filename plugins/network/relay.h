/* SPDX-License-Identifier: MIT */

/* Passes bytes between a caller and a server. Each direction ends by itself.
 *
 * Given the connection's own socket, a sandbox could keep it beyond its run, or
 * connect it somewhere else. GIO's splice cannot pass on the end of one
 * direction, or stop without losing what it has read. */

#pragma once

#include <gio/gio.h>

#include "common/host.h"

typedef struct SbRelay SbRelay;

/* Runs once, from the main loop, and the relay is gone after it. @error is NULL if both
 * directions have ended well, or if the relay was stopped. */
typedef void (*SbRelayDone) (const GError *error, gpointer user_data);

/* Sends @call the events "upload" and "download" with their sockets, and later "upload-ended"
 * and "download-ended" for a direction that has ended well. @server is what is spoken on @socket:
 * the connection, or TLS on it. */
SbRelay *sb_relay_start (sunaba_call *call, GIOStream *server, GSocket *socket,
                         GCancellable *cancellable, SbRelayDone done, gpointer user_data,
                         GError **error);

/* Completes @call once the kernel has all that the caller has written so far, or else fails it.
 * Returns FALSE, and leaves @call alone, if the upload is ending or another such call waits. */
gboolean sb_relay_flush (SbRelay *relay, sunaba_call *call);

/* Reads no more from the server, sends it what the caller has written so far, and ends with the
 * connection left open. Returns FALSE if a direction has ended already. */
gboolean sb_relay_stop (SbRelay *relay);
