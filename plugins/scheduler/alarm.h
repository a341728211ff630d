/* SPDX-License-Identifier: MIT */

/* One alarm on the wall clock. It also rings when the clock is set, and when the machine wakes. */

#pragma once

#include <glib.h>

/* Seconds since 1970. */
gint64 sb_now (void);

/* Does nothing if it is open. */
gboolean sb_alarm_open (void (*ring) (void), GError **error);
void sb_alarm_close (void);

/* Replaces the time that was set. G_MAXINT64 is never. */
void sb_alarm_set (gint64 time);
