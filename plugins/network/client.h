/* SPDX-License-Identifier: MIT */

/* One run's connections to one origin. Runs never share a connection. */

#pragma once

#include "network/route.h"

typedef struct SbClient SbClient;

/* Both return a client that lives until sb_client_release(), and a moment
 * longer, for the run's next request. The first may return NULL. */
SbClient *sb_client_find (const char *task_id, const SbTarget *target);
SbClient *sb_client_open (const char *task_id, const SbTarget *target, SbRoute *route);
void sb_client_release (SbClient *client);

SbRoute *sb_client_get_route (SbClient *client);

/* Opens a new connection, with TLS for an https origin. */
void sb_client_connect (SbClient *client, GCancellable *cancellable, GAsyncReadyCallback callback,
                        gpointer user_data);
GSocketConnection *sb_client_connect_finish (GObject *source, GAsyncResult *result, GError **error);

/* Returns a connection that an earlier request left open, or NULL. */
GSocketConnection *sb_client_take_spare (SbClient *client);

/* Each takes @connection. */
void sb_client_keep_spare (SbClient *client, GSocketConnection *connection);
void sb_client_hang_up (GSocketConnection *connection);

void sb_clients_drop_all (void);
