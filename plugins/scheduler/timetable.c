/* SPDX-License-Identifier: MIT */

#include "scheduler/timetable.h"

#include "base/reason.h"
#include "common/host.h"

#define MAX_SCHEDULES 1000

static const char *const migrations[] = {
  "CREATE TABLE schedules ("
  "  seq INTEGER PRIMARY KEY,"
  "  id TEXT NOT NULL UNIQUE,"
  "  tool TEXT NOT NULL,"
  "  cron TEXT NOT NULL,"
  "  zone TEXT NOT NULL,"
  "  settled INTEGER NOT NULL,"
  "  catches_up INTEGER NOT NULL,"
  "  is_paused INTEGER NOT NULL DEFAULT 0,"
  "  skipped INTEGER NOT NULL DEFAULT 0,"
  "  last_run TEXT,"
  "  arguments TEXT);",
  "ALTER TABLE schedules ADD COLUMN shelf TEXT;", /* set while its tool is uninstalled */

  /* Watches. seen.h describes the rest. */
  "ALTER TABLE schedules ADD COLUMN folder TEXT;"
  "ALTER TABLE schedules ADD COLUMN pattern TEXT;"
  "ALTER TABLE schedules ADD COLUMN place TEXT;" /* cleared when the watch is to start anew */
  "ALTER TABLE schedules ADD COLUMN calm_ms INTEGER NOT NULL DEFAULT 0;"
  "CREATE TABLE files ("
  "  watch TEXT NOT NULL,"
  "  path TEXT NOT NULL,"
  "  size INTEGER NOT NULL,"
  "  modified INTEGER NOT NULL,"
  "  born INTEGER NOT NULL,"
  "  ground INTEGER NOT NULL,"
  "  held INTEGER NOT NULL,"
  "  due INTEGER NOT NULL," /* since when, or 0 */
  "  chain TEXT NOT NULL,"
  "  PRIMARY KEY (watch, path)) WITHOUT ROWID;"
  "CREATE INDEX files_due ON files (watch, due, path) WHERE due > 0 AND held = 0;"
  "CREATE TABLE chains ("
  "  seq INTEGER PRIMARY KEY,"
  "  task TEXT NOT NULL UNIQUE,"
  "  chain TEXT NOT NULL);"
  "CREATE TABLE removed_watches (id TEXT NOT NULL);" /* whose files are still to be deleted */
  "CREATE TRIGGER on_removal AFTER DELETE ON schedules WHEN old.folder IS NOT NULL"
  "  BEGIN INSERT INTO removed_watches VALUES (old.id); END;",
  NULL,
};

static SbStore *store;
static GPtrArray *all;

char *
sb_timetable_get_path (void)
{
  return g_build_filename (sb_host->state_folder (sb_context), "schedules.db", NULL);
}

SbStore *
sb_timetable_connect (const char *path, GError **error)
{
  return sb_store_new (path, migrations, error);
}

SbStore *
sb_timetable_get_store (void)
{
  return store;
}

static gboolean
open_store (GError **error)
{
  g_autofree char *path = sb_timetable_get_path ();

  if (store == NULL && (store = sb_timetable_connect (path, error)) != NULL)
    sb_store_defer_checkpoints (store);

  return store != NULL;
}

/* Those of @shelf, or with NULL, those that are in force. */
static gboolean
read_all (const char *shelf, GPtrArray *schedules, GError **error)
{
  g_autoptr (SbQuery) query =
      sb_store_query (store,
                      "SELECT id, tool, cron, zone, settled, catches_up, is_paused, skipped,"
                      " last_run, folder, pattern FROM schedules WHERE shelf IS ? ORDER BY seq",
                      "s", shelf);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      const char *id = sb_query_string (query, 0);
      const char *tool = sb_query_string (query, 1);
      const char *folder = sb_query_string (query, 9);
      SbSchedule *schedule =
          folder != NULL
              ? sb_schedule_new_watch (id, tool, folder, sb_query_string (query, 10))
              : sb_schedule_new (id, tool, sb_query_string (query, 2), sb_query_string (query, 3),
                                 sqlite3_column_int64 (query, 4));

      schedule->catches_up = sqlite3_column_int (query, 5);
      schedule->is_paused = sqlite3_column_int (query, 6);
      schedule->skipped = sqlite3_column_int64 (query, 7);
      schedule->last_run = g_strdup (sb_query_string (query, 8));
      g_ptr_array_add (schedules, schedule);
    }

  return sb_propagate (failure, error);
}

