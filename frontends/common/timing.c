/* SPDX-License-Identifier: MIT */

#include "common/timing.h"

#include <string.h>

#include "base/cron.h"

static char *
write_weekdays (guint weekdays)
{
  static const char *const names[] = { "sun", "mon", "tue", "wed", "thu", "fri", "sat" };
  GString *text;

  if (weekdays == SB_EVERY_DAY || weekdays == SB_WEEKDAYS)
    return g_strdup (weekdays == SB_EVERY_DAY ? "*" : "mon-fri");

  text = g_string_new (NULL);
  for (guint day = 0; day < G_N_ELEMENTS (names); day++)
    if (weekdays >> day & 1)
      g_string_append_printf (text, "%s%s", text->len > 0 ? "," : "", names[day]);
  return g_string_free (text, FALSE);
}

char *
sb_timing_write (const SbTiming *timing)
{
  g_autofree char *weekdays = write_weekdays (timing->weekdays);
  g_autofree char *every =
      timing->step > 1 ? g_strdup_printf ("*/%u", timing->step) : g_strdup ("*");

  if (timing->kind == SB_TIMING_DAYS)
    return g_strdup_printf ("%u %u * * %s", timing->minute, timing->hour, weekdays);
  if (timing->kind == SB_TIMING_MONTHLY)
    return g_strdup_printf ("%u %u %u * *", timing->minute, timing->hour, timing->day);
  if (timing->kind == SB_TIMING_MINUTES)
    return g_strdup_printf ("%s * * * *", every);

  return g_strdup_printf ("%u %s * * *", timing->minute, every);
}

static guint
count (const SbCron *cron, SbCronField field)
{
  return (guint) __builtin_popcountll (cron->values[field]);
}

static guint
get_first (const SbCron *cron, SbCronField field)
{
  return (guint) __builtin_ctzll (cron->values[field]);
}

/* The only timing that could match. */
static SbTiming
guess (const SbCron *cron)
{
  guint minute = get_first (cron, SB_CRON_MINUTE);
  guint hour = get_first (cron, SB_CRON_HOUR);

  if (count (cron, SB_CRON_MINUTE) > 1)
    return (SbTiming){ SB_TIMING_MINUTES, .step = 60 / count (cron, SB_CRON_MINUTE) };
  if (count (cron, SB_CRON_HOUR) > 1)
    return (SbTiming){ SB_TIMING_HOURS, minute, .step = 24 / count (cron, SB_CRON_HOUR) };
  if (count (cron, SB_CRON_DAY) == 1)
    return (SbTiming){ SB_TIMING_MONTHLY, minute, hour, get_first (cron, SB_CRON_DAY) };

  return (SbTiming){ SB_TIMING_DAYS, minute, hour, .weekdays = cron->values[SB_CRON_WEEKDAY] };
}

/* A step starts again with each hour or day, so one of 7 minutes is not "every 7 minutes". */
static gboolean
is_even (const SbTiming *timing)
{
  return timing->step == 0 || (timing->kind == SB_TIMING_MINUTES ? 60 : 24) % timing->step == 0;
}

gboolean
sb_timing_read (const char *expression, SbTiming *timing)
{
  g_autofree char *written = NULL;
  SbCron given, meant;

  if (!sb_cron_parse (expression, &given, NULL))
    return FALSE;

  *timing = guess (&given);
  written = sb_timing_write (timing);
  return is_even (timing) && sb_cron_parse (written, &meant, NULL) &&
         memcmp (given.values, meant.values, sizeof given.values) == 0 &&
         given.takes_either_day == meant.takes_either_day &&
         given.follows_real_time == meant.follows_real_time;
}
