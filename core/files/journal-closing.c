/* SPDX-License-Identifier: MIT */

/* Closing entries: finding out whether the last change was made, and dropping what is not needed.
 */

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "files/fiber.h"
#include "files/journal-private.h"
#include "files/patch.h"
#include "files/quota.h"

/* The kernel gives a file its time as a write begins, a moment after the daemon chose its own. */
#define WRITE_DELAY_S 0.05

/* Whether the daemon was killed in the middle of the entry's last edit. */
static gboolean
is_half_edited (const SbEntry *entry, const char *now)
{
  gint64 size, old_size, new_size;
  struct timespec time, meant;

  if (!sb_state_is_file (now) || !sb_state_is_file (entry->previous) ||
      !sb_state_is_file (entry->after) || entry->proof != NULL)
    return FALSE;

  size = sb_state_get_size (now);
  old_size = sb_state_get_size (entry->previous);
  new_size = sb_state_get_size (entry->after);
  time = sb_state_get_time (now);
  meant = sb_state_get_time (entry->after);
  return size >= MIN (old_size, new_size) && size <= MAX (old_size, new_size) &&
         ABS ((double) (time.tv_sec - meant.tv_sec) +
              (double) (time.tv_nsec - meant.tv_nsec) / 1e9) < WRITE_DELAY_S;
}

/* Allows for a last change that was written down, and then not made, or not all of it. */
void
sb_entry_catch_up (SbEntry *entry, const char *now, gboolean after_crash)
{
  if (g_str_equal (now, entry->after) ||
      !(g_str_equal (now, entry->previous) || (after_crash && is_half_edited (entry, now))))
    return;

  /* What was to be carried here has not come, or what was to be carried off has stayed. */
  if (sb_state_is_file (entry->after))
    entry->carries = 0;
  else if (entry->is_carried && entry->carries == 0 && g_str_equal (now, entry->before))
    {
      entry->is_carried = FALSE;
      entry->in_place = TRUE;
    }

  sb_replace_string (&entry->after, g_strdup (now));
  sb_replace_string (&entry->proof, NULL);
}

/* Whether the kept file adds nothing to the one at @place. */
static gboolean
is_kept_in_vain (SbTree *tree, const SbEntry *entry, const SbPlace *place)
{
  SbPlace kept;

  if (entry->kept == NULL || entry->patch != NULL ||
      sb_state_get_size (entry->before) != place->st.st_size)
    return FALSE;
  if (sb_entry_keeps (tree, entry, place))
    return TRUE;

  /* With other names, it matters which of two equal files is where. */
  return place->st.st_nlink == 1 && entry->moved_from == NULL &&
         sb_entry_locate_kept (tree, entry, &kept) && kept.st.st_nlink == 1 &&
         kept.st.st_mode == place->st.st_mode && sb_entry_keeps_equal (tree, entry, place);
}

/* Moving a file back destroys nothing, so its state is proof enough, unless that is the state of
 * the earlier file too. */
gboolean
sb_entry_needs_proof (const SbEntry *entry)
{
  return entry->proof == NULL && sb_state_is_file (entry->after) &&
         (entry->carries == 0 || g_str_equal (entry->before, entry->after));
}

static gboolean
is_void (const SbEntry *entry)
{
  gboolean carries_another = entry->carries != 0 && sb_state_is_file (entry->after);

  return g_str_equal (entry->before, entry->after) && entry->kept == NULL && entry->patch == NULL &&
         (entry->carries == entry->round || !(entry->is_carried || carries_another));
}

