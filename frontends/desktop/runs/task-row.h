/* SPDX-License-Identifier: MIT */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbTaskRow, sb_task_row, SB, TASK_ROW, AdwActionRow)

void sb_task_row_show (SbTaskRow *self, SbJson task);
const char *sb_task_row_get_id (SbTaskRow *self);

/* Makes @list show the array @tasks. Rows stay in place, so a click or the focus is never lost. */
void sb_task_rows_update (GtkWidget *list, SbJson tasks);

/* Hides @bar unless @task tells how far it is. */
void sb_show_progress (GtkProgressBar *bar, SbJson task);
