/* SPDX-License-Identifier: MIT */

#include "daemon/housekeeping.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "daemon/history.h"
#include "files/journal.h"
#include "files/temp.h"

#define DAY_MS (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)
#define MAX_HISTORY_BYTES (2048 * SB_MIB)
#define CHECK_EVERY_BYTES (16 * SB_MIB)
#define ROW_BYTES 512

static gboolean
keep_house (gpointer user_data)
{
  SbDaemon *daemon = user_data;
  gint64 now_ms = g_get_real_time () / 1000;
  SbTree *tree;

  daemon->housekeeping = g_timeout_add_seconds (DAY_MS / 1000, keep_house, daemon);

  /* With a mistake in the configuration, keep-days could be the default by accident. */
  if (!sb_config_refresh (daemon->config, NULL) ||
      (tree = sb_daemon_get_tree (daemon, NULL)) == NULL)
    return G_SOURCE_REMOVE;

  sb_temp_clean (tree, now_ms / 1000);
  if (sb_history_trim (daemon->store,
                       now_ms - sb_config_get_uint (daemon->config, "history.keep-days") * DAY_MS,
                       MAX_HISTORY_BYTES - CHECK_EVERY_BYTES))
    {
      sb_journal_prune (tree);
      sb_store_shrink (daemon->store);
    }

  return G_SOURCE_REMOVE;
}

void
sb_housekeeping_start (SbDaemon *daemon)
{
  sb_clear_source (&daemon->housekeeping);
  daemon->housekeeping = g_idle_add_full (G_PRIORITY_DEFAULT, keep_house, daemon, NULL);
}

void
sb_housekeeping_note_growth (SbDaemon *daemon, gsize bytes)
{
  daemon->history_growth += bytes + ROW_BYTES;
  if (daemon->history_growth < CHECK_EVERY_BYTES)
    return;

  daemon->history_growth = 0;
  if (sb_store_get_size (daemon->store) > (gint64) (MAX_HISTORY_BYTES - CHECK_EVERY_BYTES))
    sb_housekeeping_start (daemon);
}
