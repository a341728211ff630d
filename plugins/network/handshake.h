/* SPDX-License-Identifier: MIT */

/* TLS on a connection that is open already. @options are the "tls" of network.socket. */

#pragma once

#include <gio/gio.h>

#include "base/json.h"
#include "network/target.h"

/* Whether only a server with a certificate for @host, from an authority of the user's, passes. */
gboolean sb_handshake_proves_host (SbJson options, const char *host);

/* @options must live until @callback. */
void sb_handshake (GIOStream *connection, const SbTarget *target, SbJson options,
                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GTlsConnection *sb_handshake_finish (GAsyncResult *result, GError **error);

/* Adds to @out what was agreed on, and the server's certificates. */
void sb_handshake_describe (GTlsConnection *tls, GString *out);
