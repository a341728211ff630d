/* SPDX-License-Identifier: MIT */

/* Two passes over a task's entries. The first, children before parents, removes
 * what the task made. The second, parents first, puts back what was there. */

#include "files/undo.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "files/access-private.h"
#include "files/entry.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/patch.h"
#include "files/quota.h"

/* What becomes of one path. */
typedef struct
{
  const SbEntry *entry;
  gboolean is_as_left;
  gboolean has_earlier_entry;
  enum
  {
    TO_DO,
    NOTHING_TO_DO,
    SKIPPED,
  } verdict;
} Step;

typedef struct
{
  SbTree *tree;
  SbAccess *access; /* NULL in a dry run */
  SbUndoReport *report;
  GHashTable *gone; /* the paths that the first pass has cleared */
} Undo;

void
sb_undo_report_skipped (SbUndoReport *report, const char *path, const char *reason)
{
  g_autofree char *item = sb_json_object ("path", path, "reason", reason, NULL);

  sb_json_add (report->skipped, NULL, sb_json_of (item));
}

static void
skip (Undo *undo, Step *step, const char *reason)
{
  sb_undo_report_skipped (undo->report, step->entry->path, reason);
  step->verdict = SKIPPED;
}

static void
skip_for_error (Undo *undo, Step *step, const GError *error)
{
  skip (undo, step, *error->message != '\0' ? error->message : sb_error_code (error));
}

/* @entries has each path's latest first. That one counts, unless an earlier one left the path as
 * it is now. */
static GArray *
choose_steps (SbTree *tree, GPtrArray *entries, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));

  for (guint i = 0; i < entries->len; i++)
    {
      Step step = { entries->pdata[i] };
      Step *later = steps->len > 0 ? &g_array_index (steps, Step, steps->len - 1) : NULL;
      g_autoptr (SbPlace) place = sb_tree_find (tree, step.entry->path, SB_TO_READ, NULL);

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

/* Two different files can have one state, so for a kept one the inode decides. */
static gboolean
is_as_before (Undo *undo, const Step *step)
{
  const SbEntry *entry = step->entry;
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, entry->path, SB_TO_READ, NULL);
  g_autofree char *now = sb_state_at (place);

  if (!g_str_equal (now, entry->before))
    return FALSE;
  if (entry->patch != NULL)
    return !step->is_as_left;

  return !sb_state_is_file (now) || entry->in_place || sb_entry_keeps (undo->tree, entry, place);
}

/* Returns NULL if it is missing. */
static char *
read_kept_state (Undo *undo, const char *name)
{
  struct stat st;

  return name != NULL && fstatat (undo->tree->kept_fd, name, &st, AT_SYMLINK_NOFOLLOW) == 0
             ? sb_state_of (&st)
             : NULL;
}

/* A task that was killed, such as an earlier try at this undo, may have left the file half done. */
static void
skip_as_changed (Undo *undo, Step *step)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, step->entry->path, SB_TO_READ, NULL);
  g_autofree char *now = sb_state_at (place);
  g_auto (GStrv) tasks = sb_query_collect (
      sb_store_query (undo->tree->store,
                      "SELECT task FROM changes WHERE path = ? AND after = ? AND task != ?", "sss",
                      step->entry->path, now, step->entry->task),
      NULL);
  g_autofree char *advice = NULL;
  SbTaskFacts facts;

  for (char **task = tasks; task != NULL && *task != NULL && advice == NULL; task++)
    if (undo->tree->find_task (*task, &facts, undo->tree->find_task_data, NULL) &&
        facts.was_interrupted)
      advice = g_strdup_printf (
          "It has changed since, in the interrupted task %s. Undo that first.", *task);

  skip (undo, step, advice != NULL ? advice : "It has changed since.");
}

static void
judge (Undo *undo, Step *step)
{
  const SbEntry *entry = step->entry;
  gboolean needs_kept = sb_state_is_file (entry->before) && !entry->in_place;
  g_autofree char *kept_state = read_kept_state (undo, entry->kept);
  g_autofree char *patch_state = read_kept_state (undo, entry->patch);

  if (is_as_before (undo, step))
    step->verdict = NOTHING_TO_DO;
  else if (!step->is_as_left)
    skip_as_changed (undo, step);
  else if ((needs_kept && kept_state == NULL) || (entry->patch != NULL && patch_state == NULL) ||
           (entry->in_place && !sb_state_is_file (entry->after)))
    skip (undo, step, "Its earlier content is no longer kept.");
  else if (needs_kept && g_strcmp0 (kept_state, entry->kept_state) != 0)
    skip (undo, step, "It was moved, and has changed since.");
}

