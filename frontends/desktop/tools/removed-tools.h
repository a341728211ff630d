/* SPDX-License-Identifier: MIT */

/* Removing a tool, and bringing it back. */

#pragma once

#include "desktop/widgets.h"

/* Asks first, and then offers Undo in a toast. @page is in the window. */
void sb_remove_tool (GtkWidget *page, const char *name);

/* Takes the task that removed it. */
void sb_restore_tool (const char *task_id);

/* Fills a boxed list from the result of tools.list-removed, with those whose name has @query. */
void sb_list_show_removed_tools (GtkWidget *list, SbJson result, const char *query);
