/* SPDX-License-Identifier: MIT */

/* One process of a server, or one session with it, and what it sends of its own accord. */

#pragma once

#include "mcp-client/elicitations.h"
#include "mcp-client/listing.h"

/* Counted: each call holds it, so it can be replaced without failing them. The last reference
 * closes it. */
typedef struct
{
  SbRpc *rpc;
  SbElicitations elicitations;
  GSourceOnceFunc on_tools_changed; /* may be NULL */
  gpointer user_data;
  guint n_calls;
  gint64 used_us; /* when the last call ended */

  gboolean has_shaken_hands;
  gboolean announces_changes;
  gint64 subscription; /* the ids of those requests while they are open */
  gint64 ping;
  gboolean is_subscribed;
} SbConnection;

SbConnection *sb_connection_new (SbDefinition *definition);
SbConnection *sb_connection_ref (SbConnection *connection);
void sb_connection_unref (SbConnection *connection);

/* The first time, this starts the server. One listing may be under way at a time. */
void sb_connection_list (SbConnection *connection, SbListingFunc func, gpointer user_data);

/* After a timeout: closes it if the server no longer answers at all, so that it is started again.
 */
void sb_connection_close_if_hung (SbConnection *connection);
