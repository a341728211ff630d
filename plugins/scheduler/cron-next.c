/* SPDX-License-Identifier: MIT */

/* A "wall" time is what the zone's clocks show, counted as if it were UTC. An "interval" is
 * GLib's number for a stretch of real time in which the zone keeps one offset. */

#include <time.h>

#include "scheduler/cron-next.h"

#define MINUTE_S ((gint64) 60)
#define HOUR_S (60 * MINUTE_S)
#define DAY_S (24 * HOUR_S)
#define LAST_YEAR 9998

static gboolean
has (const SbCron *cron, SbCronField field, int value)
{
  return (cron->values[field] >> value & 1) != 0;
}

static gboolean
has_date (const SbCron *cron, const struct tm *date)
{
  gboolean day = has (cron, SB_CRON_DAY, date->tm_mday);
  gboolean weekday = has (cron, SB_CRON_WEEKDAY, date->tm_wday);

  return has (cron, SB_CRON_MONTH, date->tm_mon + 1) &&
         (cron->takes_either_day ? day || weekday : day && weekday);
}

/* The first wall time from @wall on that matches. */
static gint64
find_wall_time (const SbCron *cron, gint64 wall)
{
  struct tm parts;

  while (gmtime_r (&(time_t){ wall }, &parts) != NULL && parts.tm_year + 1900 <= LAST_YEAR)
    {
      gint64 into_hour = parts.tm_min * MINUTE_S + parts.tm_sec;

      if (!has_date (cron, &parts))
        wall += DAY_S - parts.tm_hour * HOUR_S - into_hour;
      else if (!has (cron, SB_CRON_HOUR, parts.tm_hour))
        wall += HOUR_S - into_hour;
      else if (!has (cron, SB_CRON_MINUTE, parts.tm_min) || parts.tm_sec != 0)
        wall += MINUTE_S - parts.tm_sec;
      else
        return wall;
    }

  return SB_NEVER;
}

static int
get_interval (GTimeZone *zone, gint64 time)
{
  return g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, time);
}

/* The first second that is past @interval. GLib does not tell where one ends. */
static gint64
find_end (GTimeZone *zone, int interval, gint64 not_past, gint64 past)
{
  while (past - not_past > 1)
    {
      gint64 middle = not_past + (past - not_past) / 2;

      if (get_interval (zone, middle) > interval)
        past = middle;
      else
        not_past = middle;
    }

  return past;
}

/* Whether the clocks showed @wall already, before they were put back as @interval began. */
static gboolean
is_repeated (GTimeZone *zone, int interval, gint64 wall)
{
  return interval > 0 &&
         get_interval (zone, wall - g_time_zone_get_offset (zone, interval - 1)) < interval;
}

gint64
sb_cron_next (const SbCron *cron, GTimeZone *zone, gint64 after)
{
  int interval = get_interval (zone, after);

  for (;;)
    {
      gint32 offset = g_time_zone_get_offset (zone, interval);
      gint64 wall = find_wall_time (cron, after + 1 + offset);
      gint64 change;

      if (wall == SB_NEVER)
        return SB_NEVER;

      if (get_interval (zone, wall - offset) == interval)
        {
          after = wall - offset;
          if (cron->follows_real_time || !is_repeated (zone, interval, wall))
            return after;
          continue;
        }

      /* The offset changes first. If the clocks jump over the time, it fires as they land. */
      change = find_end (zone, interval, after, wall - offset);
      interval = get_interval (zone, change);
      if (!cron->follows_real_time && wall < change + g_time_zone_get_offset (zone, interval))
        return change;

      after = change - 1;
    }
}
