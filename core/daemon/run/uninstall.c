/* SPDX-License-Identifier: MIT */

#include "daemon/run/uninstall.h"

#include "base/error.h"
#include "base/json-writer.h"

/* All that belongs to a tool. */
#define OWNED(table, column)                                                                       \
  {                                                                                                \
    "UPDATE OR REPLACE " table " SET " column " = ?2 WHERE " column " = ?1",                       \
        "DELETE FROM " table " WHERE " column " = ?"                                               \
  }

static const struct
{
  const char *rename;
  const char *delete;
} owned[] = {
  OWNED ("tool_versions", "name"), OWNED ("state", "tool"),
  OWNED ("private_state", "tool"), OWNED ("sealed", "tool"),
  OWNED ("approvals", "subject"),  OWNED ("secret_file_approvals", "subject"),
};

/* A row of tool_changes. */
typedef struct
{
  const char *name;
  const char *shelf;
  gint64 version;
  gboolean is_removal;
} Change;

static gboolean
store_change (SbStore *store, const char *task_id, const Change *change, GError **error)
{
  const char *from = change->is_removal ? change->name : change->shelf;
  const char *to = change->is_removal ? change->shelf : change->name;

  for (gsize i = 0; i < G_N_ELEMENTS (owned); i++)
    if (!sb_query_run (sb_store_query (store, owned[i].rename, "ss", from, to), error))
      return FALSE;

  return sb_query_run (
             change->is_removal
                 ? sb_store_query (store, "DELETE FROM tools WHERE name = ?", "s", change->name)
                 : sb_store_query (store, "INSERT INTO tools VALUES (?, ?)", "si", change->name,
                                   change->version),
             error) &&
         sb_query_run (
             sb_store_query (store,
                             "INSERT INTO tool_changes SELECT ?1, ?2, ?3, ?4, ?5, installed_ms"
                             " FROM tool_versions WHERE name = ?6 AND version = ?5",
                             "sssiis", task_id, change->name, change->shelf,
                             (gint64) change->is_removal, change->version, to),
             error);
}

static void
announce (SbRunner *runner, const Change *change, SbBroadcastFunc func, gpointer user_data)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "name", change->name);
  sb_json_add_boolean (params, "removed", change->is_removal);
  sb_json_add_string (params, "shelf", change->shelf);
  sb_broadcast (runner->engine.plugins, "tools-changed", sb_json_finish (params), func, user_data);
}

static gboolean
make_change (SbRunner *runner, const char *task_id, const Change *change, SbBroadcastFunc func,
             gpointer user_data, GError **error)
{
  if (!sb_store_begin (runner->store, error) ||
      !sb_store_end (runner->store, store_change (runner->store, task_id, change, error), error))
    return FALSE;

  if (change->is_removal)
    {
      sb_runs_note_uninstall (runner, change->name);
      sb_vault_cancel_jobs (runner->trust->vault, change->name);
    }

  announce (runner, change, func, user_data);
  return TRUE;
}

gboolean
sb_uninstall (SbRunner *runner, const char *name, gint64 version, const char *task_id,
              SbBroadcastFunc func, gpointer user_data, GError **error)
{
  g_autofree char *shelf = g_strconcat ("/", task_id, NULL);

  return make_change (runner, task_id, &(Change){ name, shelf, version, TRUE }, func, user_data,
                      error);
}

enum
{
  NAME,
  SHELF,
  VERSION,
  WAS_REMOVAL,
  IS_ON_SHELF,
  IS_INSTALLED,
  IS_SAME /* what is installed is the version that the task left or took */
};

static GStrv
find_change (SbStore *store, const char *task_id, GError **error)
{
  return sb_query_collect (
      sb_store_query (
          store,
          "SELECT name, shelf, version, is_removal,"
          " EXISTS (SELECT 1 FROM tool_versions WHERE name = c.shelf),"
          " EXISTS (SELECT 1 FROM tools WHERE name = c.name),"
          " EXISTS (SELECT 1 FROM tools JOIN tool_versions USING (name, version)"
          "  WHERE name = c.name AND version = c.version AND installed_ms = c.installed_ms)"
          " FROM tool_changes AS c WHERE task = ?",
          "s", task_id),
      error);
}

static gboolean
has (GStrv row, int column)
{
  return g_str_equal (row[column], "1");
}

/* Returns NULL if there is none. */
static const SbSkip *
find_obstacle (GStrv row)
{
  static const SbSkip changed = { "changed", "It has changed since." };
  static const SbSkip taken = {
    "name_taken", "A tool of that name has been installed since. Uninstall that one first."
  };
  static const SbSkip gone = { "not_kept", "It is no longer kept, or is back already." };

  if (!has (row, WAS_REMOVAL))
    return has (row, IS_INSTALLED) && !has (row, IS_SAME) ? &changed : NULL;
  if (has (row, IS_ON_SHELF) && has (row, IS_INSTALLED))
    return &taken;

  return has (row, IS_ON_SHELF) || has (row, IS_SAME) ? NULL : &gone;
}

