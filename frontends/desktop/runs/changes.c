/* SPDX-License-Identifier: MIT */

#include "desktop/runs/changes.h"

#include <string.h>

#include "base/path.h"

static const struct
{
  const char *key;
  SbChangeKind kind;
} lists[] = {
  { "moved", SB_CHANGE_MOVED },
  { "made", SB_CHANGE_MADE },
  { "changed", SB_CHANGE_CHANGED },
  { "removed", SB_CHANGE_REMOVED },
};

gboolean
sb_is_temporary (const char *path)
{
  return sb_path_is_within (path, "/Temp");
}

static void
change_clear (gpointer data)
{
  SbChange *change = data;

  g_free (change->path);
  g_free (change->origin);
  g_free (change->own);
}

static GArray *
changes_new (void)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (SbChange));

  g_array_set_clear_func (changes, change_clear);
  return changes;
}

/* Takes the strings. The path of a folder ends in a slash. */
static void
add (GArray *changes, SbChangeKind kind, char *path, char *origin)
{
  SbChange change = { kind, g_str_has_suffix (path, "/"), path, origin };

  if (change.is_folder)
    path[strlen (path) - 1] = '\0';
  g_array_append_val (changes, change);
}

static void
add_move (GArray *changes, SbJson move)
{
  char *from = sb_json_get_string (move, "from");
  char *to = sb_json_get_string (move, "to");
  g_autofree char *old_folder = g_path_get_dirname (from);
  g_autofree char *new_folder = g_path_get_dirname (to);

  add (changes, g_str_equal (old_folder, new_folder) ? SB_CHANGE_RENAMED : SB_CHANGE_MOVED, to,
       from);
}

/* What comes from /Temp is as good as written, and what goes there as good as removed. */
static void
add_lasting_moves (GArray *changes, SbJson moves, GHashTable *explained)
{
  SbJson move;

  for (SbJsonIter iter = sb_json_iter (moves); sb_json_next (&iter, NULL, &move);)
    {
      g_autofree char *from = sb_json_get_string (move, "from");
      g_autofree char *to = sb_json_get_string (move, "to");

      if (sb_is_temporary (from) || sb_is_temporary (to))
        continue;

      add_move (changes, move);
      g_hash_table_add (explained, g_steal_pointer (&from));
      g_hash_table_add (explained, g_steal_pointer (&to));
    }
}

static void
add_unexplained (GArray *changes, SbChangeKind kind, GStrv paths, GHashTable *explained)
{
  for (char **path = paths; *path != NULL; path++)
    if (g_hash_table_add (explained, g_strdup (*path)))
      add (changes, kind, g_strdup (*path), NULL);
}

static void
add_folders (GArray *changes, SbChangeKind kind, SbJson list, GHashTable *explained)
{
  g_auto (GStrv) paths = sb_json_to_strv (list);
  guint first = changes->len;

  add_unexplained (changes, kind, paths, explained);
  for (guint i = first; i < changes->len; i++)
    g_array_index (changes, SbChange, i).is_folder = TRUE;
}

GArray *
sb_changes_of_receipt (SbJson receipt)
{
  g_autoptr (GHashTable) explained = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) written = sb_json_to_strv (sb_json_get (receipt, "filesWritten"));
  g_auto (GStrv) removed = sb_json_to_strv (sb_json_get (receipt, "filesRemoved"));
  GArray *changes = changes_new ();

  add_lasting_moves (changes, sb_json_get (receipt, "filesMoved"), explained);
  add_unexplained (changes, SB_CHANGE_WRITTEN, written, explained);

  /* A folder that went is told by what it held. */
  for (char **path = removed; *path != NULL; path++)
    g_hash_table_add (explained, g_path_get_dirname (*path));
  add_folders (changes, SB_CHANGE_REMOVED, sb_json_get (receipt, "foldersRemoved"), explained);
  add_folders (changes, SB_CHANGE_CHANGED, sb_json_get (receipt, "foldersMoved"), explained);
  add_unexplained (changes, SB_CHANGE_REMOVED, removed, explained);
  return changes;
}

static void
add_contents (GArray *changes, SbJson contents)
{
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  SbJson content;

  for (guint i = 0; i < changes->len; i++)
    {
      SbChange *change = &g_array_index (changes, SbChange, i);

      if (change->kind == SB_CHANGE_MADE || change->kind == SB_CHANGE_CHANGED)
        g_hash_table_insert (by_path, change->path, change);
    }

  for (SbJsonIter iter = sb_json_iter (contents); sb_json_next (&iter, NULL, &content);)
    {
      g_autofree char *path = sb_json_get_string (content, "path");
      SbChange *change = g_hash_table_lookup (by_path, path);

      if (change == NULL || change->own != NULL)
        continue;

      change->own = sb_json_get_string (content, "own");
      change->origin = sb_json_get_string (content, "origin");
    }
}

static void
mark_moved_folders (GArray *changes, SbJson list)
{
  g_auto (GStrv) origins = sb_json_to_strv (list);
  char **next = origins;

  /* They are in the order of the moves, which come first. */
  for (guint i = 0; i < changes->len && *next != NULL; i++)
    if (g_strcmp0 (g_array_index (changes, SbChange, i).origin, *next) == 0)
      {
        g_array_index (changes, SbChange, i).is_folder = TRUE;
        next++;
      }
}

GArray *
sb_changes_of_rehearsal (SbJson summary)
{
  GArray *changes = changes_new ();
  SbJson item;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (SbJsonIter iter = sb_json_iter (sb_json_get (summary, lists[i].key));
         sb_json_next (&iter, NULL, &item);)
      if (lists[i].kind == SB_CHANGE_MOVED)
        add_move (changes, item);
      else
        add (changes, lists[i].kind, sb_json_to_string (item), NULL);

  mark_moved_folders (changes, sb_json_get (summary, "foldersMoved"));
  add_contents (changes, sb_json_get (summary, "contents"));
  return changes;
}

guint
sb_count_unlisted (SbJson summary, const char *key)
{
  SbJson counts = sb_json_get (summary, "counts");
  guint total = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (key == NULL || g_str_equal (key, lists[i].key))
      total += sb_json_to_int (sb_json_get (counts, lists[i].key), 0) -
               sb_json_count (sb_json_get (summary, lists[i].key));

  return total;
}
