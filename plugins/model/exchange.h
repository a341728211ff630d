/* SPDX-License-Identifier: MIT */

/* One HTTP request through the network plugin, as blocking calls. */

#pragma once

#include "common/capability.h"

typedef struct SbExchange SbExchange;

/* Returns once the response's head has come. @body, of GBytes, is NULL for a GET. @follow is
 * that of network.request, and may be absent. */
SbExchange *sb_exchange_new (SbJob *job, const char *url, SbJson headers, GPtrArray *body,
                             SbJson follow, GError **error);
void sb_exchange_free (SbExchange *exchange);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbExchange, sb_exchange_free)

int sb_exchange_get_status (SbExchange *exchange);
char *sb_exchange_get_header (SbExchange *exchange, const char *name);

/* Appends what has come. Returns how much: 0 at the end of a whole body, -1 if it broke off. */
gssize sb_exchange_read (SbExchange *exchange, GString *into, GError **error);

/* Stops once @into is over @max_bytes. */
gboolean sb_exchange_read_all (SbExchange *exchange, GString *into, gsize max_bytes,
                               GError **error);

/* The connection's fault, and not a refusal by Sunaba. */
#define SB_CONNECTION_ERROR (sb_connection_error_quark ())
GQuark sb_connection_error_quark (void);
