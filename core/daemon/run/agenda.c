/* SPDX-License-Identifier: MIT */

#include "daemon/run/agenda.h"

#include <string.h>

#include "base/account-name.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/store/sealed.h"
#include "daemon/store/tools.h"
#include "daemon/store/waiting.h"
#include "files/plan.h"
#include "files/state.h"

#define N_COLUMNS 6

typedef struct
{
  SbRunner *runner;
  SbNote note;
  gint64 since_ms;
  GString *out;
  gboolean waits;
} Item;

/* Adds the members of the item's kind, and sets whether it still waits. */
typedef gboolean (*ExamineFunc) (Item *item, GError **error);

/* Takes @problem. What waited for a tool that has been uninstalled no longer does. */
static gboolean
allow_absence (GError *problem, GError **error)
{
  if (g_error_matches (problem, SB_ERROR, SB_ERROR_NOT_FOUND))
    g_clear_error (&problem);
  return sb_propagate (problem, error);
}

/* Sets @metadata to NULL if there is no such tool. */
static gboolean
find_metadata (Item *item, char **metadata, GError **error)
{
  GError *problem = NULL;
  SbTool tool;
  g_autoptr (SbQuery) query = sb_tools_find (item->runner->store, item->note.tool, &tool, &problem);

  *metadata = query != NULL ? sb_json_dup (tool.metadata) : NULL;
  return allow_absence (problem, error);
}

/* Nothing can be approved while the configuration has a mistake. */
static gboolean
examine_approval (Item *item, GError **error)
{
  g_autoptr (SbSubject) subject = NULL;
  g_auto (SbNeed) need = { 0 };

  if (!sb_config_refresh (item->runner->config, NULL))
    return TRUE;
  if (!sb_approval_find_request (item->runner->trust, item->note.key, &subject, &need, error))
    return FALSE;

  if ((item->waits = need.scopes != 0))
    sb_need_write (subject, &need, item->out);
  return TRUE;
}

static SbRun *
find_asking (SbRunner *runner, const char *task)
{
  SbRun *run = g_hash_table_lookup (runner->runs, task);

  return run != NULL && sb_run_get_task (run).question.text != NULL ? run : NULL;
}

static gboolean
examine_cut_off_question (Item *item, GError **error)
{
  gint64 is_undone = FALSE;

  sb_json_add_string (item->out, "name", item->note.tool);
  sb_json_add_members (item->out, sb_json_of (item->note.detail));
  sb_json_add_boolean (item->out, "isCutOff", TRUE);
  if (!sb_query_get_int (
          sb_store_query (
              item->runner->store,
              "SELECT 1 FROM tasks AS cut WHERE id = ? AND (tool IS NULL"
              "  OR tool IN (SELECT name FROM tools UNION ALL SELECT name FROM offered_tools))"
              " AND NOT EXISTS (SELECT 1 FROM tasks WHERE tool = cut.tool AND seq > cut.seq"
              "  AND status = 'completed' AND json_type (receipt, '$.rehearsal') IS NULL)",
              "s", item->note.task),
          &is_undone, error))
    return FALSE;

  item->waits = is_undone != 0;
  return TRUE;
}

static gboolean
examine_question (Item *item, GError **error)
{
  SbRun *run = find_asking (item->runner, item->note.task);

  if (run == NULL)
    return examine_cut_off_question (item, error);

  item->waits = TRUE;
  sb_run_add_question (run, item->out);
  sb_json_add_boolean (item->out, "isPrompted", sb_run_is_prompting (run));
  return TRUE;
}

static gboolean
examine_settings (Item *item, GError **error)
{
  g_autofree char *metadata = NULL;
  g_auto (GStrv) missing = NULL;

  if (!find_metadata (item, &metadata, error) ||
      (missing = sb_sealed_list_missing (item->runner->store, item->note.tool,
                                         sb_json_get (sb_json_of (metadata), "settingsSchema"),
                                         error)) == NULL)
    return FALSE;

  item->waits = missing[0] != NULL;
  sb_json_add_string (item->out, "name", item->note.tool);
  sb_json_add_strv (item->out, "missingSettings", (const char *const *) missing);
  return TRUE;
}

static gboolean
examine_login (Item *item, GError **error)
{
  const char *account = item->note.detail;
  const char *trouble;

  if (!sb_waiting_find_trouble (item->runner->store, account, &trouble, error))
    return FALSE;

  item->waits = g_strcmp0 (trouble, item->note.kind) == 0;
  sb_json_add_string (item->out, "name", sb_account_get_plain_name (account));
  sb_json_add_boolean (item->out, "isServer", sb_account_is_server (account));
  sb_json_add_string (item->out, "tool", item->note.tool);
  return TRUE;
}

/* The tool may have been changed to do without it. */
static gboolean
examine_account (Item *item, GError **error)
{
  g_autofree char *metadata = NULL;
  g_autoptr (SbGrant) grant = NULL;

  if (!examine_login (item, error))
    return FALSE;
  if (!item->waits || item->note.tool == NULL)
    return TRUE;
  if (!find_metadata (item, &metadata, error))
    return FALSE;

  grant = metadata != NULL ? sb_grant_new (sb_json_of (metadata), NULL) : NULL;
  item->waits =
      grant != NULL && g_strv_contains ((const char *const *) grant->origins, item->note.detail);
  return TRUE;
}

