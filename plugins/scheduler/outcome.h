/* SPDX-License-Identifier: MIT */

/* What becomes of a firing: its schedule's last run, and what the user is told. */

#pragma once

#include "scheduler/schedule.h"

/* The last run of a schedule that is about to start one. */
char *sb_outcome_new (gint64 now);

/* Whether the last run has no end yet. */
gboolean sb_outcome_is_open (const SbSchedule *schedule);

/* Stores how @task stands, or that there is none because of @error. Tells the user of a failure. */
void sb_outcome_update (SbSchedule *schedule, SbJson task, const sunaba_error *error);

/* For a change to a listing that comes of no call and no run. */
void sb_announce_change (void);

/* Shows a notification, and writes it to the log for machines with no desktop.
 * @event is one of those in plugins/notify/words.c. @text is for the log, and @cause may be NULL.
 */
void sb_notify (const SbSchedule *schedule, const char *event, const char *text,
                const GError *cause);
