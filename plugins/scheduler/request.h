/* SPDX-License-Identifier: MIT */

/* From the parameters of scheduler.add to a schedule that has passed every check. */

#pragma once

#include "scheduler/schedule.h"

/* One that is not in the timetable yet. This checks what needs no other call. */
SbSchedule *sb_request_read (SbJson params, GError **error);

/* Also checks the tool, its arguments and a watch's folder. It either fails @call or calls @func.
 */
void sb_request_check (sunaba_call *call, SbJson params,
                       void (*func) (sunaba_call *call, SbJson params));