/* @arrivals has each file under the path that it came from, and under the kept file that it is. */
static Step *
find_arrival (GHashTable *arrivals, const SbEntry *origin)
{
  Step *step = g_hash_table_lookup (arrivals, origin->path);

  return step != NULL || origin->kept == NULL ? step : g_hash_table_lookup (arrivals, origin->kept);
}

/* Removing a moved file that cannot go back would leave it nowhere. */
static void
protect_moved (Undo *undo, GArray *steps)
{
  g_autoptr (GHashTable) arrivals = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < steps->len; i++)
    {
      Step *step = &g_array_index (steps, Step, i);
      const SbEntry *entry = step->entry;

      if (entry->moved_from != NULL && sb_state_is_file (entry->after))
        g_hash_table_insert (arrivals, entry->moved_from, step);
      if (entry->proof != NULL && *entry->proof == '=')
        g_hash_table_insert (arrivals, entry->proof + 1, step);
    }

  for (guint i = 0; i < steps->len; i++)
    for (Step *from = &g_array_index (steps, Step, i), *to;
         from->verdict == SKIPPED && (to = find_arrival (arrivals, from->entry)) != NULL &&
         to->verdict == TO_DO;
         from = to)
      skip (undo, to, "It was moved here, and cannot go back.");
}

typedef struct
{
  Undo *undo;
  const char *path;
  gboolean is_empty;
} Emptiness;

static void
note_child (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  Emptiness *emptiness = user_data;
  g_autofree char *path = sb_path_child (emptiness->path, name);

  if (!g_hash_table_contains (emptiness->undo->gone, path))
    emptiness->is_empty = FALSE;
}

static gboolean
clear (Undo *undo, const SbPlace *place, GError **error)
{
  gboolean is_folder = S_ISDIR (place->st.st_mode);
  Emptiness emptiness = { undo, place->path, TRUE };

  if (is_folder)
    sb_folder_foreach (place->folder_fd, place->name, note_child, &emptiness);
  if (!emptiness.is_empty)
    return sb_fail (error, SB_ERROR_INTERNAL, "It holds other files.");

  return undo->access == NULL || sb_access_remove (undo->access, place->path, is_folder, error);
}

/* A file that a file replaces stays until it is replaced, in one step. */
static void
remove_what_was_made (Undo *undo, Step *step)
{
  const SbEntry *entry = step->entry;
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, entry->path, SB_TO_CHANGE, NULL);
  g_autoptr (GError) error = NULL;

  if (place == NULL || !place->exists ||
      (sb_state_is_file (entry->before) && !S_ISDIR (place->st.st_mode)))
    return;

  if (!clear (undo, place, &error))
    {
      skip_for_error (undo, step, error);
      return;
    }

  g_hash_table_add (undo->gone, entry->path);
  if (g_str_equal (entry->before, SB_STATE_ABSENT))
    sb_json_add_string (undo->report->removed, NULL, entry->path);
}

/* Folders that have been removed since are made again. */
static gboolean
make_parents (Undo *undo, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, parent, SB_TO_READ, NULL);

  return (place != NULL && place->exists) || (make_parents (undo, parent, error) &&
                                              sb_access_make_folder (undo->access, parent, error));
}

static gboolean
put_kept (Undo *undo, const SbEntry *entry, GError **error)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, entry->path, SB_TO_CHANGE, error);
  g_autoptr (SbStaged) staged =
      place != NULL ? sb_staged_new_link (undo->tree, undo->tree->kept_fd, entry->kept, error)
                    : NULL;

  /* A rename does nothing if both names are of one file. */
  return staged != NULL && (sb_entry_keeps (undo->tree, entry, place) ||
                            (sb_access_prepare_staged (undo->access, place, staged, error) &&
                             sb_staged_put (staged, place->folder_fd, place->name, error)));
}

