/* SPDX-License-Identifier: MIT */

/* Watches one script's time, processor use and memory from outside. */

#pragma once

#include "daemon/capability/session-plugin.h"
#include "daemon/policy/metadata.h"
#include "sandbox/worker.h"

typedef struct SbWatchdog SbWatchdog;

/* Must free the watchdog. */
typedef void (*SbWatchdogFunc) (const GError *breach, gpointer user_data);

/* The clock starts now. It stands still while the machine sleeps. */
SbWatchdog *sb_watchdog_new (SbWorker *worker, guint cpu_window_s, SbWatchdogFunc func,
                             gpointer user_data);
void sb_watchdog_free (SbWatchdog *watchdog);

/* Stops the clock, and starts it again. */
void sb_watchdog_set_paused (SbWatchdog *watchdog, gboolean paused);

/* Its memory counts from now on. It must outlive the watchdog. */
void sb_watchdog_set_session_plugin (SbWatchdog *watchdog, SbSessionPlugin *session_plugin);

/* The timeout still counts from the start. */
void sb_watchdog_set_limits (SbWatchdog *watchdog, const SbLimits *limits);
