/* SPDX-License-Identifier: MIT */

/* A tunnel through an HTTP proxy, opened with CONNECT.
 *
 * It asks for the GProxyAddress's destination, and fails with
 * G_IO_ERROR_PROXY_NOT_ALLOWED only if the proxy's rules refuse the tunnel,
 * never because the destination did. */

#pragma once

#include <gio/gio.h>

/* The protocol to give a GProxyAddress for such a tunnel. */
const char *sb_tunnel_protocol (void);
