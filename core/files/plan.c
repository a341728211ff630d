/* SPDX-License-Identifier: MIT */

#include "files/plan.h"

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "files/fiber.h"
#include "files/quota.h"
#include "files/state.h"

typedef struct
{
  const char *kind;
  char *path;
  char *operand;
} Step;

typedef struct
{
  char *state;
  const char *root; /* the folder of its share, or "" */
} Expectation;

struct SbPlan
{
  GArray *steps;
  GHashTable *expectations; /* by path */
};

static void
step_clear (gpointer data)
{
  Step *step = data;

  g_free (step->path);
  g_free (step->operand);
}

static void
expectation_free (gpointer data)
{
  Expectation *expectation = data;

  g_free (expectation->state);
  g_free (expectation);
}

SbPlan *
sb_plan_new (void)
{
  SbPlan *plan = g_new (SbPlan, 1);

  *plan = (SbPlan){ g_array_new (FALSE, FALSE, sizeof (Step)),
                    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, expectation_free) };
  g_array_set_clear_func (plan->steps, step_clear);
  return plan;
}

void
sb_plan_free (SbPlan *plan)
{
  g_array_unref (plan->steps);
  g_hash_table_unref (plan->expectations);
  g_free (plan);
}

guint
sb_plan_add (SbPlan *plan, const char *kind, const char *path, const char *operand)
{
  Step step = { kind, g_strdup (path), g_strdup (operand) };

  g_array_append_val (plan->steps, step);
  return plan->steps->len - 1;
}

void
sb_plan_drop_operand (SbPlan *plan, guint index)
{
  *g_array_index (plan->steps, Step, index).operand = '\0';
}

char *
sb_plan_get_state (const SbPlace *place)
{
  g_autofree char *state = sb_state_at (place);

  if (!sb_state_is_file (state))
    return g_steal_pointer (&state);

  return g_strdup_printf ("%s %jd.%09ld", state, (intmax_t) place->st.st_ctim.tv_sec,
                          place->st.st_ctim.tv_nsec);
}

void
sb_plan_expect (SbPlan *plan, SbTree *tree, const char *path, char *state)
{
  const SbShare *share = sb_tree_find_share (tree, path);
  const Expectation *first = g_hash_table_lookup (plan->expectations, path);
  Expectation expectation = { state, g_intern_string (share != NULL ? share->folder : "") };

  if (first == NULL ||
      (g_str_equal (first->state, SB_STATE_FOLDER) && g_str_equal (state, SB_STATE_WHOLE_FOLDER)))
    g_hash_table_insert (plan->expectations, g_strdup (path),
                         g_memdup2 (&expectation, sizeof expectation));
  else
    g_free (state);
}

gboolean
sb_plan_store (SbPlan *plan, SbTree *tree, const char *task_id, GError **error)
{
  SbStore *store = tree->store;
  gboolean ok = TRUE;
  GHashTableIter iter;
  gpointer path, value;

  if (!sb_store_begin_batch (store, error))
    return FALSE;

  for (guint i = 0; ok && i < plan->steps->len; i++, sb_fiber_pause ())
    {
      const Step *step = &g_array_index (plan->steps, Step, i);

      ok = sb_query_run (
          sb_store_query (store, "INSERT INTO rehearsed_steps VALUES (?, ?, ?, ?, ?)", "sisss",
                          task_id, (gint64) i, step->kind, step->path, step->operand),
          error);
    }

  for (g_hash_table_iter_init (&iter, plan->expectations);
       ok && g_hash_table_iter_next (&iter, &path, &value); sb_fiber_pause ())
    {
      const Expectation *expectation = value;

      ok = sb_query_run (sb_store_query (store, "INSERT INTO rehearsed_paths VALUES (?, ?, ?, ?)",
                                         "ssss", task_id, path, expectation->state,
                                         expectation->root),
                         error);
    }

  /* This comes last, since the fiber may have committed a part. */
  ok = ok &&
       sb_query_run (sb_store_query (store, "INSERT INTO rehearsals (task, ended_ms) VALUES (?, ?)",
                                     "si", task_id, g_get_real_time () / 1000),
                     error);
  return sb_store_end (store, ok, error);
}

static void
remove_file (int folder_fd, const char *name, const struct stat *st, gpointer tree)
{
  sb_quota_unlink (tree, folder_fd, name, S_ISDIR (st->st_mode) ? AT_REMOVEDIR : 0);
}

gboolean
sb_plan_drop (SbTree *tree, const char *task_id, GError **error)
{
  static const char *const deletions[] = {
    "DELETE FROM rehearsals WHERE task = ? AND NOT is_applied",
    "DELETE FROM rehearsed_steps WHERE task = ?",
    "DELETE FROM rehearsed_paths WHERE task = ?",
    "DELETE FROM rehearsed_values WHERE task = ?",
    "DELETE FROM rehearsed_changes WHERE task = ?",
  };

  /* The files go first: on a full disk, the database cannot be changed until they have. */
  sb_folder_foreach (tree->rehearsed_fd, task_id, remove_file, tree);
  unlinkat (tree->rehearsed_fd, task_id, AT_REMOVEDIR);
  for (gsize i = 0; i < G_N_ELEMENTS (deletions); i++, sb_fiber_pause ())
    if (!sb_query_run (sb_store_query (tree->store, deletions[i], "s", task_id), error))
      return FALSE;

  return TRUE;
}

static void
add_name (int folder_fd, const char *name, const struct stat *st, gpointer names)
{
  g_strv_builder_add (names, name);
}

/* Each rehearsal has a folder from its first change on, so that also finds those that were killed.
 */
gboolean
sb_plans_prune (SbTree *tree, gint64 before_ms, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) stored = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT task FROM rehearsals UNION SELECT task FROM rehearsed_values"
                      " UNION SELECT task FROM rehearsed_changes",
                      ""),
      error);
  g_auto (GStrv) tasks = NULL;
  SbTaskFacts facts;

  if (stored == NULL)
    return FALSE;

  g_strv_builder_addv (builder, (const char **) stored);
  sb_folder_foreach (tree->rehearsed_fd, ".", add_name, builder);
  tasks = g_strv_builder_end (builder);
  for (char **task = tasks; *task != NULL; task++, sb_fiber_pause ())
    if (!tree->find_task (*task, &facts, tree->find_task_data, error) ||
        ((!facts.exists || facts.was_interrupted ||
          (facts.ended_ms != 0 && facts.ended_ms <= before_ms)) &&
         !sb_plan_drop (tree, *task, error)))
      return FALSE;

  return sb_query_run (
      sb_store_query (tree->store, "DELETE FROM rehearsals WHERE ended_ms <= ?", "i", before_ms),
      error);
}
