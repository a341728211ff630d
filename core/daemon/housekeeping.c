/* SPDX-License-Identifier: MIT */

#include "daemon/housekeeping.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "daemon/uninstall.h"
#include "files/kept.h"
#include "files/marks.h"
#include "files/temp.h"

#define DAY_MS (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)
#define MAX_HISTORY_BYTES (2048 * SB_MIB)
#define CHECK_EVERY_BYTES (16 * SB_MIB)
#define ROW_BYTES 512

static gboolean
drop_expired (SbDaemon *daemon, SbTree *tree, gint64 before_ms, GError **error)
{
  gboolean has_shrunk;

  if (!sb_history_trim (daemon->history, before_ms, MAX_HISTORY_BYTES - CHECK_EVERY_BYTES,
                        &has_shrunk, error))
    return FALSE;
  if (!has_shrunk && !tree->may_have_strays)
    return TRUE;

  if (!sb_kept_prune (tree, error) || !sb_marks_prune (tree, before_ms, error) ||
      !sb_uninstall_purge (daemon, NULL, 0, NULL, error))
    return FALSE;

  sb_store_shrink (daemon->store);
  return TRUE;
}

static gboolean
keep_house (gpointer user_data)
{
  SbDaemon *daemon = user_data;
  gint64 now_ms = g_get_real_time () / 1000;
  g_autoptr (GError) error = NULL;
  SbTree *tree;

  daemon->housekeeping = g_timeout_add_seconds (DAY_MS / 1000, keep_house, daemon);

  /* With a mistake in the configuration, keep-days could be the default by accident. */
  if (!sb_config_refresh (daemon->config, NULL) ||
      (tree = sb_daemon_get_tree (daemon, NULL)) == NULL)
    return G_SOURCE_REMOVE;

  sb_temp_clean (tree, now_ms / 1000);
  if (!drop_expired (daemon, tree,
                     now_ms - sb_config_get_uint (daemon->config, "history.keep-days") * DAY_MS,
                     &error))
    g_message ("Cannot drop old tasks: %s", error->message);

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
  gint64 size;

  daemon->history_growth += bytes + ROW_BYTES;
  if (daemon->history_growth < CHECK_EVERY_BYTES)
    return;

  daemon->history_growth = 0;
  if (!sb_store_get_size (daemon->store, &size, NULL) ||
      size > (gint64) (MAX_HISTORY_BYTES - CHECK_EVERY_BYTES))
    sb_housekeeping_start (daemon);
}
