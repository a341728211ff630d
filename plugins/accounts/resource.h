/* SPDX-License-Identifier: MIT */

/* Finds who signs users in to an MCP server, by RFC 9728. */

#pragma once

#include "accounts/discovery.h"

/* @oauth has the server's URL as its resource, and any metadataUrl from the server's challenge.
 * Goes on to the issuer's addresses, as sb_discover() does. */
void sb_discover_resource (SbJson oauth, GCancellable *cancellable, SbDiscoveryFunc func,
                           gpointer user_data);
