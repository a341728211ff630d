/* SPDX-License-Identifier: MIT */

/* Accepts connections on the loopback addresses, and hands them to a SoupServer.
 *
 * libsoup 3.2 could listen by itself, but it leaks memory for each connection that it accepts, and
 * the descriptor of each that a client closes between requests. A connection that it is handed
 * serves one request. */

#pragma once

#include <libsoup/soup.h>

/* @server must outlive the result, which goes to sb_http_listener_free(). A @port of 0 is replaced
 * by the one that was chosen. */
GSocketService *sb_http_listener_new (SoupServer *server, guint16 *port, gboolean with_ipv6,
                                      GError **error);
void sb_http_listener_free (GSocketService *listener);

/* The socket that @message came by. Borrowed, until the message has finished. */
int sb_http_get_fd (SoupServerMessage *message);
