/* SPDX-License-Identifier: MIT */

/* A host name that stands for addresses that have been checked already.
 *
 * TLS still verifies the name, but nothing looks it up again. A second lookup
 * could be answered with a private address (DNS rebinding). */

#pragma once

#include <gio/gio.h>

/* Keeps @addresses, which are of GSocketAddress, and may lead through a proxy. */
GSocketConnectable *sb_pinned_address_new (const char *host, guint16 port, GPtrArray *addresses);
