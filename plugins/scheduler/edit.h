/* SPDX-License-Identifier: MIT */

/* Changing a schedule that is in the timetable. */

#pragma once

#include "scheduler/schedule.h"

/* Fills in from @schedule what @changes, the parameters of scheduler.edit, leave out. The result
 * can be checked as parameters of scheduler.add. */
char *sb_edit_complete (const SbSchedule *schedule, SbJson changes, GError **error);

/* @params are those, once they have passed. */
gboolean sb_edit_apply (SbSchedule *schedule, SbJson params, GError **error);
