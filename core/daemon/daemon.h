/* SPDX-License-Identifier: MIT */

/* The daemon's parts, and its life from start to exit. */

#pragma once

#include "daemon/bus.h"
#include "daemon/history.h"
#include "daemon/queue.h"
#include "daemon/store.h"
#include "files/tree.h"
#include "sandbox/pool.h"
#include "state/config.h"

typedef struct SbServer SbServer;

typedef struct
{
  SbBus *bus;
  SbConfig *config;
  SbStore *store;
  SbHistory *history;
  SbPool *pool;
  SbQueue *queue;
  SbServer *server;
  SbTree *tree;   /* see sb_daemon_get_tree() */
  SbCaller *self; /* of the daemon's own calls */
  int data_folder_fd;
  GPtrArray *plugins;         /* of SbPlugin */
  GPtrArray *removed_plugins; /* which calls and sandboxes may still refer to */
  char *capabilities;         /* JSON, for core/worker/js/runtime/imports.js */
  GHashTable *runs;           /* task id → SbRun, until it ends */
  GHashTable *sandboxes;      /* "CALLER/sandboxId" → SbNamedSandbox */

  GSList *watchers;  /* see changes.h */
  GQueue vault_jobs; /* see vault.h */

  gboolean on_demand;
  gboolean stopping;
  guint n_holds;
  guint idle_timer;
  guint housekeeping;
  gsize history_growth;
  char *installation; /* tells when our files have been replaced */
} SbDaemon;

/* Listens when it returns. A daemon started @on_demand exits when idle. */
SbDaemon *sb_daemon_new (int data_folder_fd, gboolean on_demand, GError **error);

/* Returns after daemon.stop, a signal, or idleness. */
void sb_daemon_run (SbDaemon *daemon);

/* Interrupts the runs that are left. */
void sb_daemon_free (SbDaemon *daemon);

/* The daemon is idle while nothing holds it. */
void sb_daemon_hold (SbDaemon *daemon);
void sb_daemon_release (SbDaemon *daemon);

/* Opens the tree on first use. It stays where it is until the daemon ends. */
SbTree *sb_daemon_get_tree (SbDaemon *daemon, GError **error);

/* The caller's use of that tree, which it keeps. */
SbAccess *sb_daemon_get_access (SbDaemon *daemon, SbCaller *caller, GError **error);

/* Keeps the plugins and the user's data out of a sandbox, wherever they are installed. */
void sb_daemon_hide_own_folders (SbDaemon *daemon, SbLauncher *launcher);

/* Calls whichever plugin has @role. @listener may be NULL. */
void sb_daemon_call_role (SbDaemon *daemon, const char *role, SbJson params,
                          const sunaba_listener *listener, gpointer user_data);

/* Whether an upgrade has replaced the files that this process started from. */
gboolean sb_daemon_is_outdated (SbDaemon *daemon);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDaemon, sb_daemon_free)
