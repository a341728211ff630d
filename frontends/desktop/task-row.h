/* SPDX-License-Identifier: MIT */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbTaskRow, sb_task_row, SB, TASK_ROW, AdwActionRow)

void sb_task_row_show (SbTaskRow *self, SbJson task);
const char *sb_task_row_get_id (SbTaskRow *self);

/* For the row at the top of the task's own page. */
void sb_task_row_remove_arrow (SbTaskRow *self);
