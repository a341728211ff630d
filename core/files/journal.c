/* SPDX-License-Identifier: MIT */

#include "files/journal.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "files/entry.h"
#include "files/patch.h"
#include "files/quota.h"
#include "files/staging.h"

/* The kernel gives a file its time as a write begins, a moment after the daemon chose its own. */
#define WRITE_DELAY_S 0.05

gboolean
sb_journal_covers (const char *task_id, const char *path)
{
  return task_id != NULL && !sb_path_is_within (path, SB_TEMP);
}

/* Takes @value. */
static void
set (char **member, char *value)
{
  g_free (*member);
  *member = value;
}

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
static void
catch_up (SbEntry *entry, const char *now, gboolean after_crash)
{
  if (g_str_equal (now, entry->after) ||
      !(g_str_equal (now, entry->previous) || (after_crash && is_half_edited (entry, now))))
    return;

  set (&entry->after, g_strdup (now));
  set (&entry->proof, NULL);
}

/* Whether the kept file adds nothing to the one at @place. */
static gboolean
is_kept_in_vain (SbTree *tree, const SbEntry *entry, const SbPlace *place)
{
  g_autofd int kept_fd = -1;
  g_autofd int fd = -1;
  struct stat kept;

  if (entry->kept == NULL || entry->patch != NULL ||
      sb_state_get_size (entry->before) != place->st.st_size)
    return FALSE;
  if (sb_entry_keeps (tree, entry, place))
    return TRUE;

  /* With other names, it matters which of two equal files is where. */
  return place->st.st_nlink == 1 && entry->moved_from == NULL &&
         (fd = sb_place_open (place, O_RDONLY, NULL)) >= 0 &&
         (kept_fd = openat (tree->kept_fd, entry->kept,
                            O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)) >= 0 &&
         fstat (kept_fd, &kept) == 0 && kept.st_nlink == 1 && kept.st_mode == place->st.st_mode &&
         kept.st_size == place->st.st_size && sb_files_are_equal (fd, kept_fd, kept.st_size);
}

static gboolean
close_entry (SbTree *tree, SbEntry *entry, const SbPlace *place, gboolean after_crash,
             GError **error)
{
  g_autofree char *now = sb_state_at (place);
  g_autofree char *dropped = NULL;
  gboolean has_left_file, is_void;

  catch_up (entry, now, after_crash);
  has_left_file = sb_state_is_file (now) && g_str_equal (now, entry->after);
  if (has_left_file && is_kept_in_vain (tree, entry, place))
    {
      dropped = g_steal_pointer (&entry->kept);
      entry->kept_inode = 0;
      entry->in_place = TRUE;
      set (&entry->proof, NULL);
    }
  else if (has_left_file && entry->in_place && entry->patch != NULL &&
           sb_patch_matches (tree, entry->patch, place))
    {
      dropped = g_steal_pointer (&entry->patch);
      tree->may_have_strays = TRUE;
    }

  if (has_left_file && entry->proof == NULL && !sb_entry_prove (tree, entry, place, error))
    return FALSE;

  entry->is_open = FALSE;
  set (&entry->previous, NULL);
  is_void =
      g_str_equal (entry->before, entry->after) && entry->kept == NULL && entry->patch == NULL;
  if (is_void ? !sb_entry_delete (tree, entry, error) : !sb_entry_store (tree, entry, error))
    return FALSE;

  if (dropped != NULL)
    sb_quota_unlink (tree, tree->kept_fd, dropped, 0);
  return TRUE;
}

/* Takes @query. */
static gboolean
close_entries (SbTree *tree, SbQuery *query, gboolean after_crash, GError **error)
{
  g_autoptr (GPtrArray) entries = sb_entries_load (query, error);
  gboolean ok = TRUE;

  if (entries == NULL || entries->len == 0)
    return entries != NULL;
  if (!sb_store_begin_batch (tree->store, error))
    return FALSE;

  for (guint i = 0; ok && i < entries->len; i++)
    {
      SbEntry *entry = entries->pdata[i];
      g_autoptr (SbPlace) place = sb_tree_find (tree, entry->path, SB_TO_READ, NULL);

      ok = close_entry (tree, entry, place, after_crash, error);
    }

  return sb_store_end (tree->store, ok, error);
}

