/* SPDX-License-Identifier: MIT */

/* Two passes over a task's entries. The first, children before parents, removes
 * what the task made. The second, parents first, puts back what was there. */

#include "files/undo.h"

#include <fcntl.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "files/journal.h"

typedef struct
{
  const char *path;
  const char *before;
  const char *after;
  const char *kept;
  gboolean only_appended;
  const char *moved_from;
  enum
  {
    TO_DO,
    NOTHING_TO_DO,
    SKIPPED,
  } verdict;
} Entry;

typedef struct
{
  SbTree *tree;
  const char *undo_id;
  GHashTable *gone; /* the paths that the first pass has cleared */
  GString *restored;
  GString *removed;
  GString *skipped;
} Undo;

static gboolean
is_file (const char *state)
{
  return !g_str_equal (state, SB_STATE_ABSENT) && !g_str_equal (state, SB_STATE_FOLDER);
}

static void
skip (Undo *undo, Entry *entry, const char *reason)
{
  g_autofree char *item = sb_json_object ("path", entry->path, "reason", reason, NULL);

  sb_json_add (undo->skipped, NULL, sb_json_of (item));
  entry->verdict = SKIPPED;
}

static void
judge (Undo *undo, Entry *entry)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, entry->path, SB_TO_READ, NULL);
  gboolean needs_kept = is_file (entry->before) && !entry->only_appended;
  gboolean exists = place != NULL && place->exists;
  g_autofree char *now = exists ? sb_journal_describe (&place->st) : g_strdup (SB_STATE_ABSENT);
  g_autofree char *kept_state = NULL;
  struct stat kept = { 0 };

  if (needs_kept && fstatat (undo->tree->kept_fd, entry->kept, &kept, AT_SYMLINK_NOFOLLOW) == 0)
    kept_state = sb_journal_describe (&kept);

  /* Two different files can have one state, so for a kept one the inode decides. */
  if (g_str_equal (now, entry->before) &&
      (kept_state == NULL || (exists && kept.st_ino == place->st.st_ino)))
    entry->verdict = NOTHING_TO_DO;
  else if (!g_str_equal (now, entry->after) && !g_str_equal (entry->after, "?"))
    skip (undo, entry, "It has changed since.");
  else if ((needs_kept && kept_state == NULL) || (entry->only_appended && !is_file (now)))
    skip (undo, entry, "Its earlier content is no longer kept.");
  else if (kept_state != NULL && !g_str_equal (kept_state, entry->before))
    skip (undo, entry, "It was moved, and has changed since.");
}

/* Removing a moved file that cannot go back would leave it nowhere. */
static void
protect_moved (Undo *undo, GArray *entries)
{
  g_autoptr (GHashTable) by_origin = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);

      if (is_file (entry->after))
        g_hash_table_insert (by_origin, (gpointer) entry->moved_from, entry);
    }

  for (guint i = 0; i < entries->len; i++)
    for (Entry *from = &g_array_index (entries, Entry, i), *to;
         from->verdict == SKIPPED && (to = g_hash_table_lookup (by_origin, from->path)) != NULL &&
         to->verdict == TO_DO;
         from = to)
      skip (undo, to, "It was moved here, and cannot go back.");
}

/* All of the undo's own entries are stored before anything changes. */
static gboolean
keep_current (Undo *undo, GArray *entries, GError **error)
{
  if (!sb_store_begin_batch (undo->tree->store, error))
    return FALSE;

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);
      g_autoptr (SbPlace) place =
          entry->verdict == TO_DO ? sb_tree_find (undo->tree, entry->path, SB_TO_READ, NULL) : NULL;
      g_autoptr (GError) problem = NULL;

      if (entry->verdict == TO_DO &&
          !(place != NULL
                ? sb_journal_keep (undo->tree, undo->undo_id, place, SB_CHANGE_NAME, &problem)
                : sb_journal_keep_absent (undo->tree, undo->undo_id, entry->path, &problem)))
        skip (undo, entry, problem->message);
    }

  return sb_store_end (undo->tree->store, TRUE, error);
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

  return undo->undo_id == NULL ||
         sb_check_call (unlinkat (place->folder_fd, place->name, is_folder ? AT_REMOVEDIR : 0),
                        error);
}

/* A file that a file replaces stays until it is replaced, in one step. */
static void
remove_what_was_made (Undo *undo, Entry *entry)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, entry->path, SB_TO_CHANGE, NULL);
  g_autoptr (GError) error = NULL;

  if (place == NULL || !place->exists || (is_file (entry->before) && !S_ISDIR (place->st.st_mode)))
    return;

  if (clear (undo, place, &error))
    {
      g_hash_table_add (undo->gone, (gpointer) entry->path);
      if (g_str_equal (entry->before, SB_STATE_ABSENT))
        sb_json_add_string (undo->removed, NULL, entry->path);
    }
  else
    skip (undo, entry, *error->message != '\0' ? error->message : sb_error_code (error));
}

