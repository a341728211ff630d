/* SPDX-License-Identifier: MIT */

/* When a schedule runs, in words. They are translated in a program that has chosen a text domain.
 */

#pragma once

#include "base/json.h"
#include "common/timing.h"

typedef struct
{
  const char *pattern; /* NULL for every file */
  const char *name;    /* these two are not yet translated */
  const char *arrival; /* takes the folder */
} SbFileKind;

/* Ends with a NULL name. */
extern const SbFileKind sb_file_kinds[];

/* NULL for a pattern of no such kind. */
const SbFileKind *sb_file_kind_find (const char *pattern);

/* @day counts from Sunday. */
const char *sb_word_weekday (guint day);
const char *sb_word_weekday_briefly (guint day);

char *sb_word_timing (const SbTiming *timing);

/* "Downloads" for /Downloads, and "inbox (shared)" for /Shared/inbox. */
char *sb_word_folder (const char *path);

/* Such as "Weekdays at 7:30" for an item of scheduler.list, with any zone whose clocks differ from
 * the local ones. An expression that has no reading stands as it is. */
char *sb_word_trigger (SbJson schedule);