gboolean
sb_timetable_load (GError **error)
{
  g_autoptr (GPtrArray) schedules = NULL;
  g_autofree char *path = NULL;

  if (all != NULL)
    return TRUE;

  path = sb_timetable_get_path ();
  schedules = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_schedule_unref);
  if (g_file_test (path, G_FILE_TEST_EXISTS) &&
      !(open_store (error) && read_all (NULL, schedules, error)))
    return FALSE;

  all = g_steal_pointer (&schedules);
  sb_host->hold (sb_context, all->len > 0);
  return TRUE;
}

void
sb_timetable_close (void)
{
  g_clear_pointer (&all, g_ptr_array_unref);
  g_clear_pointer (&store, sb_store_free);
}

GPtrArray *
sb_timetable_get_all (void)
{
  return all;
}

SbSchedule *
sb_timetable_find (const char *id, GError **error)
{
  g_autofree char *shown = sb_excerpt (id);

  for (guint i = 0; i < all->len; i++)
    if (g_str_equal (((SbSchedule *) all->pdata[i])->id, id))
      return all->pdata[i];

  sb_fail_for (
      error, SB_REASON ("schedule-gone"), SB_ERROR_NOT_FOUND,
      "No schedule has the id \"%s\". list_schedules and \"sunaba schedule list\" show them.",
      shown);
  return NULL;
}

char *
sb_timetable_read_arguments (const SbSchedule *schedule, gint64 max_bytes, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT arguments FROM schedules WHERE id = ? AND length (CAST (arguments AS BLOB)) <= ?",
      "si", schedule->id, max_bytes);

  return sb_query_step (query, error) ? g_strdup (sb_query_string (query, 0)) : NULL;
}

gboolean
sb_timetable_add (SbSchedule *schedule, SbJson arguments, GError **error)
{
  if (all->len >= MAX_SCHEDULES)
    return sb_fail_for (error, SB_REASON ("too-many-schedules"), SB_ERROR_TOO_LARGE,
                        "There are 1,000 schedules, which is the limit. Remove one first.");

  if (!open_store (error) ||
      !sb_store_commit (store,
                        sb_store_query (store,
                                        "INSERT INTO schedules (id, tool, cron, zone, settled,"
                                        " catches_up, arguments, folder, pattern)"
                                        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                        "ssssiijss", schedule->id, schedule->tool,
                                        schedule->expression, schedule->zone_name,
                                        schedule->settled, (gint64) schedule->catches_up, arguments,
                                        schedule->folder, schedule->glob),
                        error))
    return FALSE;

  g_ptr_array_add (all, sb_schedule_ref (schedule));
  sb_host->hold (sb_context, true);
  return TRUE;
}

gboolean
sb_timetable_store_edit (const SbSchedule *schedule, const SbSchedule *edited, SbJson arguments,
                         GError **error)
{
  gboolean ok;

  if (!sb_store_begin (store, error))
    return FALSE;

  ok = sb_query_run (
      sb_store_query (store,
                      "UPDATE schedules SET cron = ?2, zone = ?3, settled = ?4, catches_up = ?5,"
                      " arguments = ?6, folder = ?7, pattern = ?8,"
                      " place = iif (folder IS ?7 AND pattern IS ?8, place, NULL) WHERE id = ?1",
                      "sssiijss", schedule->id, edited->expression, edited->zone_name,
                      edited->settled, (gint64) edited->catches_up, arguments, edited->folder,
                      edited->glob),
      error);
  if (ok && g_strcmp0 (schedule->folder, edited->folder) != 0)
    ok = sb_query_run (
        sb_store_query (store, "DELETE FROM files WHERE watch = ?", "s", schedule->id), error);

  return sb_store_end (store, ok, error);
}

