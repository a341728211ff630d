/* SPDX-License-Identifier: MIT */

/* The core's own bus methods. manifest.json describes them. */

#pragma once

#include "daemon/daemon.h"

/* Answers at once: adds members to @out, an open object, or fails. */
typedef gboolean SbQuickMethod (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                                GError **error);

/* Unless it fails, it ends @call itself, now or later. */
typedef gboolean SbSlowMethod (SbDaemon *daemon, SbCall *call, SbJson params, GError **error);

void sb_methods_register (SbDaemon *daemon);

/* methods-daemon.c */
SbQuickMethod sb_method_daemon_hello, sb_method_daemon_stop, sb_method_bus_describe;
SbQuickMethod sb_method_config_list, sb_method_config_get, sb_method_config_set,
    sb_method_guide_get;

/* methods-tools.c */
SbSlowMethod sb_method_tools_install;
SbQuickMethod sb_method_tools_uninstall, sb_method_tools_rollback, sb_method_tools_get,
    sb_method_tools_list;

/* methods-runs.c */
SbSlowMethod sb_method_runs_start, sb_method_runs_enqueue, sb_method_runs_eval,
    sb_method_tasks_wait;
SbQuickMethod sb_method_tasks_list, sb_method_tasks_cancel;
