/* SPDX-License-Identifier: MIT */

/* One run's connections to one origin. Runs never share a connection. */

#pragma once

#include <libsoup/soup.h>

#include "network/route.h"

typedef struct SbClient SbClient;

/* Both return a client that lives until sb_client_release(), and a moment
 * longer, for the run's next request. The first may return NULL. */
SbClient *sb_client_find (const char *task_id, const SbTarget *target);
SbClient *sb_client_open (const char *task_id, const SbTarget *target, SbRoute *route);
void sb_client_release (SbClient *client);

SoupSession *sb_client_get_session (SbClient *client);
SbRoute *sb_client_get_route (SbClient *client);

void sb_clients_drop_all (void);
