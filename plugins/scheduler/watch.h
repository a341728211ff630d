/* SPDX-License-Identifier: MIT */

/* Follows one watch's folder, and records which files are due. firing.c hands them to the tool. */

#pragma once

#include "scheduler/schedule.h"

/* @func runs after each look at the folder, and once a watch that was stopped is gone. */
SbWatch *sb_watch_start (SbSchedule *schedule, void (*func) (void));

/* Frees it, now or once its work has been cut short. */
void sb_watch_stop (SbWatch *watch);

/* For when its folder may have been shared or unshared. */
void sb_watch_locate (SbWatch *watch);

/* Whether it is still noting what was there before. */
gboolean sb_watch_is_starting (const SbWatch *watch);

/* Those that have been stopped and are not gone yet count too. */
guint sb_watch_count (void);
