/* SPDX-License-Identifier: MIT */

/* The pages and dialogs, each in the file of its name. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbActivityPage, sb_activity_page, SB, ACTIVITY_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbToolsPage, sb_tools_page, SB, TOOLS_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbSchedulesPage, sb_schedules_page, SB, SCHEDULES_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbAccessPage, sb_access_page, SB, ACCESS_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbTaskPage, sb_task_page, SB, TASK_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbToolPage, sb_tool_page, SB, TOOL_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbWaitingGroup, sb_waiting_group, SB, WAITING_GROUP, AdwPreferencesGroup)
G_DECLARE_FINAL_TYPE (SbWelcomePage, sb_welcome_page, SB, WELCOME_PAGE, AdwBin)
G_DECLARE_FINAL_TYPE (SbPreferences, sb_preferences, SB, PREFERENCES, AdwPreferencesWindow)

/* Each opens the window, if it is closed. */
void sb_show_task (const char *id);
void sb_repeat_task (const char *id);
void sb_show_tool (const char *name);
void sb_show_welcome (void);
void sb_show_preferences (void);
void sb_show_waiting (void);
void sb_show_approval (const char *name);
void sb_show_question (const char *task);
void sb_show_settings (const char *name);
void sb_show_run_form (const char *name);
void sb_show_schedule (const char *id);
void sb_show_account_renewal (const char *name);
void sb_show_server_renewal (const char *name);

/* @name may be empty. */
void sb_show_new_account (const char *name);
void sb_show_new_server (const char *name);

/* @name may be NULL. */
void sb_show_new_schedule (const char *name);