static gboolean
make_folder (Undo *undo, const char *path, GError **error)
{
  g_autoptr (SbPlace) place = sb_tree_find (undo->tree, path, SB_TO_CHANGE, error);

  return place != NULL && sb_check_call (mkdirat (place->folder_fd, place->name, 0700), error);
}

/* Folders that have been removed since are made again. */
static gboolean
make_parents (Undo *undo, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *state = sb_journal_read_state (undo->tree, parent);

  return !g_str_equal (state, SB_STATE_ABSENT) ||
         (make_parents (undo, parent, error) &&
          sb_journal_keep_absent (undo->tree, undo->undo_id, parent, error) &&
          make_folder (undo, parent, error));
}

static gboolean
put_back (Undo *undo, const Entry *entry, GError **error)
{
  g_autoptr (SbStaged) staged = NULL;
  g_autoptr (SbPlace) place = NULL;

  if (!make_parents (undo, entry->path, error))
    return FALSE;
  if (!is_file (entry->before))
    return make_folder (undo, entry->path, error);
  if ((place = sb_tree_find (undo->tree, entry->path, SB_TO_CHANGE, error)) == NULL)
    return FALSE;

  staged = entry->only_appended
               ? sb_journal_copy_start (undo->tree, place, entry->before, error)
               : sb_staged_new_link (undo->tree, undo->tree->kept_fd, entry->kept, error);
  return staged != NULL && sb_staged_put (staged, place->folder_fd, place->name, error);
}

static void
restore (Undo *undo, Entry *entry)
{
  g_autoptr (GError) error = NULL;

  if (undo->undo_id == NULL || put_back (undo, entry, &error))
    sb_json_add_string (undo->restored, NULL, entry->path);
  else
    skip (undo, entry, *error->message != '\0' ? error->message : sb_error_code (error));
}

static void
add_list (GString *out, const char *key, GString *list)
{
  sb_json_close (list, ']');
  sb_json_add (out, key, sb_json_of_string (list));
  g_string_free (list, TRUE);
}

/* Of a path's entries, the latest counts, unless an earlier one left it as it is now. */
static GArray *
choose_entries (SbTree *tree, GStrv rows)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  for (char **row = rows; *row != NULL; row += 6)
    {
      Entry entry = { row[0], row[1], row[2], row[3], g_str_equal (row[4], "1"), row[5], TO_DO };
      Entry *last = entries->len > 0 ? &g_array_index (entries, Entry, entries->len - 1) : NULL;
      g_autofree char *now = last != NULL && g_str_equal (last->path, entry.path)
                                 ? sb_journal_read_state (tree, entry.path)
                                 : NULL;

      if (now == NULL)
        g_array_append_val (entries, entry);
      else if (g_str_equal (now, entry.after) && !g_str_equal (now, last->after))
        *last = entry;
    }

  return entries;
}

static void
apply (Undo *undo, GArray *entries)
{
  for (guint i = entries->len; i-- > 0;)
    if (g_array_index (entries, Entry, i).verdict == TO_DO)
      remove_what_was_made (undo, &g_array_index (entries, Entry, i));

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);

      if (entry->verdict == TO_DO && !g_str_equal (entry->before, SB_STATE_ABSENT))
        restore (undo, entry);
    }
}

gboolean
sb_undo (SbTree *tree, const char *task_id, const char *undo_id, GString *out, GError **error)
{
  g_auto (GStrv) rows = sb_query_collect (sb_store_query (
      tree->store,
      "SELECT path, before, ifnull (after, '?'), ifnull (kept, ''), only_appended, ifnull (moved_from, '')"
      " FROM changes WHERE task = ? ORDER BY path, round DESC",
      "s", task_id));
  g_autoptr (GArray) entries = choose_entries (tree, rows);
  g_autoptr (GHashTable) gone = g_hash_table_new (g_str_hash, g_str_equal);
  Undo undo = { tree, undo_id, gone, sb_json_new ('['), sb_json_new ('['), sb_json_new ('[') };
  gboolean ok;

  for (guint i = 0; i < entries->len; i++)
    judge (&undo, &g_array_index (entries, Entry, i));
  protect_moved (&undo, entries);

  ok = undo_id == NULL || keep_current (&undo, entries, error);
  if (ok)
    apply (&undo, entries);
  if (undo_id != NULL)
    sb_journal_settle_all (tree, undo_id);

  /* First, so that a preview of a long reply shows it. */
  add_list (out, "skipped", undo.skipped);
  add_list (out, "restored", undo.restored);
  add_list (out, "removed", undo.removed);
  return ok;
}
