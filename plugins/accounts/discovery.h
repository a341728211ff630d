/* SPDX-License-Identifier: MIT */

/* Finds an issuer's addresses, by RFC 8414 or by OpenID Connect Discovery. */

#pragma once

#include <gio/gio.h>

#include "base/json.h"

/* Either @oauth, with its addresses and its scope filled in, or @error is set. */
typedef void (*SbDiscoveryFunc) (SbJson oauth, const GError *error, gpointer user_data);

void sb_discover (SbJson oauth, GCancellable *cancellable, SbDiscoveryFunc func,
                  gpointer user_data);
