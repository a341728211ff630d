/* SPDX-License-Identifier: MIT */

/* Wires the layers together, and sees to the daemon's life from start to exit. */

#pragma once

#include <glib.h>

typedef struct SbDaemon SbDaemon;

/* Listens when it returns. A daemon started @on_demand exits when idle. */
SbDaemon *sb_daemon_new (int data_folder_fd, gboolean on_demand, GError **error);

/* Returns after daemon.stop, a signal, or idleness. */
void sb_daemon_run (SbDaemon *daemon);

/* Interrupts the runs that are left. */
void sb_daemon_free (SbDaemon *daemon);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDaemon, sb_daemon_free)
