/* SPDX-License-Identifier: MIT */

/* Cron expressions: the scheduler fires by them, and the frontends put them in words. */

#pragma once

#include <glib.h>

typedef enum
{
  SB_CRON_MINUTE,
  SB_CRON_HOUR,
  SB_CRON_DAY,
  SB_CRON_MONTH,
  SB_CRON_WEEKDAY,
  SB_CRON_N_FIELDS,
} SbCronField;

typedef struct
{
  guint64 values[SB_CRON_N_FIELDS]; /* a bit for each; Sunday is 0 */
  gboolean takes_either_day;        /* both day fields are restricted */
  gboolean follows_real_time;       /* the hour is a wildcard */
} SbCron;

/* Refuses an expression that is malformed or never fires, and names the field. */
gboolean sb_cron_parse (const char *text, SbCron *cron, GError **error);
