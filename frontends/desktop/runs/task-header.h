/* SPDX-License-Identifier: MIT */

/* The top of a run's page: what it did, how it stands, and what the user can do about it. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbTaskHeader, sb_task_header, SB, TASK_HEADER, GtkBox)

/* What is known of the run. Each part but the first may be absent. */
typedef struct
{
  SbJson task;      /* from tasks.describe */
  SbJson output;    /* from tasks.wait */
  SbJson rehearsal; /* from tasks.changes */
  SbJson waiting;   /* its item of waiting.list */
} SbTaskView;

void sb_task_header_show (SbTaskHeader *self, const SbTaskView *view);

/* Shows a progress event at once. */
void sb_task_header_show_progress (SbTaskHeader *self, SbJson task);
