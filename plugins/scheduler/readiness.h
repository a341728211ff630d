/* SPDX-License-Identifier: MIT */

/* What is found out before a schedule fires: whether the tool's settings can be read, and which
 * version runs. That is the last approved one, so that an edit which waits for the user does not
 * stop the schedule. If none is approved it is the current one, whose run will say what it lacks.
 */

#pragma once

#include "scheduler/schedule.h"

/* Borrows everything. */
typedef struct
{
  const sunaba_error *error;
  const char *key_problem; /* only looked for if the firing is late */
  gint64 version;          /* 0 after an error */
  SbJson permissions;
  SbJson hosts;
  SbJson input_schema;
  SbJson missing_settings;
  SbJson account_problem;
  gboolean is_approved;
} SbReadiness;

typedef void (*SbReadinessFunc) (SbSchedule *schedule, const SbReadiness *readiness);

/* Calls @func once, later. Until then, schedule->call is a call that can be cancelled. */
void sb_readiness_check (SbSchedule *schedule, SbReadinessFunc func);
