/* SPDX-License-Identifier: MIT */

/* Reads one file of the tz database, as RFC 9636 describes it. */

#pragma once

#include <glib.h>

typedef struct
{
  gint64 start_s;  /* since 1970; not used in a zone's first period */
  gint32 offset_s; /* east of Greenwich */
  gboolean is_dst;
} SbPeriod;

/* A change of the clocks that comes every year. */
typedef struct
{
  int month;       /* from 1 */
  int day;         /* of the month */
  int weekday;     /* the first such on or after that day, from 1 for Sunday; or 0 for the day */
  gint32 time_s;   /* on the clock before the change, from 0 to 24 hours */
  gint32 offset_s; /* after the change */
} SbYearlyChange;

typedef struct
{
  GArray *periods; /* of SbPeriod, in order; at least one */
  int first_year;  /* from which only the yearly changes hold, or 0 if there are none */
  SbYearlyChange to_dst;
  SbYearlyChange to_standard;
} SbTzif;

/* Returns NULL if the file is missing or damaged. */
SbTzif *sb_tzif_read (const char *path);
void sb_tzif_free (SbTzif *zone);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbTzif, sb_tzif_free)
