/* SPDX-License-Identifier: MIT */

/* Finds the route to a target: chooses the proxy, looks the host up, has its
 * addresses checked, and looks the proxy up. */

#pragma once

#include "network/route.h"

/* @target has passed sb_policy_check_host(), and lives until @callback. */
void sb_lookup_route (const SbTarget *target, GCancellable *cancellable,
                      GAsyncReadyCallback callback, gpointer user_data);
SbRoute *sb_lookup_route_finish (GAsyncResult *result, GError **error);
