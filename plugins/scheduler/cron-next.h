/* SPDX-License-Identifier: MIT */

/* The times at which a cron expression fires, in seconds since 1970. */

#pragma once

#include "base/cron.h"

#define SB_NEVER G_MAXINT64

/* The first firing later than @after, or SB_NEVER past the year 9998. */
gint64 sb_cron_next (const SbCron *cron, GTimeZone *zone, gint64 after);
