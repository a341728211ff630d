/* SPDX-License-Identifier: MIT */

#include "daemon/store/sequels.h"

#include "base/json-writer.h"

enum
{
  ID,
  ENDED_MS,
  IS_ODD /* the number of steps that lead to it */
};

void
sb_sequels_note (SbStore *store, const char *id, const char *acted_on)
{
  g_autoptr (GError) error = NULL;

  if (!sb_query_run (
          sb_store_query (store, "UPDATE tasks SET acted_on = ? WHERE id = ?", "ss", acted_on, id),
          &error))
    g_message ("Cannot note that task %s acted on %s: %s", id, acted_on, error->message);
}

/* Of the tasks within @max_steps that acted on @id, or on one of those in turn. */
static GStrv
find_latest (SbStore *store, const char *id, gint64 max_steps, GError **error)
{
  return sb_query_collect (
      sb_store_query (
          store,
          "WITH RECURSIVE chain (id, seq, ms, steps) AS (VALUES (?1, 0, 0, 0) UNION ALL"
          " SELECT t.id, t.seq, ifnull (ended_ms, created_ms), steps + 1"
          " FROM chain JOIN tasks AS t ON acted_on = chain.id WHERE steps < ?2)"
          " SELECT id, ms, steps % 2 FROM chain WHERE steps > 0 ORDER BY seq DESC LIMIT 1",
          "si", id, max_steps),
      error);
}

static void
add_sequel (GString *out, GStrv row, const char *id_key, const char *time_key)
{
  sb_json_add_string (out, id_key, row[ID]);
  sb_json_add_time (out, time_key, g_ascii_strtoll (row[ENDED_MS], NULL, 10));
}

static gboolean
write_undo (SbStore *store, const char *id, GString *out, GError **error)
{
  g_auto (GStrv) row = find_latest (store, id, G_MAXINT64, error);

  if (row == NULL || row[ID] == NULL)
    return row != NULL;

  if (g_str_equal (row[IS_ODD], "1"))
    add_sequel (out, row, "undoneBy", "undoneAt");
  else
    add_sequel (out, row, "redoneBy", "redoneAt");
  return TRUE;
}

static gboolean
write_apply (SbStore *store, const char *id, GString *out, GError **error)
{
  g_auto (GStrv) row = find_latest (store, id, 1, error);

  if (row == NULL || row[ID] == NULL)
    return row != NULL;

  add_sequel (out, row, "appliedBy", "appliedAt");
  return write_undo (store, row[ID], out, error);
}

typedef struct
{
  GString *out;
  char *undone; /* the next task to look at, or NULL */
  guint n_undos;
} Descent;

static void
descend (const SbTask *task, gpointer user_data)
{
  Descent *descent = user_data;
  g_autoptr (GString) json = NULL;

  if ((descent->undone = sb_json_get_string (task->receipt, "undoOf")) != NULL)
    {
      descent->n_undos++;
      return;
    }

  sb_task_write (task, json = g_string_new (NULL));
  sb_json_add (descent->out, "original", sb_json_of_string (json));
  sb_json_add_boolean (descent->out, "isRedo", descent->n_undos % 2 == 0);
}

static gboolean
write_effect (SbStore *store, const SbTask *task, GString *out, GError **error)
{
  gint64 has_acted = TRUE;

  if (sb_json_get (task->receipt, "undoOf").text != NULL && task->ended_ms != 0 &&
      !sb_query_get_int (sb_store_query (store,
                                         "SELECT acted_on IS NOT NULL FROM tasks WHERE id = ?", "s",
                                         task->id),
                         &has_acted, error))
    return FALSE;

  if (!has_acted && !g_str_equal (task->status, "interrupted"))
    sb_json_add_boolean (out, "hadNoEffect", TRUE);
  return TRUE;
}

static gboolean
write_original (SbHistory *history, const SbTask *task, GString *out, GError **error)
{
  Descent descent = { out, sb_json_get_string (task->receipt, "undoOf"), 1 };
  gboolean ok = TRUE;

  while (ok && descent.undone != NULL)
    {
      g_autofree char *id = g_steal_pointer (&descent.undone);

      ok = sb_history_peek (history, id, descend, &descent, error);
    }

  return ok;
}

gboolean
sb_sequels_write (SbStore *store, SbHistory *history, const SbTask *task, GString *out,
                  GError **error)
{
  if (sb_json_get (task->receipt, "rehearsal").text != NULL)
    return write_apply (store, task->id, out, error);

  return write_undo (store, task->id, out, error) && write_effect (store, task, out, error) &&
         write_original (history, task, out, error);
}
