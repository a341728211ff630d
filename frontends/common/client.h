/* SPDX-License-Identifier: MIT */

/* A frontend's connection to the daemon, which it starts if need be. It waits by
 * running the thread's default main context. */

#pragma once

#include "base/json.h"

typedef struct SbClient SbClient;

typedef void (*SbEventFunc) (const char *name, SbJson event, gpointer user_data);

/* Starts a daemon if none runs, and replaces an idle one that is outdated. */
SbClient *sb_client_connect (GError **error);
void sb_client_free (SbClient *client);

/* For a thread other than the main one: connects, runs @func, and disconnects. */
gboolean sb_client_use_in_thread (gboolean (*func) (SbClient *client, gpointer user_data,
                                                    GError **error),
                                  gpointer user_data, GError **error);

/* A connection to a daemon that runs, for a frontend with many calls open at once. Or -1. */
int sb_connect_socket (GError **error);

/* Returns: (nullable): what is wrong with config.ini. */
const char *sb_client_get_config_problem (SbClient *client);

/* One call is open at a time. Borrows @fd, which may be -1. */
void sb_client_start (SbClient *client, const char *method, SbJson params, int fd);
void sb_client_start_with_data (SbClient *client, const char *method, SbJson params,
                                gconstpointer data, gsize length);
void sb_client_cancel (SbClient *client);

/* The descriptor that came with the last result, or -1. */
int sb_client_take_fd (SbClient *client);

/* Waits for the call's result, as JSON. @on_event may be NULL. */
char *sb_client_finish (SbClient *client, SbEventFunc on_event, gpointer user_data, GError **error);

char *sb_client_call (SbClient *client, const char *method, SbJson params, GError **error);

/* For a frontend with a loop of its own. When the descriptor is readable, it asks
 * whether sb_client_finish() would return at once. */
int sb_client_get_fd (SbClient *client);
gboolean sb_client_has_finished (SbClient *client);

/* Stops the daemon and waits for it to end, without ever starting one. */
gboolean sb_client_stop_daemon (gboolean *was_running, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbClient, sb_client_free)
