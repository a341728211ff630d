/* SPDX-License-Identifier: MIT */

#include "files/undo-steps.h"

#include <fcntl.h>
#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "files/lock.h"
#include "files/undo-folders.h"

#define CHANGED_SINCE_MOVE SB_SKIP ("changed", "It was moved, and has changed since.")

void
sb_undo_report_skipped (SbUndoReport *report, const char *path, SbSkip reason)
{
  g_autofree char *item =
      sb_json_object ("path", path, "code", reason.code, "reason", reason.text, NULL);

  sb_json_add (report->skipped, NULL, sb_json_of (item));
}

void
sb_step_skip (SbStep *step, SbUndoReport *report, SbSkip reason)
{
  sb_undo_report_skipped (report, step->entry->path, reason);
  step->verdict = SB_SKIPPED;
}

/* In a chain of renames, each file can only go back if the one in its place does. */
static void
skip_chain (SbStep *step, SbUndoReport *report)
{
  for (SbStep *next = step->carrier; next != NULL && next->verdict == SB_TO_DO;
       next = next->carrier)
    sb_step_skip (next, report, SB_CANNOT_GO_BACK);
  for (SbStep *next = step->origin; next != NULL && next->verdict == SB_TO_DO; next = next->origin)
    sb_step_skip (next, report, CHANGED_SINCE_MOVE);
}

void
sb_step_give_up (SbStep *step, SbUndoReport *report, SbSkip reason)
{
  sb_step_skip (step, report, reason);
  skip_chain (step, report);
}

static void
step_clear (gpointer step)
{
  g_free (((SbStep *) step)->aside);
}

/* A path's latest entry counts, unless an earlier one left the path as it is now. */
static GArray *
list_steps (SbTree *tree, GPtrArray *entries, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (SbStep));

  g_array_set_clear_func (steps, step_clear);
  for (guint i = 0; i < entries->len; i++)
    {
      SbStep step = { entries->pdata[i] };
      SbStep *later = steps->len > 0 ? &g_array_index (steps, SbStep, steps->len - 1) : NULL;
      g_autoptr (SbPlace) place = sb_entry_find (tree, step.entry);

      if (!sb_entry_check (tree, step.entry, place, &step.is_as_left, error))
        return NULL;

      if (later == NULL || !g_str_equal (later->entry->path, step.entry->path))
        g_array_append_val (steps, step);
      else if (step.is_as_left && !later->is_as_left)
        *later = step;
      else
        later->has_earlier_entry = TRUE;
    }

  return g_steal_pointer (&steps);
}

/* Two different files can have one state, so for a kept one the inode decides, or in a share, where
 * it may have come back as a copy, the content. */
static gboolean
is_as_before (SbTree *tree, const SbStep *step)
{
  const SbEntry *entry = step->entry;
  g_autoptr (SbPlace) place = sb_entry_find (tree, entry);
  g_autofree char *now = sb_state_at (place);

  if (!g_str_equal (now, entry->before))
    return FALSE;
  if (entry->patch != NULL || entry->is_carried)
    return !step->is_as_left;

  return !sb_state_is_file (now) || entry->in_place || sb_entry_keeps (tree, entry, place) ||
         (entry->root != NULL && entry->carries == 0 && sb_entry_keeps_equal (tree, entry, place));
}

/* A task that was killed, such as an earlier try at this undo, may have left the file half done.
 * Returns NULL if none did. */
static char *
blame_interruption (SbTree *tree, const SbEntry *entry)
{
  g_autoptr (SbPlace) place = sb_entry_find (tree, entry);
  g_autofree char *now = sb_state_at (place);
  g_auto (GStrv) tasks = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT task FROM changes WHERE path = ? AND after = ? AND task != ?", "sss",
                      entry->path, now, entry->task),
      NULL);
  SbTaskFacts facts;

  for (char **task = tasks; task != NULL && *task != NULL; task++)
    if (tree->find_task (*task, &facts, tree->find_task_data, NULL) && facts.was_interrupted)
      return g_strdup_printf ("It has changed since, in the interrupted task %s. Undo that first.",
                              *task);

  return NULL;
}