gboolean
sb_journal_close (SbTree *tree, const char *task_id, GError **error)
{
  return close_entries (
      tree,
      sb_store_query (tree->store, SB_ENTRY_QUERY " WHERE task = ? AND is_open", "s", task_id),
      FALSE, error);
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

  if (!close_entries (
          tree,
          sb_store_query (tree->store, SB_ENTRY_QUERY " INDEXED BY changes_open WHERE is_open", ""),
          TRUE, &problem))
    g_message ("Cannot complete the record of interrupted tasks: %s", problem->message);
  return TRUE;
}

static SbEntry *
entry_new (const char *task_id, const char *path, const char *now)
{
  static gint64 last_round;
  SbEntry *entry = g_new0 (SbEntry, 1);

  entry->task = g_strdup (task_id);
  entry->path = g_strdup (path);
  last_round = MAX (last_round + 1, g_get_real_time ());
  entry->round = last_round;
  entry->is_open = TRUE;
  entry->before = g_strdup (now);
  entry->after = g_strdup (now);
  entry->in_place = sb_state_is_file (now);
  return entry;
}

/* The task's open entry for @place, or a new one if someone else has had a turn since. */
static SbEntry *
begin_change (SbTree *tree, const char *task_id, const SbPlace *place, GError **error)
{
  g_autoptr (GPtrArray) open = sb_entries_load (
      sb_store_query (tree->store, SB_ENTRY_QUERY " WHERE path = ? AND is_open", "s", place->path),
      error);
  g_autofree char *now = sb_state_at (place);
  SbEntry *entry = open != NULL && open->len > 0 ? open->pdata[0] : NULL;
  gboolean goes_on = FALSE;

  if (open == NULL)
    return NULL;

  if (entry != NULL && g_str_equal (entry->task, task_id))
    {
      catch_up (entry, now, FALSE);
      if (!sb_entry_check (tree, entry, place, &goes_on, error))
        return NULL;
    }

  if (entry != NULL && !goes_on && !close_entry (tree, entry, place, FALSE, error))
    return NULL;

  entry = goes_on ? g_ptr_array_steal_index (open, 0) : entry_new (task_id, place->path, now);
  set (&entry->previous, g_steal_pointer (&now));
  return entry;
}

/* What was put in kept/ for a change that failed may have no entry. */
static gboolean
fail_to_keep (SbTree *tree, GError **error)
{
  tree->may_have_strays = TRUE;
  g_prefix_error (error, "The file cannot be kept for undo, so it was not changed. ");
  return FALSE;
}

/* The entry's base is about to leave its path. */
static gboolean
keep_base (SbTree *tree, SbEntry *entry, const SbPlace *place, GError **error)
{
  g_autoptr (SbStaged) copy = NULL;
  g_autofd int fd = -1;

  if (!entry->in_place)
    return TRUE;

  entry->in_place = FALSE;
  set (&entry->kept, g_uuid_string_random ());
  set (&entry->kept_state, g_strdup (entry->previous));
  if (linkat (place->folder_fd, place->name, tree->kept_fd, entry->kept, 0) == 0)
    {
      entry->kept_inode = (gint64) place->st.st_ino;
      return TRUE;
    }

  return (fd = sb_place_open (place, O_RDONLY, error)) >= 0 &&
         (copy = sb_staged_new_copy (tree, fd, &place->st, error)) != NULL &&
         sb_staged_put (copy, tree->kept_fd, entry->kept, error);
}

/* Takes @proof, that of @source, which is NULL if it is not known yet. */
static gboolean
store_replacement (SbTree *tree, SbEntry *entry, const SbPlace *place, const SbPlace *source,
                   char *proof, GError **error)
{
  set (&entry->after, sb_state_at (source));
  set (&entry->proof, proof);
  return (keep_base (tree, entry, place, error) &&
          (proof != NULL || !sb_state_is_file (entry->after) ||
           sb_entry_prove (tree, entry, source, error)) &&
          sb_entry_store (tree, entry, error)) ||
         fail_to_keep (tree, error);
}

