/* SPDX-License-Identifier: MIT */

/* What is wrong with a schedule, which is an entry of scheduler.list. */

#pragma once

#include "base/json.h"

/* Returns: (nullable): a sentence or two on one line, if it is failing or held back. */
char *sb_schedule_describe_problem (SbJson schedule);

/* The command that deals with that. */
char *sb_schedule_advise (SbJson schedule);
