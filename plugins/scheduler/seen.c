/* SPDX-License-Identifier: MIT */

#include "scheduler/seen.h"

#include "base/error.h"
#include "scheduler/timetable.h"

/* A chain is needed only until every watch has looked at what its run wrote. */
#define MAX_CHAINS 10000
#define SWEEP_ROWS 1000

#define FILES "SELECT path, size, modified, born, ground, held FROM files WHERE watch = ?1"
#define DUE "FROM files INDEXED BY files_due WHERE watch = ?1 AND due > 0 AND held = 0"

#define STORE sb_timetable_get_store ()

gboolean
sb_seen_foreach (SbStore *store, const char *watch, const char *path, SbSeenFunc func,
                 gpointer user_data, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store, FILES " AND path = ?2 UNION ALL " FILES " AND path > ?2 || '/' AND path < ?2 || '0'",
      "ss", watch, path);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    func (&(SbSeenFile){ sb_query_string (query, 0),
                         { .size = sqlite3_column_int64 (query, 1),
                           .modified_ns = sqlite3_column_int64 (query, 2),
                           .born_ns = sqlite3_column_int64 (query, 3),
                           .ground = sqlite3_column_int64 (query, 4) },
                         sqlite3_column_int64 (query, 5) },
          user_data);

  return sb_propagate (failure, error);
}

gboolean
sb_seen_record (const char *watch, const SbChange *change, const char *chain, gint64 now,
                GError **error)
{
  const SbFileState *state = &change->state;

  if (change->kind == SB_CHANGE_GONE)
    return sb_query_run (sb_store_query (STORE, "DELETE FROM files WHERE watch = ? AND path = ?",
                                         "ss", watch, change->path),
                         error);
  if (change->kind == SB_CHANGE_HELD)
    return sb_query_run (sb_store_query (STORE,
                                         "UPDATE files SET held = ? WHERE watch = ? AND path = ?",
                                         "iss", now, watch, change->path),
                         error);

  /* A file that is due stays so, with its place in the queue. */
  return sb_query_run (
      sb_store_query (STORE,
                      "INSERT INTO files VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0, ?7, ?8)"
                      " ON CONFLICT DO UPDATE SET size = ?3, modified = ?4, born = ?5, ground = ?6,"
                      " held = 0, due = iif (due, due, ?7), chain = iif (due, chain, ?8)",
                      "ssiiiiis", watch, change->path, state->size, state->modified_ns,
                      state->born_ns, state->ground, change->kind == SB_CHANGE_ARRIVED ? now : 0,
                      chain != NULL ? chain : ""),
      error);
}

void
sb_seen_get_progress (const char *watch, char **place, gint64 *calm_ms)
{
  g_autoptr (SbQuery) query =
      sb_store_query (STORE, "SELECT place, calm_ms FROM schedules WHERE id = ?", "s", watch);
  gboolean is_found = sb_query_step (query, NULL);

  *place = is_found ? g_strdup (sb_query_string (query, 0)) : NULL;
  *calm_ms = is_found ? sqlite3_column_int64 (query, 1) : 0;
}

gboolean
sb_seen_set_progress (const char *watch, const char *place, gint64 calm_ms, GError **error)
{
  return sb_store_commit (
      STORE,
      sb_store_query (STORE, "UPDATE schedules SET place = ?, calm_ms = ? WHERE id = ?", "sis",
                      place, calm_ms, watch),
      error);
}

gint64
sb_seen_count_due (const char *watch)
{
  gint64 count;

  sb_query_get_int (sb_store_query (STORE, "SELECT count (*) " DUE, "s", watch), &count, NULL);
  return count;
}

gboolean
sb_seen_foreach_due (const char *watch,
                     gboolean (*func) (const char *path, const char *chain, gpointer user_data),
                     gpointer user_data, GError **error)
{
  g_autoptr (SbQuery) query =
      sb_store_query (STORE,
                      "SELECT path, chain " DUE " AND chain = (SELECT chain " DUE
                      " ORDER BY due LIMIT 1) ORDER BY due, path",
                      "s", watch);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    if (!func (sb_query_string (query, 0), sb_query_string (query, 1), user_data))
      break;

  return sb_propagate (failure, error);
}

gboolean
sb_seen_give (const char *watch, GPtrArray *paths, const char *task, const char *chain,
              GError **error)
{
  gboolean ok;

  if (!sb_store_begin (STORE, error))
    return FALSE;

  ok = sb_query_run (sb_store_query (STORE, "INSERT INTO chains (task, chain) VALUES (?, ?)", "ss",
                                     task, chain),
                     error) &&
       sb_query_run (sb_store_query (STORE,
                                     "DELETE FROM chains WHERE seq <= last_insert_rowid () - ?",
                                     "i", (gint64) MAX_CHAINS),
                     error);
  for (guint i = 0; ok && i < paths->len; i++)
    ok = sb_query_run (
        sb_store_query (STORE, "UPDATE files SET due = 0, chain = '' WHERE watch = ? AND path = ?",
                        "ss", watch, paths->pdata[i]),
        error);

  return sb_store_end (STORE, ok, error);
}

char *
sb_seen_find_chain (const char *task)
{
  g_autoptr (SbQuery) query =
      sb_store_query (STORE, "SELECT chain FROM chains WHERE task = ?", "s", task);

  return sb_query_step (query, NULL) ? g_strdup (sb_query_string (query, 0)) : NULL;
}

gboolean
sb_seen_sweep (void)
{
  gint64 has_work = FALSE;

  if (STORE != NULL)
    sb_query_get_int (sb_store_query (STORE, "SELECT 1 FROM removed_watches", ""), &has_work, NULL);
  if (!has_work ||
      !sb_query_run (sb_store_query (STORE,
                                     "DELETE FROM files WHERE (watch, path) IN (SELECT watch, path"
                                     " FROM files WHERE watch IN removed_watches LIMIT ?)",
                                     "i", (gint64) SWEEP_ROWS),
                     NULL))
    return FALSE;
  if (sb_store_count_changed (STORE) > 0)
    return TRUE;

  sb_query_run (sb_store_query (STORE, "DELETE FROM removed_watches", ""), NULL);
  return FALSE;
}
