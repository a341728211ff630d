/* SPDX-License-Identifier: MIT */

/* The cron expressions that can be said simply, and so be made and edited without knowing cron. */

#pragma once

#include <glib.h>

/* Sets of days have a bit for each, from Sunday on. */
#define SB_EVERY_DAY 0x7f
#define SB_WEEKDAYS 0x3e
#define SB_WEEKENDS 0x41

typedef enum
{
  SB_TIMING_DAYS,    /* on weekdays, at hour and minute */
  SB_TIMING_MONTHLY, /* on day, at hour and minute */
  SB_TIMING_MINUTES, /* every step minutes, which divides 60 */
  SB_TIMING_HOURS,   /* every step hours, which divides 24, at minute */
} SbTimingKind;

typedef struct
{
  SbTimingKind kind;
  guint minute;
  guint hour;
  guint day;
  guint weekdays;
  guint step;
} SbTiming;

/* Returns FALSE unless some timing fires exactly as @expression does. */
gboolean sb_timing_read (const char *expression, SbTiming *timing);

char *sb_timing_write (const SbTiming *timing);