gboolean
sb_entry_conclude (SbTree *tree, SbEntry *entry, const SbPlace *place, gboolean after_crash,
                   GError **error)
{
  g_autofree char *now = sb_state_at (place);
  g_autofree char *dropped = NULL;
  gboolean has_left_file;

  sb_entry_catch_up (entry, now, after_crash);
  has_left_file = sb_state_is_file (now) && g_str_equal (now, entry->after);
  if (has_left_file && is_kept_in_vain (tree, entry, place))
    {
      dropped = g_steal_pointer (&entry->kept);
      entry->kept_inode = 0;
      entry->in_place = TRUE;
      sb_replace_string (&entry->proof, NULL);
    }
  else if (has_left_file && entry->in_place && entry->patch != NULL &&
           sb_patch_matches (tree, entry->patch, place))
    {
      dropped = g_steal_pointer (&entry->patch);
      tree->may_have_strays = TRUE;
    }

  if (has_left_file && sb_entry_needs_proof (entry) && !is_void (entry) &&
      !sb_entry_prove (tree, entry, place, error))
    return FALSE;

  entry->mode = has_left_file && entry->root != NULL && entry->carries == 0 ? place->st.st_mode : 0;
  entry->is_open = FALSE;
  sb_replace_string (&entry->previous, NULL);
  if (is_void (entry) ? !sb_entry_delete (tree, entry, error)
                      : !sb_entry_store (tree, entry, error))
    return FALSE;

  sb_entry_note_open (tree, entry, FALSE);
  if (dropped != NULL)
    sb_quota_unlink (tree, tree->kept_fd, dropped, 0);
  return TRUE;
}

static gboolean
is_only_moved (const SbEntry *entry)
{
  return entry->kept == NULL &&
         (entry->is_carried ? g_str_equal (entry->after, SB_STATE_ABSENT)
                            : entry->carries != 0 && sb_state_is_file (entry->after));
}

typedef enum
{
  AFTER_SUCCESS,
  AFTER_FAILURE,
  AFTER_CRASH,
} Ending;

static gboolean
close_at_end (SbTree *tree, SbEntry *entry, Ending ending, GError **error)
{
  g_autoptr (SbPlace) place = NULL;

  if (ending == AFTER_SUCCESS && is_only_moved (entry) &&
      !g_str_equal (entry->before, entry->after))
    return sb_entry_close (tree, entry, error);

  /* On a drive that is away, it stays open until that is back. */
  if (!sb_entry_check_reach (tree, entry, NULL))
    {
      sb_entry_note_open (tree, entry, TRUE);
      return TRUE;
    }

  place = sb_entry_find (tree, entry);
  return sb_entry_conclude (tree, entry, place, ending == AFTER_CRASH, error);
}

/* Takes @query. */
static gboolean
close_entries (SbTree *tree, SbQuery *query, Ending ending, GError **error)
{
  g_autoptr (GPtrArray) entries = sb_entries_load (query, error);
  gboolean ok = TRUE;

  if (entries == NULL || entries->len == 0)
    return entries != NULL;
  if (!sb_store_begin_batch (tree->store, error))
    return FALSE;

  for (guint i = 0; ok && i < entries->len; i++, sb_fiber_pause ())
    ok = close_at_end (tree, entries->pdata[i], ending, error);

  return sb_store_end (tree->store, ok, error);
}

gboolean
sb_journal_close (SbTree *tree, const char *task_id, gboolean all_were_made, GError **error)
{
  return close_entries (
      tree,
      sb_store_query (tree->store, SB_ENTRY_QUERY " WHERE task = ? AND is_open", "s", task_id),
      all_were_made ? AFTER_SUCCESS : AFTER_FAILURE, error);
}

/* Entries that stay open are closed by the next change to their paths, or by undo. */
gboolean
sb_journal_open_tree (SbTree *tree, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (tree->is_open)
    return TRUE;
  if (!sb_tree_open (tree, error))
    return FALSE;

  if (tree->may_have_strays &&
      !close_entries (tree, sb_store_query (tree->store, SB_ENTRY_QUERY " WHERE is_open", ""),
                      AFTER_CRASH, &problem))
    g_message ("Cannot complete the record of interrupted tasks: %s", problem->message);
  return TRUE;
}
