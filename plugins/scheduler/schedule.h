/* SPDX-License-Identifier: MIT */

/* One schedule, which fires at set times or, as a watch, on files. Times are seconds since 1970. */

#pragma once

#include "base/message.h"
#include "scheduler/cron-next.h"
#include "scheduler/pattern.h"

#define SB_WATCH_NEEDS_FILES                                                                       \
  "A watch tells its tool the names of the user's files, and this tool has no access to files. Add to its metadata: fsEnabled: true"

typedef struct SbBatch SbBatch;
typedef struct SbWatch SbWatch;

typedef enum
{
  SB_PHASE_IDLE,
  SB_PHASE_CHECKING, /* whether the run could start */
  SB_PHASE_READY,    /* to be recorded, and started */
  SB_PHASE_RUNNING,
} SbPhase;

typedef struct
{
  char *id;
  char *tool;
  char *expression; /* these two are empty for a watch */
  char *zone_name;
  char *folder; /* NULL unless it is a watch */
  char *glob;   /* may be NULL */
  gboolean catches_up;
  gboolean is_paused;

  /* Every firing up to this time has been started or skipped. It stays where it is when the clock
   * is set back, so that no firing happens twice. */
  gint64 settled;
  gint64 skipped; /* the time of the last firing that was skipped, or 0 */
  char *last_run; /* JSON, or NULL */

  /* The rest is not stored. */
  SbCron cron;
  GTimeZone *zone;
  GError *problem; /* why it cannot fire, such as a zone that the system has dropped */
  gint64 next;     /* the first firing after settled. For a watch, 0 while it has files due */
  gboolean is_removed;

  /* For a watch. */
  SbPattern *pattern;
  SbWatch *watch; /* NULL while it is paused */
  gboolean lacks_folder;
  char *trouble;          /* what hampers it */
  gboolean is_unreadable; /* the trouble is that, and not a lack of inotify */

  /* For firing.c. */
  SbPhase phase;
  sunaba_call *call; /* while checking or running */
  gboolean is_late;
  gint64 version; /* of the tool, that is to run; 0 for the current one */
  const char *waits_for;
  gboolean has_asked;     /* the user, for what this version of a watch's tool now waits for */
  gboolean lacks_account; /* while it waits for settings: it is one of these that it lacks */
  gint64 retry;
  gint64 retry_delay_s;
  gboolean has_warned;
  guint batch_limit;
  SbBatch *batch;       /* of a watch's run, until main() is called */
  guint n_false_starts; /* the runs in a row that did not get that far */
} SbSchedule;

/* @zone_name is NULL for the system's. Check the result's problem. */
SbSchedule *sb_schedule_new (const char *id, const char *tool, const char *expression,
                             const char *zone_name, gint64 settled);
SbSchedule *sb_schedule_new_watch (const char *id, const char *tool, const char *folder,
                                   const char *glob);
SbSchedule *sb_schedule_ref (SbSchedule *schedule);
void sb_schedule_unref (SbSchedule *schedule);

/* Sets settled and next, and ends any wait. */
void sb_schedule_settle (SbSchedule *schedule, gint64 time);

/* Gives @schedule the times or the folder of @other, which is only fit to be freed afterwards. */
void sb_schedule_take_trigger (SbSchedule *schedule, SbSchedule *other);

/* Tells whether a watch has files to give. */
void sb_schedule_set_due (SbSchedule *schedule, gboolean is_due);

/* Whether it was made, or fired, while the clock was far ahead of where it is now. */
gboolean sb_schedule_is_ahead (const SbSchedule *schedule, gint64 now);

/* What keeps it from firing until the user acts, or NULL. */
char *sb_schedule_get_warning (const SbSchedule *schedule, gint64 now);

/* Adds "timezone", and "nextRuns" with @count times later than @after. */
void sb_schedule_write_times (const SbSchedule *schedule, gint64 after, gint64 count, GString *out);

/* Adds "cron" or "watch". */
void sb_schedule_write_trigger (const SbSchedule *schedule, GString *out);

/* Adds all that a listing shows to an open object, but for the arguments. */
void sb_schedule_write (const SbSchedule *schedule, gint64 now, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSchedule, sb_schedule_unref)