/* It can no longer be applied once a later task has changed one of its files. */
static gboolean
examine_rehearsal (Item *item, GError **error)
{
  gint64 can_apply = FALSE;

  sb_json_add_string (item->out, "name", item->note.tool);
  sb_json_add (item->out, "counts", sb_json_of (item->note.detail));
  if (!sb_query_get_int (
          sb_store_query (
              item->runner->store,
              "SELECT 1 FROM rehearsals WHERE task = ?1 AND NOT is_applied"
              " AND (applied_by IS NOT NULL OR NOT EXISTS (SELECT 1 FROM tasks"
              "  CROSS JOIN changes AS c ON c.task = id"
              "  CROSS JOIN rehearsed_paths AS p ON p.task = ?1 AND p.path = c.path"
              "  WHERE seq > (SELECT seq FROM tasks WHERE id = ?1) AND created_ms >= rehearsals.ended_ms"
              "  AND status = 'completed' AND p.state != '" SB_STATE_FOLDER "'))",
              "s", item->note.task),
          &can_apply, error))
    return FALSE;

  item->waits = can_apply && item->since_ms + SB_PLAN_LIFE_MS > g_get_real_time () / 1000;
  return TRUE;
}

static gboolean
examine (Item *item, GError **error)
{
  static const struct
  {
    const char *kind;
    ExamineFunc func;
  } kinds[] = {
    { SB_WAITS_APPROVAL, examine_approval }, { SB_WAITS_QUESTION, examine_question },
    { SB_WAITS_SETTINGS, examine_settings }, { SB_WAITS_ACCOUNT, examine_account },
    { SB_WAITS_LOGIN, examine_login },       { SB_WAITS_REHEARSAL, examine_rehearsal },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kinds[i].kind, item->note.kind))
      return kinds[i].func (item, error);

  return TRUE;
}

static const char *
unless_empty (const char *text)
{
  return *text != '\0' ? text : NULL;
}

static gboolean
write_row (SbRunner *runner, char **row, GString *out, gint64 *expiry_ms, GError **error)
{
  g_autofree char *id = g_strconcat (row[0], ":", row[1], NULL);
  g_autoptr (GString) json = sb_json_new ('{');
  Item item = {
    runner,
    { row[0], row[1], unless_empty (row[2]), unless_empty (row[3]), unless_empty (row[4]) },
    g_ascii_strtoll (row[5], NULL, 10),
    json,
  };

  sb_json_add_string (json, "id", id);
  sb_json_add_string (json, "kind", item.note.kind);
  sb_json_add_string (json, "taskId", item.note.task);
  sb_json_add_time (json, "since", item.since_ms);
  if (!examine (&item, error))
    return FALSE;

  /* A note that stays is found to be stale again the next time. */
  if (item.waits)
    sb_json_add (out, NULL, sb_json_finish (json));
  else if (!g_str_equal (item.note.kind, SB_WAITS_APPROVAL))
    sb_waiting_forget (runner->store, item.note.kind, item.note.key, NULL);

  if (item.waits && g_str_equal (item.note.kind, SB_WAITS_REHEARSAL))
    *expiry_ms = item.since_ms + SB_PLAN_LIFE_MS;
  return TRUE;
}

gboolean
sb_agenda_write (SbRunner *runner, GString *out, gint64 *expiry_ms, GError **error)
{
  g_auto (GStrv) rows = sb_query_collect (
      sb_store_query (
          runner->store,
          "SELECT * FROM (SELECT kind, key, ifnull (tool, ''), ifnull (task, ''), ifnull (detail, ''), time_ms FROM waiting"
          " UNION ALL SELECT '" SB_WAITS_APPROVAL
          "', subject, '', ifnull (task, ''), '', time_ms FROM approval_requests)"
          " ORDER BY kind != 'question', kind = 'rehearsal', time_ms DESC",
          ""),
      error);

  *expiry_ms = 0;
  for (char **row = rows; row != NULL && *row != NULL; row += N_COLUMNS)
    if (!write_row (runner, row, out, expiry_ms, error))
      return FALSE;

  return rows != NULL;
}

gboolean
sb_agenda_dismiss (SbRunner *runner, const char *id, GError **error)
{
  g_autofree char *kind = g_strndup (id, strcspn (id, ":"));
  const char *key = id + MIN (strlen (kind) + 1, strlen (id));
  g_autofree char *shown = sb_excerpt (id);

  if (g_str_equal (kind, SB_WAITS_APPROVAL))
    return sb_approval_drop_request (runner->trust, key, error);
  if (g_str_equal (kind, SB_WAITS_QUESTION) && find_asking (runner, key) != NULL)
    return sb_fail (error, SB_ERROR_BUSY,
                    "The run still waits for this answer. Answer it, or stop the run.");

  return sb_waiting_forget (runner->store, kind, key, error) &&
         (sb_store_count_changed (runner->store) > 0 ||
          sb_fail (error, SB_ERROR_NOT_FOUND,
                   "Nothing that waits has the id \"%s\". \"sunaba dismiss\" lists the ids.",
                   shown));
}