/* A program that had a share's file open may have gone on writing to the kept one. That is still
 * the user's file, and no tool can have changed it. */
static gboolean
may_have_grown (const SbEntry *entry)
{
  return entry->root != NULL && entry->patch == NULL &&
         g_strcmp0 (entry->kept_state, entry->before) == 0;
}

/* A task that was cut short by a crash may have left a database's journal, which undo removes.
 * A log must stay with its database. */
static gboolean
is_in_use (SbTree *tree, const SbEntry *entry)
{
  g_autofree char *owner = g_str_has_suffix (entry->path, "-wal")
                               ? g_strndup (entry->path, strlen (entry->path) - strlen ("-wal"))
                               : NULL;
  g_autoptr (SbPlace) place =
      owner != NULL ? sb_tree_find (tree, owner, SB_TO_READ, NULL) : sb_entry_find (tree, entry);
  gint64 left_journal = FALSE;

  if (!sb_place_is_database_in_use (place, FALSE))
    return FALSE;

  sb_query_get_int (
      sb_store_query (tree->store,
                      "SELECT 1 FROM changes WHERE task = ? AND path = ? || '-journal'"
                      " AND after != ''",
                      "ss", entry->task, entry->path),
      &left_journal, NULL);
  return sb_place_is_database_in_use (place, left_journal != 0);
}

static void
judge (SbTree *tree, SbStep *step, SbUndoReport *report)
{
  const SbEntry *entry = step->entry;
  gboolean needs_kept = sb_state_is_file (entry->before) && !entry->in_place && !entry->is_carried;
  SbPlace kept;
  gboolean is_kept = sb_entry_locate_kept (tree, entry, &kept);
  g_autofree char *kept_state = sb_state_at (&kept);

  if (is_as_before (tree, step))
    step->verdict = SB_NOTHING_TO_DO;
  else if (!step->is_as_left)
    {
      g_autofree char *blame = blame_interruption (tree, entry);

      sb_step_skip (step, report, blame != NULL ? SB_SKIP ("interrupted", blame) : SB_SKIP_CHANGED);
    }
  else if ((needs_kept && !is_kept) ||
           (entry->patch != NULL && faccessat (tree->kept_fd, entry->patch, F_OK, 0) < 0) ||
           (entry->in_place && !sb_state_is_file (entry->after)))
    sb_step_skip (step, report, SB_SKIP ("not_kept", "Its earlier content is no longer kept."));
  else if (needs_kept && g_strcmp0 (kept_state, entry->kept_state) != 0 && !may_have_grown (entry))
    sb_step_skip (step, report, CHANGED_SINCE_MOVE);
}

/* A database in use stays whole where it is: its folder does not go back, and it gets no second
 * name at the place that it came from. */
static void
spare_database (GArray *steps, SbStep *step, SbUndoReport *report)
{
  sb_step_skip (step, report, SB_SKIP ("in_use", SB_DATABASE_IN_USE));
  if (step->folder != NULL && step->folder->verdict == SB_TO_DO)
    sb_step_give_up (step->folder, report, SB_SKIP ("in_use", "A database in it is in use."));

  for (guint i = 0; i < steps->len; i++)
    {
      SbStep *origin = &g_array_index (steps, SbStep, i);

      if (origin->verdict == SB_TO_DO &&
          g_strcmp0 (origin->entry->path, step->entry->moved_from) == 0)
        sb_step_skip (origin, report, SB_SKIP ("in_use", "It was moved, and is in use."));
    }
}

static gboolean
is_carrier (const SbEntry *entry)
{
  return entry->carries != 0 && sb_state_is_file (entry->after);
}

