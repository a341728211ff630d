/* SPDX-License-Identifier: MIT */

#include "files/journal.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "files/attributes.h"
#include "files/entry.h"
#include "files/fiber.h"
#include "files/patch.h"
#include "files/quota.h"
#include "files/staging.h"

/* The kernel gives a file its time as a write begins, a moment after the daemon chose its own. */
#define WRITE_DELAY_S 0.05

gboolean
sb_journal_covers (SbTree *tree, const char *task_id, const char *path)
{
  return task_id != NULL && (tree->journals_temp || !sb_path_is_within (path, SB_TEMP));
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

  /* What was to be carried here has not come, or what was to be carried off has stayed. */
  if (sb_state_is_file (entry->after))
    entry->carries = 0;
  else if (entry->is_carried && entry->carries == 0 && g_str_equal (now, entry->before))
    {
      entry->is_carried = FALSE;
      entry->in_place = TRUE;
    }

  set (&entry->after, g_strdup (now));
  set (&entry->proof, NULL);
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
static gboolean
needs_proof (const SbEntry *entry)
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

static gboolean
close_entry (SbTree *tree, SbEntry *entry, const SbPlace *place, gboolean after_crash,
             GError **error)
{
  g_autofree char *now = sb_state_at (place);
  g_autofree char *dropped = NULL;
  gboolean has_left_file;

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

  if (has_left_file && needs_proof (entry) && !is_void (entry) &&
      !sb_entry_prove (tree, entry, place, error))
    return FALSE;

  entry->is_open = FALSE;
  set (&entry->previous, NULL);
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
  return close_entry (tree, entry, place, ending == AFTER_CRASH, error);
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

static SbEntry *
entry_new (const char *task_id, const SbPlace *place, const char *now)
{
  static gint64 last_round;
  SbEntry *entry = g_new0 (SbEntry, 1);

  entry->task = g_strdup (task_id);
  entry->path = g_strdup (place->path);
  entry->root = place->share != NULL ? g_strdup (place->share->folder) : NULL;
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
  g_autoptr (GPtrArray) open = sb_entries_load_open (tree, place->path, error);
  g_autofree char *now = sb_state_at (place);
  SbEntry *entry = open != NULL && open->len > 0 ? open->pdata[0] : NULL;
  gboolean goes_on = FALSE;

  if (open == NULL)
    return NULL;

  if (entry != NULL && g_str_equal (entry->task, task_id) &&
      (entry->root == NULL || g_str_equal (entry->root, place->share->folder)))
    {
      catch_up (entry, now, FALSE);
      if (!sb_entry_check (tree, entry, place, &goes_on, error))
        return NULL;
    }

  if (entry != NULL && !goes_on && !close_entry (tree, entry, place, FALSE, error))
    return NULL;

  entry = goes_on ? g_ptr_array_steal_index (open, 0) : entry_new (task_id, place, now);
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

/* Keeps the file at @place as the base of @entry. A link would not do for one that is about to be
 * edited. */
static gboolean
keep (SbTree *tree, SbEntry *entry, const SbPlace *place, gboolean may_link, GError **error)
{
  g_autoptr (SbStaged) copy = NULL;

  entry->in_place = entry->is_carried = FALSE;
  set (&entry->kept, g_uuid_string_random ());
  set (&entry->kept_state, sb_state_at (place));

  /* A file of a share has not been counted so far. */
  if (place->share != NULL && !sb_quota_check (tree, place->st.st_size, error))
    return FALSE;
  if (may_link && linkat (place->folder_fd, place->name, tree->kept_fd, entry->kept, 0) == 0)
    {
      tree->used_bytes += place->share != NULL ? place->st.st_size : 0;
      entry->kept_inode = (gint64) place->st.st_ino;
      return TRUE;
    }

  if (place->share != NULL && S_ISREG (place->st.st_mode))
    {
      set (&entry->attributes, sb_attributes_read (place, error));
      if (entry->attributes == NULL)
        return FALSE;
    }

  return (copy = sb_staged_new_for (tree, place, NULL, NULL, error)) != NULL &&
         sb_staged_put (copy, tree->kept_fd, entry->kept, error);
}

/* The file at @place was moved there, and now has to be kept after all, for where it came from. */
static gboolean
keep_carried (SbTree *tree, SbEntry *entry, const SbPlace *place, gboolean may_link, GError **error)
{
  gint64 round = sb_state_is_file (entry->previous) ? entry->carries : 0;
  g_autoptr (GPtrArray) origins = NULL;
  SbEntry *origin;

  entry->carries = 0;
  if (round == 0 || round == entry->round)
    return round == 0 || keep (tree, entry, place, may_link, error);

  origins = sb_entries_load (
      sb_store_query (tree->store,
                      SB_ENTRY_QUERY " WHERE task = ? AND path = ? AND round = ? AND is_carried",
                      "ssi", entry->task, entry->moved_from, round),
      error);
  if (origins == NULL || origins->len == 0)
    return origins != NULL;

  origin = origins->pdata[0];
  return keep (tree, origin, place, may_link, error) && sb_entry_store (tree, origin, error);
}

/* What is at @place is about to go. */
static gboolean
keep_base (SbTree *tree, SbEntry *entry, const SbPlace *place, GError **error)
{
  if (entry->root != NULL && entry->attributes == NULL &&
      g_str_equal (entry->before, SB_STATE_FOLDER) &&
      g_str_equal (entry->previous, SB_STATE_FOLDER))
    return (entry->attributes = sb_attributes_read (place, error)) != NULL;

  return entry->in_place ? keep (tree, entry, place, TRUE, error)
                         : keep_carried (tree, entry, place, TRUE, error);
}

/* Takes @proof, that of @source, which is NULL if it is not known yet. */
static gboolean
store_replacement (SbTree *tree, SbEntry *entry, const SbPlace *place, const SbPlace *source,
                   char *proof, gint64 carries, GError **error)
{
  set (&entry->after, sb_state_at (source));
  set (&entry->proof, proof);
  if (!keep_base (tree, entry, place, error))
    return fail_to_keep (tree, error);

  entry->carries = carries;
  return ((!needs_proof (entry) || sb_entry_prove (tree, entry, source, error)) &&
          sb_entry_store (tree, entry, error)) ||
         fail_to_keep (tree, error);
}

gboolean
sb_journal_replace (SbTree *tree, const char *task_id, const SbPlace *place, const SbPlace *source,
                    GError **error)
{
  g_autoptr (SbEntry) entry = NULL;

  return !sb_journal_covers (tree, task_id, place->path) ||
         ((entry = begin_change (tree, task_id, place, error)) != NULL &&
          store_replacement (tree, entry, place, source, NULL, 0, error));
}

/* A second name would show in the user's folder as a count of links, would hold on to the file's
 * room, and cannot be had on another file system. Returns the round of the entry whose base the
 * file is, or 0 if it has to be kept. */
static gint64
carry_off (SbEntry *left, const SbPlace *from, const SbPlace *to)
{
  g_autofree char *replaced = sb_state_at (to);

  /* Between two files of one state, nothing would tell whether the rename has happened. */
  if (from->share == NULL || !sb_state_is_file (left->previous) ||
      g_str_equal (left->previous, replaced))
    return 0;
  if (!left->in_place)
    return left->carries;
  if (left->patch != NULL || !g_str_equal (left->previous, left->before))
    return 0;

  left->in_place = FALSE;
  left->is_carried = TRUE;
  return left->round;
}

gboolean
sb_journal_move (SbTree *tree, const char *task_id, const SbPlace *from, const SbPlace *to,
                 const SbPlace *copy, GError **error)
{
  g_autofree char *origin = g_strdup (from->path);
  g_autofree char *proof = NULL;
  g_autoptr (SbEntry) left = NULL;
  g_autoptr (SbEntry) entry = NULL;
  gint64 carries = 0;

  if (sb_journal_covers (tree, task_id, from->path))
    {
      if ((left = begin_change (tree, task_id, from, error)) == NULL)
        return FALSE;

      proof = copy == NULL ? g_steal_pointer (&left->proof) : NULL;
      carries = copy == NULL ? carry_off (left, from, to) : 0;
      if (left->moved_from != NULL)
        set (&origin, g_strdup (left->moved_from));

      /* It goes on naming what it carried, in case the rename fails. */
      set (&left->after, g_strdup (SB_STATE_ABSENT));
      if (carries != 0 ? !sb_entry_store (tree, left, error)
                       : !store_replacement (tree, left, from, NULL, NULL, 0, error))
        return FALSE;
    }

  if (!sb_journal_covers (tree, task_id, to->path))
    return TRUE;
  if ((entry = begin_change (tree, task_id, to, error)) == NULL ||
      (!keep_carried (tree, entry, to, TRUE, error) && !fail_to_keep (tree, error)))
    return FALSE;

  set (&entry->moved_from, g_steal_pointer (&origin));
  return store_replacement (tree, entry, to, copy != NULL ? copy : from, g_steal_pointer (&proof),
                            carries, error);
}

gboolean
sb_journal_has_made (SbTree *tree, const char *task_id, const char *path, gboolean *has_made,
                     GError **error)
{
  gint64 found;

  if (!sb_query_get_int (
          sb_store_query (tree->store,
                          "SELECT 1 FROM changes WHERE path = ? AND is_open AND task = ?"
                          " AND before = '' AND moved_from IS NULL",
                          "ss", path, task_id),
          &found, error))
    return FALSE;

  *has_made = found != 0;
  return TRUE;
}

gboolean
sb_journal_edit (SbTree *tree, const char *task_id, const SbPlace *place, int fd,
                 const SbEdit *edit, GError **error)
{
  g_autoptr (SbEntry) entry = NULL;
  gint64 original_size;

  if (!sb_journal_covers (tree, task_id, place->path))
    return TRUE;
  if ((entry = begin_change (tree, task_id, place, error)) == NULL)
    return FALSE;

  if (!keep_carried (tree, entry, place, FALSE, error))
    return fail_to_keep (tree, error);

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
sb_journal_write_authors (SbTree *tree, const char *folder, const char *shown_as, GString *out,
                          GError **error)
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
      g_autoptr (SbPlace) place = sb_entry_find (tree, entry);
      g_autofree char *now = sb_state_at (place);
      g_autofree char *shown = g_strconcat (shown_as, entry->path + strlen (folder), NULL);

      if (g_str_equal (now, entry->after) && g_hash_table_add (written, entry->path))
        sb_json_add_string (out, shown, entry->task);
    }

  return entries != NULL;
}
