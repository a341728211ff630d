/* SPDX-License-Identifier: MIT */

/* A card for each schedule: when it runs, how it last went, and what holds it up. */

#pragma once

#include "desktop/widgets.h"

G_DECLARE_FINAL_TYPE (SbScheduleList, sb_schedule_list, SB, SCHEDULE_LIST, GtkBox)

/* Has @page call @refresh whenever its schedules may read differently. */
void sb_watch_schedules (GtkWidget *page, void (*refresh) (gpointer page));

/* Shows at most @limit of those in @listing, from scheduler.list, and with a @tool only its own.
 * Returns how many there are. */
guint sb_schedule_list_show (SbScheduleList *self, SbJson listing, const char *tool, guint limit);
