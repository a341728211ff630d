/* SPDX-License-Identifier: MIT */

/* Opens a TCP connection for a caller that speaks the protocol itself. */

#pragma once

#include <gio/gio.h>

#include "common/host.h"
#include "network/target.h"

/* Checks @target against the permissions of @call, finds the route, and notes the host in the
 * receipt. Both must live until @callback. */
void sb_raw_connection_open (sunaba_call *call, const SbTarget *target, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data);
GSocketConnection *sb_raw_connection_open_finish (GAsyncResult *result, GError **error);
