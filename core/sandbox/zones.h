/* SPDX-License-Identifier: MIT */

/* The system's time zones, for the engine. SpiderMonkey has an ICU of its own, whose rules are as
 * old as its release, and which prefers a file zoneinfo64.res to them. */

#pragma once

#include <glib.h>

/* Changes when the system's rules do, or its choice of a zone. */
guint64 sb_zones_get_stamp (void);

/* Returns: (transfer none): that file, until the next call; NULL if the system has no rules. */
GBytes *sb_zones_get_for_icu (void);
