/* SPDX-License-Identifier: MIT */

/* Registers Sunaba as an issuer's client, by RFC 7591. */

#pragma once

#include <gio/gio.h>

#include "base/json.h"

/* Either @oauth, now with its client, or @error is set. @client_secret may be absent. */
typedef void (*SbRegistrationFunc) (SbJson oauth, SbJson client_secret, const GError *error,
                                    gpointer user_data);

/* @oauth has a registrationUrl, and must live until @func has run. */
void sb_register (SbJson oauth, const char *redirect_url, GCancellable *cancellable,
                  SbRegistrationFunc func, gpointer user_data);