gboolean
sb_journal_replace (SbTree *tree, const char *task_id, const SbPlace *place, const SbPlace *source,
                    GError **error)
{
  g_autoptr (SbEntry) entry = NULL;

  return !sb_journal_covers (task_id, place->path) ||
         ((entry = begin_change (tree, task_id, place, error)) != NULL &&
          store_replacement (tree, entry, place, source, NULL, error));
}

gboolean
sb_journal_move (SbTree *tree, const char *task_id, const SbPlace *from, const SbPlace *to,
                 GError **error)
{
  g_autofree char *origin = g_strdup (from->path);
  g_autofree char *proof = NULL;
  g_autoptr (SbEntry) left = NULL;
  g_autoptr (SbEntry) entry = NULL;

  if (sb_journal_covers (task_id, from->path))
    {
      if ((left = begin_change (tree, task_id, from, error)) == NULL)
        return FALSE;

      proof = g_steal_pointer (&left->proof);
      if (left->moved_from != NULL)
        set (&origin, g_strdup (left->moved_from));
      if (!store_replacement (tree, left, from, NULL, NULL, error))
        return FALSE;
    }

  if (!sb_journal_covers (task_id, to->path))
    return TRUE;
  if ((entry = begin_change (tree, task_id, to, error)) == NULL)
    return FALSE;

  set (&entry->moved_from, g_steal_pointer (&origin));
  return store_replacement (tree, entry, to, from, g_steal_pointer (&proof), error);
}

gboolean
sb_journal_edit (SbTree *tree, const char *task_id, const SbPlace *place, int fd,
                 const SbEdit *edit, GError **error)
{
  g_autoptr (SbEntry) entry = NULL;
  gint64 original_size;

  if (!sb_journal_covers (task_id, place->path))
    return TRUE;
  if ((entry = begin_change (tree, task_id, place, error)) == NULL)
    return FALSE;

  original_size = sb_state_get_size (entry->before);
  if (entry->in_place && edit->start < MIN (edit->end, original_size))
    {
      if (entry->patch == NULL)
        entry->patch = g_uuid_string_random ();
      if (!sb_patch_add (tree, entry->patch, fd, original_size, edit->start, edit->end, error))
        return fail_to_keep (tree, error);
    }

  set (&entry->after,
       sb_state_of (&(struct stat){ .st_size = edit->size, .st_mtim = edit->modified }));
  set (&entry->proof, NULL);
  return sb_entry_store (tree, entry, error) || fail_to_keep (tree, error);
}

gboolean
sb_journal_correct (SbTree *tree, const char *task_id, const char *path, const struct stat *st,
                    GError **error)
{
  g_autofree char *now = sb_state_of (st);

  return sb_query_run (
      sb_store_query (tree->store,
                      "UPDATE changes SET after = ? WHERE path = ? AND is_open AND task = ?", "sss",
                      now, path, task_id),
      error);
}

gboolean
sb_journal_write_authors (SbTree *tree, const char *folder, GString *out, GError **error)
{
  g_autoptr (GHashTable) written = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) entries = sb_entries_load (
      sb_store_query (tree->store,
                      SB_ENTRY_QUERY " WHERE path > ?1 || '/' AND path < ?1 || '0'"
                                     " AND after GLOB '[0-9]*' ORDER BY round DESC",
                      "s", folder),
      error);

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const SbEntry *entry = entries->pdata[i];
      g_autoptr (SbPlace) place = sb_tree_find (tree, entry->path, SB_TO_READ, NULL);
      g_autofree char *now = sb_state_at (place);

      if (g_str_equal (now, entry->after) && g_hash_table_add (written, entry->path))
        sb_json_add_string (out, entry->path, entry->task);
    }

  return entries != NULL;
}
