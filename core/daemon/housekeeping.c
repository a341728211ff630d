/* SPDX-License-Identifier: MIT */

#include "daemon/housekeeping.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "daemon/run/uninstall.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/kept.h"
#include "files/marks.h"
#include "files/plan.h"
#include "files/temp.h"

#define DAY_MS (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)
#define MAX_HISTORY_BYTES (2048 * SB_MIB)
#define CHECK_EVERY_BYTES (16 * SB_MIB)

static guint timer;

static gboolean
drop_expired (SbRunner *runner, SbTree *tree, gint64 before_ms, GError **error)
{
  gboolean has_shrunk;

  if (!sb_history_trim (runner->history, before_ms, MAX_HISTORY_BYTES - CHECK_EVERY_BYTES,
                        &has_shrunk, error))
    return FALSE;
  if (!has_shrunk && !tree->may_have_strays)
    return TRUE;

  if (!sb_kept_prune (tree, error) || !sb_marks_prune (tree, before_ms, error) ||
      !sb_uninstall_purge (runner, NULL, 0, NULL, error))
    return FALSE;

  sb_store_shrink (runner->store);
  return TRUE;
}

static void
keep_house (gpointer user_data)
{
  SbRunner *runner = user_data;
  gint64 now_ms = g_get_real_time () / 1000;
  g_autoptr (GError) error = NULL;
  gint64 keep_ms;

  /* With a mistake in the configuration, keep-days could be the default by accident. */
  if (!sb_config_refresh (runner->config, NULL))
    return;

  keep_ms = sb_config_get_uint (runner->config, "history.keep-days") * DAY_MS;
  if (!sb_journal_open_tree (runner->tree, NULL))
    return;

  sb_temp_clean (runner->tree, now_ms / 1000);
  if (!sb_plans_prune (runner->tree, now_ms - SB_PLAN_LIFE_MS, &error) ||
      !drop_expired (runner, runner->tree, now_ms - keep_ms, &error))
    g_message ("Cannot drop old tasks: %s", error->message);
}

static gboolean
on_due (gpointer runner)
{
  timer = g_timeout_add_seconds (DAY_MS / 1000, on_due, runner);
  sb_fiber_queue (keep_house, NULL, runner);
  return G_SOURCE_REMOVE;
}

static void
schedule_soon (SbRunner *runner)
{
  sb_clear_source (&timer);
  timer = g_idle_add_full (G_PRIORITY_DEFAULT, on_due, runner, NULL);
}

static void
on_grown (gpointer user_data)
{
  SbRunner *runner = user_data;
  gint64 size;

  if (!sb_store_get_size (runner->store, &size, NULL) ||
      size > (gint64) (MAX_HISTORY_BYTES - CHECK_EVERY_BYTES))
    schedule_soon (runner);
}

void
sb_housekeeping_start (SbRunner *runner)
{
  sb_history_watch_growth (runner->history, CHECK_EVERY_BYTES, on_grown, runner);
  schedule_soon (runner);
}

void
sb_housekeeping_stop (void)
{
  sb_clear_source (&timer);
}
