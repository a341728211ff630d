/* SPDX-License-Identifier: MIT */

/* Keeps a watch going for each schedule on a folder that is not paused. */

#pragma once

#include "scheduler/schedule.h"

/* Call it after any change to the timetable. Returns whether it has started one. */
gboolean sb_watches_update (void);

/* Stops the watch of @schedule, if it has one. The next update starts another. */
void sb_watches_drop (SbSchedule *schedule);

/* Completes @call with @result once every watch has noted what was there before, so that a file
 * which arrives after the answer fires. */
void sb_watches_complete (sunaba_call *call, SbJson result);

/* Stops them for good, and completes @call once they are gone. */
void sb_watches_stop (sunaba_call *call);
