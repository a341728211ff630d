/* SPDX-License-Identifier: MIT */

/* The end of a rehearsal. */

#include "base/json-writer.h"
#include "daemon/run/run-private.h"
#include "daemon/store/rehearsed.h"
#include "daemon/store/sealed.h"
#include "daemon/store/waiting.h"
#include "files/journal.h"
#include "files/summary.h"

/* Adds the number of keys that it changes. */
static gboolean
add_stored (SbRun *run, const char *space, GError **error)
{
  gint64 count;

  if (!sb_rehearsed_count (run->runner->store, run->id, NULL, space, &count, error))
    return FALSE;

  if (count > 0)
    sb_json_add_int (run->summary, space, count);
  return TRUE;
}

/* The receipt has only the start of a long list. */
static gboolean
store_changes (SbRun *run, GError **error)
{
  g_autofree char *changes = sb_summary_write_whole (run->overlay);
  g_autofree char *masked = sb_mask_json (run->mask, sb_json_of (changes));

  return sb_query_run (sb_store_query (run->runner->store,
                                       "INSERT INTO rehearsed_changes VALUES (?, ?)", "ss", run->id,
                                       masked != NULL ? masked : changes),
                       error);
}

static gboolean
store (SbRun *run, GError **error)
{
  return add_stored (run, SB_SPACE_STATE, error) && add_stored (run, SB_SPACE_SECRETS, error) &&
         store_changes (run, error) &&
         sb_plan_store (run->overlay->plan, run->runner->tree, run->id, error);
}

gboolean
sb_run_end_rehearsal (SbRun *run, gboolean has_succeeded, GError **error)
{
  SbTree *tree = run->runner->tree;
  gboolean is_stored;

  if (!sb_journal_open_tree (tree, error))
    return FALSE;

  run->summary = sb_json_new ('{');
  sb_summary_write (run->overlay, run->summary);
  is_stored = has_succeeded && store (run, error);
  sb_json_add_boolean (run->summary, "canApply", is_stored);
  sb_json_close (run->summary, '}');

  /* What these two leave is found again by the daily clean-up. */
  if (!is_stored)
    sb_plan_drop (tree, run->id, NULL);
  sb_plans_prune (tree, g_get_real_time () / 1000 - SB_PLAN_LIFE_MS, NULL);
  return is_stored || !has_succeeded;
}

static gboolean
changes_anything (SbJson summary)
{
  SbJson count;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (summary, "counts"));
       sb_json_next (&iter, NULL, &count);)
    if (sb_json_to_int (count, 0) > 0)
      return TRUE;

  return sb_json_get (summary, SB_SPACE_STATE).text != NULL ||
         sb_json_get (summary, SB_SPACE_SECRETS).text != NULL;
}

void
sb_run_offer_rehearsal (SbRun *run)
{
  SbJson summary = sb_json_of_string (run->summary);
  g_autofree char *counts = sb_json_dup (sb_json_get (summary, "counts"));

  if (sb_json_is_true (sb_json_get (summary, "canApply")) && changes_anything (summary))
    sb_waiting_note (run->runner->store, run->runner->bus,
                     &(SbNote){ SB_WAITS_REHEARSAL, run->id, run->task.tool, run->id, counts });
}