gboolean
sb_timetable_remove (GPtrArray *schedules, const char *shelf, GError **error)
{
  gboolean ok = TRUE;

  if (!sb_store_begin (store, error))
    return FALSE;

  for (guint i = 0; ok && i < schedules->len; i++)
    {
      const char *id = ((SbSchedule *) schedules->pdata[i])->id;

      ok = sb_query_run (
          shelf != NULL
              ? sb_store_query (store, "UPDATE schedules SET shelf = ?, place = NULL WHERE id = ?",
                                "ss", shelf, id)
              : sb_store_query (store, "DELETE FROM schedules WHERE id = ?", "s", id),
          error);
    }
  if (!sb_store_end (store, ok, error))
    return FALSE;

  for (guint i = 0; i < schedules->len; i++)
    {
      ((SbSchedule *) schedules->pdata[i])->is_removed = TRUE;
      g_ptr_array_remove (all, schedules->pdata[i]);
    }

  sb_host->hold (sb_context, all->len > 0);
  return TRUE;
}

gboolean
sb_timetable_restore (const char *shelf, gint64 now, GError **error)
{
  g_autoptr (GPtrArray) schedules =
      g_ptr_array_new_with_free_func ((GDestroyNotify) sb_schedule_unref);

  if (store == NULL)
    return TRUE;
  if (!read_all (shelf, schedules, error))
    return FALSE;
  if (all->len + schedules->len > MAX_SCHEDULES)
    return sb_fail_for (
        error, SB_REASON ("too-many-schedules"), SB_ERROR_TOO_LARGE,
        "The tool is back, but its schedules would pass the limit of 1,000. Remove some, and undo again.");
  if (!sb_store_commit (
          store,
          sb_store_query (
              store,
              "UPDATE schedules SET shelf = NULL, settled = max (settled, ?) WHERE shelf = ?", "is",
              now, shelf),
          error))
    return FALSE;

  for (guint i = 0; i < schedules->len; i++)
    {
      SbSchedule *schedule = schedules->pdata[i];

      sb_schedule_settle (schedule, MAX (schedule->settled, now));
      g_ptr_array_add (all, sb_schedule_ref (schedule));
    }

  sb_host->hold (sb_context, all->len > 0);
  return TRUE;
}

gboolean
sb_timetable_delete_shelf (const char *shelf, GError **error)
{
  return store == NULL ||
         sb_store_commit (
             store, sb_store_query (store, "DELETE FROM schedules WHERE shelf = ?", "s", shelf),
             error);
}

gboolean
sb_timetable_set_paused (SbSchedule *schedule, gboolean is_paused, gint64 settled, GError **error)
{
  if (!sb_store_commit (store,
                        sb_store_query (store,
                                        "UPDATE schedules SET is_paused = ?1, settled = ?2,"
                                        " place = iif (?1, NULL, place) WHERE id = ?3",
                                        "iis", (gint64) is_paused, settled, schedule->id),
                        error))
    return FALSE;

  schedule->is_paused = is_paused;
  sb_schedule_settle (schedule, settled);
  return TRUE;
}

gboolean
sb_timetable_record_firings (GPtrArray *schedules, gint64 now, const char *last_run, GError **error)
{
  gboolean ok = TRUE;

  if (!sb_store_begin (store, error))
    return FALSE;

  for (guint i = 0; ok && i < schedules->len; i++)
    ok = sb_query_run (
        sb_store_query (store, "UPDATE schedules SET settled = ?, last_run = ? WHERE id = ?", "iss",
                        now, last_run, ((SbSchedule *) schedules->pdata[i])->id),
        error);
  if (!sb_store_end (store, ok, error))
    return FALSE;

  for (guint i = 0; i < schedules->len; i++)
    {
      SbSchedule *schedule = schedules->pdata[i];

      sb_schedule_settle (schedule, now);
      g_free (schedule->last_run);
      schedule->last_run = g_strdup (last_run);
    }

  return TRUE;
}

void
sb_timetable_note (const SbSchedule *schedule)
{
  g_autoptr (GError) error = NULL;

  if (!sb_query_run (
          sb_store_query (
              store, "UPDATE schedules SET settled = ?, skipped = ?, last_run = ? WHERE id = ?",
              "iiss", schedule->settled, schedule->skipped, schedule->last_run, schedule->id),
          &error))
    sb_host->log (sb_context, error->message);
}
