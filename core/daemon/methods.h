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
SbQuickMethod sb_method_config_list, sb_method_config_get, sb_method_guide_get;
SbSlowMethod sb_method_config_set;

/* methods-tools.c */
SbSlowMethod sb_method_tools_install, sb_method_tools_uninstall;
SbQuickMethod sb_method_tools_rollback, sb_method_tools_get, sb_method_tools_list;

/* methods-runs.c */
SbSlowMethod sb_method_runs_start, sb_method_runs_enqueue, sb_method_runs_eval,
    sb_method_tasks_wait;
SbQuickMethod sb_method_tasks_list, sb_method_tasks_cancel;

/* Sends @call the event "task" now, and ends it when @run ends. */
void sb_methods_follow_run (SbRun *run, SbCall *call);

/* methods-files.c */
SbSlowMethod sb_method_files_read, sb_method_files_upload, sb_method_files_view,
    sb_method_files_open, sb_method_files_reopen;
SbQuickMethod sb_method_files_stat, sb_method_files_list, sb_method_files_put,
    sb_method_files_begin_task, sb_method_files_end_task;
SbQuickMethod sb_method_files_write, sb_method_files_adjust, sb_method_files_close,
    sb_method_files_mkdir, sb_method_files_remove;
SbQuickMethod sb_method_files_rename, sb_method_files_root, sb_method_files_usage,
    sb_method_files_share;

/* methods-parcels.c */
SbQuickMethod sb_method_parcels_append;
SbSlowMethod sb_method_parcels_take;

/* methods-plugins.c */
SbQuickMethod sb_method_plugins_check_id, sb_method_plugins_list, sb_method_plugins_remove;
SbSlowMethod sb_method_plugins_install;

/* methods-roles.c */
SbSlowMethod sb_method_plugins_call_role;

/* methods-session.c */
SbSlowMethod sb_method_vault_swap_session;

/* methods-unattended.c */
SbSlowMethod sb_method_unattended_check, sb_method_unattended_check_arguments;
SbSlowMethod sb_method_unattended_run;

/* methods-undo.c */
SbSlowMethod sb_method_tasks_undo;
SbQuickMethod sb_method_files_purge, sb_method_tools_purge;

/* methods-settings.c */
SbSlowMethod sb_method_settings_set, sb_method_settings_values, sb_method_settings_unset;
SbQuickMethod sb_method_settings_describe;

/* methods-state.c */
SbSlowMethod sb_method_vault_get, sb_method_vault_keep_session, sb_method_vault_set;
SbSlowMethod sb_method_state_get, sb_method_state_set;
SbQuickMethod sb_method_vault_mask;

/* methods-approval.c */
SbQuickMethod sb_method_approvals_list, sb_method_approvals_describe, sb_method_approvals_grant;
SbQuickMethod sb_method_approvals_answer, sb_method_approvals_deny;

/* changes.c */
SbSlowMethod sb_method_changes_watch;

/* methods-doctor.c */
SbSlowMethod sb_method_doctor_check;