/* Neither half of a move can be undone without the other: nothing of the file is kept. */
static void
pair_moves (GArray *steps, SbUndoReport *report)
{
  g_autoptr (GHashTable) carriers = g_hash_table_new (g_int64_hash, g_int64_equal);
  SbStep *all = (SbStep *) steps->data;

  for (guint i = 0; i < steps->len; i++)
    if (is_carrier (all[i].entry) && all[i].verdict == SB_TO_DO)
      g_hash_table_insert (carriers, (gpointer) &all[i].entry->carries, &all[i]);

  for (guint i = 0; i < steps->len; i++)
    if (all[i].entry->is_carried && all[i].verdict == SB_TO_DO &&
        (all[i].carrier = g_hash_table_lookup (carriers, &all[i].entry->round)) != NULL)
      all[i].carrier->origin = &all[i];

  for (guint i = 0; i < steps->len; i++)
    if (all[i].verdict == SB_TO_DO && all[i].entry->is_carried && all[i].carrier == NULL)
      sb_step_give_up (&all[i], report, CHANGED_SINCE_MOVE);
    else if (all[i].verdict == SB_TO_DO && is_carrier (all[i].entry) && all[i].origin == NULL)
      sb_step_give_up (&all[i], report, SB_CANNOT_GO_BACK);
}

/* @arrivals has each file under the path that it came from, and under the kept file that it is. */
static SbStep *
find_arrival (GHashTable *arrivals, const SbEntry *origin)
{
  SbStep *step = g_hash_table_lookup (arrivals, origin->path);

  return step != NULL || origin->kept == NULL ? step : g_hash_table_lookup (arrivals, origin->kept);
}

/* Removing a moved file that cannot go back would leave it nowhere. Returns whether it skipped any.
 */
static gboolean
protect_moved (GArray *steps, SbUndoReport *report)
{
  g_autoptr (GHashTable) arrivals = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean has_skipped = FALSE;

  for (guint i = 0; i < steps->len; i++)
    {
      SbStep *step = &g_array_index (steps, SbStep, i);
      const SbEntry *entry = step->entry;

      if (entry->moved_from != NULL && sb_state_is_file (entry->after))
        g_hash_table_insert (arrivals, entry->moved_from, step);
      if (entry->proof != NULL && *entry->proof == '=')
        g_hash_table_insert (arrivals, entry->proof + 1, step);
    }

  for (guint i = 0; i < steps->len; i++)
    for (SbStep *from = &g_array_index (steps, SbStep, i), *to;
         from->verdict == SB_SKIPPED && (to = find_arrival (arrivals, from->entry)) != NULL &&
         to->verdict == SB_TO_DO;
         from = to, has_skipped = TRUE)
      sb_step_give_up (to, report, SB_CANNOT_GO_BACK);

  return has_skipped;
}

GArray *
sb_steps_choose (SbTree *tree, GPtrArray *entries, SbUndoReport *report, GError **error)
{
  g_autoptr (GArray) steps = list_steps (tree, entries, error);
  g_autoptr (GError) absence = NULL;
  gboolean reaches_any = FALSE;

  if (steps == NULL)
    return NULL;

  sb_steps_pair_folders (tree, steps);
  for (guint i = 0; i < steps->len; i++)
    {
      SbStep *step = &g_array_index (steps, SbStep, i);

      if (step->verdict == SB_WITH_FOLDER)
        continue;

      g_clear_error (&absence);
      if (sb_entry_check_reach (tree, step->entry, &absence))
        judge (tree, step, report);
      else
        sb_step_skip (step, report, SB_SKIP (sb_error_code (absence), absence->message));
      reaches_any |= absence == NULL;
    }

  if (absence != NULL && !reaches_any)
    {
      sb_fail (error, SB_ERROR_NOT_FOUND, "Nothing was undone, and it can be tried again. %s: %s",
               g_array_index (steps, SbStep, steps->len - 1).entry->path, absence->message);
      sb_explain_as (error, sb_reason_of (absence));
      return NULL;
    }

  for (guint i = 0; i < steps->len; i++)
    {
      SbStep *step = &g_array_index (steps, SbStep, i);

      if ((step->verdict == SB_TO_DO || step->folder != NULL) && is_in_use (tree, step->entry))
        spare_database (steps, step, report);
    }

  pair_moves (steps, report);
  while (protect_moved (steps, report))
    ;
  return g_steal_pointer (&steps);
}