/* Lays @blocks of @patch over the file, and gives it its earlier size and time. */
static gboolean
write_earlier (Undo *undo, const SbEntry *entry, GArray *blocks, SbHandle *handle, GError **error)
{
  g_autofd int fd =
      entry->patch != NULL ? openat (undo->tree->kept_fd, entry->patch, O_RDONLY | O_CLOEXEC) : -1;

  if (!sb_handle_truncate (handle, sb_state_get_size (entry->before), error))
    return FALSE;

  for (guint i = 0; i < blocks->len; i++, sb_fiber_pause ())
    {
      const SbBlock *block = &g_array_index (blocks, SbBlock, i);
      g_autofree char *bytes = g_malloc (block->length);

      if (pread (fd, bytes, block->length, block->position) != block->length)
        return sb_fail_with_errno (error, EIO, "Its earlier content cannot be read.");
      if (!sb_handle_write (handle, block->start, bytes, block->length, error))
        return FALSE;
    }

  return sb_handle_set_times (handle, (struct timespec){ .tv_nsec = UTIME_OMIT },
                              sb_state_get_time (entry->before), error);
}

/* Takes back what was done to the file in place. All that this overwrites is kept before any of
 * it is, so that a lack of room cannot leave the file half old and half new. */
static gboolean
rewind_file (Undo *undo, const SbEntry *entry, GError **error)
{
  g_autoptr (GArray) blocks = sb_patch_list (undo->tree, entry->patch, error);
  SbHandle *handle = blocks != NULL ? sb_access_open (undo->access, entry->path, 0, error) : NULL;
  gboolean ok = handle != NULL;

  for (guint i = 0; ok && i < blocks->len; i++)
    {
      const SbBlock *block = &g_array_index (blocks, SbBlock, i);

      ok = sb_handle_keep (handle, block->start, block->start + block->length, error);
    }

  ok = ok && write_earlier (undo, entry, blocks, handle, error);
  return handle != NULL && sb_handle_close (handle, TRUE, NULL) && ok;
}

/* A kept file that must be rewound is copied. The room for that is made sure of before it takes
 * the place of what is there. */
static gboolean
check_room (Undo *undo, const SbEntry *entry, GError **error)
{
  gint64 size = sb_state_get_size (entry->before);
  gint64 kept_size = sb_state_get_size (entry->kept_state);

  return (entry->patch == NULL && size == kept_size) ||
         sb_quota_check (undo->tree, MAX (size, kept_size), error);
}

static gboolean
put_back (Undo *undo, const SbEntry *entry, GError **error)
{
  if (entry->in_place)
    return rewind_file (undo, entry, error);
  if (!make_parents (undo, entry->path, error))
    return FALSE;
  if (!sb_state_is_file (entry->before))
    return sb_access_make_folder (undo->access, entry->path, error);

  return check_room (undo, entry, error) && put_kept (undo, entry, error) &&
         ((entry->patch == NULL && g_str_equal (entry->kept_state, entry->before)) ||
          rewind_file (undo, entry, error));
}

static void
restore (Undo *undo, Step *step)
{
  g_autoptr (GError) error = NULL;

  if (undo->access == NULL || put_back (undo, step->entry, &error))
    sb_json_add_string (undo->report->restored, NULL, step->entry->path);
  else
    skip_for_error (undo, step, error);
}

static void
apply (Undo *undo, GArray *steps)
{
  for (guint i = steps->len; i-- > 0;)
    if (g_array_index (steps, Step, i).verdict == TO_DO)
      remove_what_was_made (undo, &g_array_index (steps, Step, i));

  for (guint i = 0; i < steps->len; i++)
    {
      Step *step = &g_array_index (steps, Step, i);

      if (step->verdict == TO_DO && !g_str_equal (step->entry->before, SB_STATE_ABSENT))
        restore (undo, step);
      if (step->verdict != SKIPPED && step->has_earlier_entry)
        sb_undo_report_skipped (
            undo->report, step->entry->path,
            "Something else changed it during the task. It goes back only to that "
            "version, which came after some of the task's changes.");
    }
}

gboolean
sb_undo (SbTree *tree, const char *task_id, SbAccess *access, SbUndoReport *report, GError **error)
{
  g_autoptr (GHashTable) gone = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) entries = NULL;
  g_autoptr (GArray) steps = NULL;
  Undo undo = { tree, access, report, gone };

  if (!sb_journal_close (tree, task_id, error))
    return FALSE;

  entries = sb_entries_load (
      sb_store_query (tree->store, SB_ENTRY_QUERY " WHERE task = ? ORDER BY path, round DESC", "s",
                      task_id),
      error);
  if (entries == NULL || (steps = choose_steps (tree, entries, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < steps->len; i++)
    judge (&undo, &g_array_index (steps, Step, i));
  protect_moved (&undo, steps);
  apply (&undo, steps);
  return TRUE;
}
