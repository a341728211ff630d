/* SPDX-License-Identifier: MIT */

/* Time zones by name, and times as text. */

#pragma once

#include <glib.h>

/* @name is from the tz database, or NULL for the system's zone. The result's identifier is a
 * name that this function takes. */
GTimeZone *sb_zone_find (const char *name, GError **error);

/* Reads RFC 3339. Without an offset the time is in @zone, and a date alone is its midnight. */
gboolean sb_zone_parse_time (GTimeZone *zone, const char *text, gint64 *time, GError **error);

/* Adds @time to JSON, in RFC 3339 with the offset of @zone. */
void sb_zone_add_time (GTimeZone *zone, GString *out, const char *key, gint64 time);
