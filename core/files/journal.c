/* SPDX-License-Identifier: MIT */

#include "files/journal.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"
#include "files/attributes.h"
#include "files/journal-private.h"
#include "files/patch.h"
#include "files/quota.h"
#include "files/staging.h"

gboolean
sb_journal_covers (SbTree *tree, const char *task_id, const char *path)
{
  return task_id != NULL && (tree->journals_temp || !sb_path_is_within (path, SB_TEMP));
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
      sb_entry_catch_up (entry, now, FALSE);
      if (!sb_entry_check (tree, entry, place, &goes_on, error))
        return NULL;
    }

  if (entry != NULL && !goes_on && !sb_entry_conclude (tree, entry, place, FALSE, error))
    return NULL;

  entry = goes_on ? g_ptr_array_steal_index (open, 0) : entry_new (task_id, place, now);
  sb_replace_string (&entry->previous, g_steal_pointer (&now));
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
  sb_replace_string (&entry->kept, g_uuid_string_random ());
  sb_replace_string (&entry->kept_state, sb_state_at (place));

  /* A file of a share has not been counted so far. */
  if (place->share != NULL && !sb_quota_check (tree, place->st.st_size, error))
    return FALSE;
  /* Through its other names, the user could change what is kept. */
  if (may_link && (place->share == NULL || place->st.st_nlink == 1) &&
      linkat (place->folder_fd, place->name, tree->kept_fd, entry->kept, 0) == 0)
    {
      tree->used_bytes += place->share != NULL ? place->st.st_size : 0;
      entry->kept_inode = (gint64) place->st.st_ino;
      return TRUE;
    }

  if (place->share != NULL && S_ISREG (place->st.st_mode))
    {
      sb_replace_string (&entry->attributes, sb_attributes_read (place, error));
      if (entry->attributes == NULL)
        return FALSE;
    }

  return (copy = sb_staged_new_for (tree, place, NULL, NULL, 0, error)) != NULL &&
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
  sb_replace_string (&entry->after, sb_state_at (source));
  sb_replace_string (&entry->proof, proof);
  if (!keep_base (tree, entry, place, error))
    return fail_to_keep (tree, error);

  entry->carries = carries;
  return ((!sb_entry_needs_proof (entry) || sb_entry_prove (tree, entry, source, error)) &&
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
        sb_replace_string (&origin, g_strdup (left->moved_from));

      /* It goes on naming what it carried, in case the rename fails. */
      sb_replace_string (&left->after, g_strdup (SB_STATE_ABSENT));
      if (carries != 0 ? !sb_entry_store (tree, left, error)
                       : !store_replacement (tree, left, from, NULL, NULL, 0, error))
        return FALSE;
    }

  if (!sb_journal_covers (tree, task_id, to->path))
    return TRUE;
  if ((entry = begin_change (tree, task_id, to, error)) == NULL ||
      (!keep_carried (tree, entry, to, TRUE, error) && !fail_to_keep (tree, error)))
    return FALSE;

  sb_replace_string (&entry->moved_from, g_steal_pointer (&origin));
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
                          " AND NOT in_place AND carries = 0",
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

  sb_replace_string (&entry->after, sb_state_of (&(struct stat){ .st_size = edit->size,
                                                                 .st_mtim = edit->modified }));
  sb_replace_string (&entry->proof, NULL);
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
