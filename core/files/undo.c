/* SPDX-License-Identifier: MIT */

/* Two passes over a task's entries. The first, children before parents, removes
 * what the task made. The second, parents first, puts back what was there. */

#include "files/undo.h"

#include <fcntl.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "files/journal.h"
#include "files/path.h"
#include "files/staging.h"

typedef struct
{
  const char *path;
  const char *before;
  const char *after;
  const char *kept;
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
  gboolean exists = place != NULL && place->exists;
  g_autofree char *now = exists ? sb_journal_describe (&place->st) : g_strdup (SB_STATE_ABSENT);
  g_autofree char *kept_state = NULL;
  struct stat kept = { 0 };

  if (is_file (entry->before) &&
      fstatat (undo->tree->kept_fd, entry->kept, &kept, AT_SYMLINK_NOFOLLOW) == 0)
    kept_state = sb_journal_describe (&kept);

  /* Two different files can have one state, so for a kept one the inode decides. */
  if (g_str_equal (now, entry->before) &&
      (kept_state == NULL || (exists && kept.st_ino == place->st.st_ino)))
    entry->verdict = NOTHING_TO_DO;
  else if (!g_str_equal (now, entry->after) && !g_str_equal (entry->after, "?"))
    skip (undo, entry, "It has changed since.");
  else if (is_file (entry->before) && kept_state == NULL)
    skip (undo, entry, "Its earlier content is no longer kept.");
  else if (is_file (entry->before) && !g_str_equal (kept_state, entry->before))
    skip (undo, entry, "It was moved, and has changed since.");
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
         (sb_journal_keep (undo->tree, undo->undo_id, place, FALSE, error) &&
          sb_check_call (unlinkat (place->folder_fd, place->name, is_folder ? AT_REMOVEDIR : 0),
                         error));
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

  sb_journal_settle (undo->tree, undo->undo_id, entry->path);
}

/* @kept is NULL for a folder. Folders that have been removed since are made again. */
static gboolean
put_back (Undo *undo, const char *path, const char *kept, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *parent_state = sb_journal_read_state (undo->tree, parent);
  g_autoptr (SbStaged) staged = NULL;
  g_autoptr (SbPlace) place = NULL;
  gboolean ok;

  if (g_str_equal (parent_state, SB_STATE_ABSENT) && !put_back (undo, parent, NULL, error))
    return FALSE;

  place = sb_tree_find (undo->tree, path, SB_TO_CHANGE, error);
  if (place == NULL || !sb_journal_keep (undo->tree, undo->undo_id, place, FALSE, error))
    return FALSE;

  if (kept == NULL)
    ok = sb_check_call (mkdirat (place->folder_fd, place->name, 0700), error);
  else
    ok = (staged = sb_staged_new_link (undo->tree, undo->tree->kept_fd, kept, error)) != NULL &&
         sb_staged_put (staged, place->folder_fd, place->name, error);

  sb_journal_settle (undo->tree, undo->undo_id, path);
  return ok;
}

static void
restore (Undo *undo, Entry *entry)
{
  g_autoptr (GError) error = NULL;

  if (undo->undo_id == NULL ||
      put_back (undo, entry->path, is_file (entry->before) ? entry->kept : NULL, &error))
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

void
sb_undo (SbTree *tree, const char *task_id, const char *undo_id, GString *out)
{
  g_auto (GStrv) rows = sb_query_collect (sb_store_query (
      tree->store,
      "SELECT path, before, ifnull (after, '?'), ifnull (kept, '') FROM changes WHERE task = ? ORDER BY path",
      "s", task_id));
  g_autoptr (GHashTable) gone = g_hash_table_new (g_str_hash, g_str_equal);
  Undo undo = { tree, undo_id, gone, sb_json_new ('['), sb_json_new ('['), sb_json_new ('[') };
  gsize n_entries = g_strv_length (rows) / 4;
  g_autofree Entry *entries = g_new (Entry, n_entries);

  for (gsize i = 0; i < n_entries; i++)
    {
      entries[i] = (Entry){ rows[4 * i], rows[4 * i + 1], rows[4 * i + 2], rows[4 * i + 3], TO_DO };
      judge (&undo, &entries[i]);
    }

  for (gsize i = n_entries; i-- > 0;)
    if (entries[i].verdict == TO_DO)
      remove_what_was_made (&undo, &entries[i]);

  for (gsize i = 0; i < n_entries; i++)
    if (entries[i].verdict == TO_DO && !g_str_equal (entries[i].before, SB_STATE_ABSENT))
      restore (&undo, &entries[i]);

  add_list (out, "restored", undo.restored);
  add_list (out, "removed", undo.removed);
  add_list (out, "skipped", undo.skipped);
}
