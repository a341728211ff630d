/* SPDX-License-Identifier: MIT */

/* Opens a connection for HTTP, and agrees on its version. */

#pragma once

#include "network/route.h"

/* HTTP/2 can be offered only with TLS. */
void sb_dial (const SbRoute *route, gboolean is_secure, gboolean offers_http2,
              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GSocketConnection *sb_dial_finish (GObject *source, GAsyncResult *result, GError **error);

gboolean sb_dial_has_chosen_http2 (GSocketConnection *connection);