gboolean
sb_uninstall_undo (SbRunner *runner, const char *task_id, const char *undo_id, SbUndoReport *report,
                   SbBroadcastFunc func, gpointer user_data, GError **error)
{
  g_auto (GStrv) row = find_change (runner->store, task_id, error);
  const SbSkip *obstacle = row != NULL && row[0] != NULL ? find_obstacle (row) : NULL;
  gboolean is_done;
  Change change;

  if (row == NULL)
    return FALSE;
  if (obstacle != NULL)
    sb_undo_report_skipped (report, row[NAME], *obstacle);
  if (row[0] == NULL || obstacle != NULL)
    {
      func (SB_JSON_NONE, NULL, user_data);
      return TRUE;
    }

  change = (Change){ row[NAME], row[SHELF], g_ascii_strtoll (row[VERSION], NULL, 10),
                     !has (row, WAS_REMOVAL) };
  is_done = has (row, IS_INSTALLED) != change.is_removal;
  if (!is_done)
    sb_json_add_string (change.is_removal ? report->removed : report->restored, NULL, change.name);

  if (undo_id == NULL)
    func (SB_JSON_NONE, NULL, user_data);
  else if (is_done)
    announce (runner, &change, func, user_data); /* A service may have failed the first time. */
  else if (make_change (runner, undo_id, &change, func, user_data, error))
    sb_bus_announce_change (runner->bus, "tools");
  else
    return FALSE;

  return TRUE;
}

/* A tool that has gone back and forth has several removals, and max() picks the row of the last. */
gboolean
sb_uninstall_write_kept (SbStore *store, GString *out, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT name, task, max (created_ms), EXISTS (SELECT 1 FROM tools WHERE name = c.name)"
      " FROM tool_changes AS c JOIN tasks ON id = task"
      " WHERE is_removal AND EXISTS (SELECT 1 FROM tool_versions WHERE name = c.shelf)"
      " GROUP BY shelf ORDER BY 3 DESC",
      "");
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", sb_query_string (query, 0));
      sb_json_add_string (out, "taskId", sb_query_string (query, 1));
      sb_json_add_time (out, "removedAt", sqlite3_column_int64 (query, 2));
      sb_json_add_boolean (out, "isReplaced", sqlite3_column_int (query, 3));
      sb_json_close (out, '}');
    }

  return sb_propagate (failure, error);
}

gboolean
sb_uninstall_revoke (SbRunner *runner, const char *task_id, GError **error)
{
#define ON_SHELF " WHERE subject = (SELECT shelf FROM tool_changes WHERE task = ? AND is_removal)"
  return sb_query_run (
             sb_store_query (runner->store, "DELETE FROM approvals" ON_SHELF, "s", task_id),
             error) &&
         sb_query_run (sb_store_query (runner->store, "DELETE FROM secret_file_approvals" ON_SHELF,
                                       "s", task_id),
                       error);
}

static gboolean
delete_shelf (SbRunner *runner, const char *shelf, GError **error)
{
  g_autofree char *params = sb_json_object ("shelf", shelf, NULL);
  gboolean ok = sb_store_begin (runner->store, error);

  if (!ok)
    return FALSE;

  for (gsize i = 0; ok && i < G_N_ELEMENTS (owned); i++)
    ok = sb_query_run (sb_store_query (runner->store, owned[i].delete, "s", shelf), error);
  if (!sb_store_end (runner->store, ok, error))
    return FALSE;

  sb_broadcast (runner->engine.plugins, "shelf-deleted", sb_json_of (params), NULL, NULL);
  return TRUE;
}

gboolean
sb_uninstall_purge (SbRunner *runner, const char *name, gint64 before_ms, GString *names,
                    GError **error)
{
  g_auto (GStrv) rows = sb_query_collect (
      sb_store_query (runner->store,
                      "SELECT name, shelf FROM tool_changes AS c LEFT JOIN tasks ON id = task"
                      " WHERE name = ifnull (?, name)"
                      " AND EXISTS (SELECT 1 FROM tool_versions WHERE name = c.shelf)"
                      " GROUP BY shelf HAVING max (ifnull (ifnull (ended_ms, created_ms), 0)) <= ?",
                      "si", name, before_ms),
      error);

  if (rows == NULL)
    return FALSE;

  for (char **row = rows; *row != NULL; row += 2)
    {
      if (!delete_shelf (runner, row[SHELF], error))
        return FALSE;
      if (names != NULL)
        sb_json_add_string (names, NULL, row[NAME]);
    }

  return sb_query_run (
      sb_store_query (
          runner->store,
          "DELETE FROM tool_changes WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE id = task)", ""),
      error);
}
