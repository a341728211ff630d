/* SPDX-License-Identifier: MIT */

/* Finds an issuer's addresses, by RFC 8414 or by OpenID Connect Discovery. */

#pragma once

#include <gio/gio.h>

#include "base/json.h"

#define SB_OWN_CLIENT_ADVICE                                                                       \
  "Register an app with the provider, with the redirect http://127.0.0.1/callback, and give it as --client-id."

/* Either @oauth, with its addresses and its scope filled in, or @error is set. */
typedef void (*SbDiscoveryFunc) (SbJson oauth, const GError *error, gpointer user_data);

void sb_discover (SbJson oauth, GCancellable *cancellable, SbDiscoveryFunc func,
                  gpointer user_data);

/* A final slash makes no difference. */
gboolean sb_is_same_issuer (const char *a, const char *b);
