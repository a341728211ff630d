/* SPDX-License-Identifier: MIT */

/* The daemon's socket, and the frontends that are connected to it. */

#pragma once

#include "daemon/bus/bus.h"
#include "daemon/bus/lifetime.h"

typedef struct SbServer SbServer;

/* The caller must hold the data folder's lock. */
SbServer *sb_server_new (SbBus *bus, SbLifetime *lifetime, int data_folder_fd, GError **error);

/* Removes the socket, and tells each client that its calls were interrupted. */
void sb_server_free (SbServer *server);
