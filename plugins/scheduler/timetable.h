/* SPDX-License-Identifier: MIT */

/* All schedules, in memory and in the plugin's database. The database is made with the first. */

#pragma once

#include "base/sqlite-store.h"
#include "scheduler/schedule.h"

/* Reads the database, if there is one and it has not been read. Comes before the rest. */
gboolean sb_timetable_load (GError **error);
void sb_timetable_close (void);

/* NULL while there is no database. */
SbStore *sb_timetable_get_store (void);

/* Another thread reads through a connection of its own, to the database at this path. */
char *sb_timetable_get_path (void);
SbStore *sb_timetable_connect (const char *path, GError **error);

/* Of SbSchedule, oldest first. */
GPtrArray *sb_timetable_get_all (void);
SbSchedule *sb_timetable_find (const char *id, GError **error);

/* Returns NULL without setting @error if they are absent, or longer than @max_bytes. */
char *sb_timetable_read_arguments (const SbSchedule *schedule, gint64 max_bytes, GError **error);

/* These are on the disk when they return, and otherwise change nothing. */

gboolean sb_timetable_add (SbSchedule *schedule, SbJson arguments, GError **error);

/* Stores @edited under the id of @schedule, which the caller then changes to match. A watch with
 * another pattern notes anew what is there, and one with another folder forgets its files too. */
gboolean sb_timetable_store_edit (const SbSchedule *schedule, const SbSchedule *edited,
                                  SbJson arguments, GError **error);

/* With a @shelf, they are put aside under that name, and otherwise deleted. */
gboolean sb_timetable_remove (GPtrArray *schedules, const char *shelf, GError **error);

/* Brings back those of @shelf, settled at @now. They come last in the timetable. */
gboolean sb_timetable_restore (const char *shelf, gint64 now, GError **error);
gboolean sb_timetable_delete_shelf (const char *shelf, GError **error);

gboolean sb_timetable_set_paused (SbSchedule *schedule, gboolean is_paused, gint64 settled,
                                  GError **error);

/* Settles each of @schedules at @now, with @last_run as its last run. */
gboolean sb_timetable_record_firings (GPtrArray *schedules, gint64 now, const char *last_run,
                                      GError **error);

/* Stores an outcome or a skip. It does not wait for the disk, since losing one repeats no run. */
void sb_timetable_note (const SbSchedule *schedule);
