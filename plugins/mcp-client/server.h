/* SPDX-License-Identifier: MIT */

/* A server's life cycle: it is started and listed when it is needed, and stopped when it is idle.
 */

#pragma once

#include "mcp-client/connection.h"

typedef struct
{
  char *name;
  SbConnection *connection; /* or NULL */
  SbListing *listing;       /* of that connection, or NULL */
  char *revision;           /* what the core calls that listing, as JSON */

  /* Of the last attempt to make it ready. */
  gboolean is_busy;
  gint64 started_us;
  gint64 ended_us;
  GError *failure;

  /* For server.c alone. */
  GQueue waiters;
  gboolean is_outdated;
  gboolean may_repeat;
  gboolean is_forgotten;
  guint idle_timer;
  guint change_timer;
} SbServer;

/* Its owner keeps it in place. */
typedef struct
{
  /* Without @error, the server has its connection, listing and revision. */
  void (*func) (SbServer *server, const GError *error, gpointer user_data);
  gpointer user_data;
  SbServer *server; /* while it waits */
} SbWaiter;

/* Borrowed, until control returns to the main loop. The vault is asked only once it is prepared. */
SbServer *sb_server_get (const char *name);

/* Whether it can be called at once. */
gboolean sb_server_is_ready (SbServer *server);

/* Connects if need be, lists its tools, and offers them to the core, unless that is under way. It
 * goes on if @waiter leaves. Its function runs after this has returned. */
void sb_server_prepare (SbServer *server, SbWaiter *waiter);
void sb_waiter_leave (SbWaiter *waiter);

/* The next call gets a new connection, if @connection is still the server's. */
void sb_server_retire (SbServer *server, SbConnection *connection);

/* The next call waits for a new listing. */
void sb_server_outdate (SbServer *server);

/* The user has changed or removed it. Its calls fail. */
void sb_server_forget (const char *name);

/* Forgets all, and starts no more. */
void sb_servers_stop (void);
