/* SPDX-License-Identifier: MIT */

/* The rows of an SbWhenGroup in which times are chosen without cron. */

#pragma once

#include "common/timing.h"
#include "desktop/widgets.h"

/* The choices of the row "repeat". */
typedef enum
{
  SB_REPEAT_DAYS,
  SB_REPEAT_MONTHLY,
  SB_REPEAT_INTERVAL,
  SB_REPEAT_WATCH,
  SB_REPEAT_CRON,
} SbRepeat;

typedef struct
{
  AdwComboRow *day, *interval;
  GtkWidget *weekdays_row, *weekdays;
  GtkEditable *time, *minute;
  GtkToggleButton *toggles[7]; /* from Sunday on */
} SbTimingRows;

/* Gives the rows, which a template has made, their choices and their first values. */
void sb_timing_rows_fill (SbTimingRows *self);
void sb_timing_rows_connect (SbTimingRows *self, GCallback on_changed, gpointer owner);

/* Hides those that @repeat has no use for. */
void sb_timing_rows_show_for (SbTimingRows *self, SbRepeat repeat);

/* Returns the choice whose rows now hold @timing. */
SbRepeat sb_timing_rows_set (SbTimingRows *self, const SbTiming *timing);

/* Returns NULL, or what the user has to correct in the row that @wrong is set to. */
const char *sb_timing_rows_read (SbTimingRows *self, SbRepeat repeat, SbTiming *timing,
                                 gpointer *wrong);
