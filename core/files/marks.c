/* SPDX-License-Identifier: MIT */

#include "files/marks.h"

#include "files/state.h"

gboolean
sb_marks_add (SbTree *tree, int fd, const char *path, const char *tool, GError **error)
{
  g_autofree char *identity = sb_identify (fd, "");

  tree->has_marks = TRUE;
  return sb_query_run (sb_store_query (tree->store,
                                       "INSERT OR IGNORE INTO secret_files VALUES (?, ?, ?, 0, ?)",
                                       "sssi", identity, tool, path, g_get_real_time () / 1000),
                       error);
}

GStrv
sb_marks_find (SbTree *tree, int fd, const char *path, const char *holder, GError **error)
{
  g_autofree char *identity = NULL;

  if (!tree->has_marks)
    return g_new0 (char *, 1);

  identity = sb_identify (fd, "");
  return sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT DISTINCT tool FROM secret_files WHERE (identity = ? OR path = ?)"
                      " AND (tool IS NOT ? OR is_disowned)",
                      "sss", identity, path, holder),
      error);
}

/* Gives the file @target the marks of the identity @source, and those at @path. */
static gboolean
copy_marks (SbTree *tree, const char *source, const char *path, const char *target, GError **error)
{
  return sb_query_run (sb_store_query (tree->store,
                                       "INSERT OR IGNORE INTO secret_files"
                                       " SELECT ?, tool, NULL, is_disowned, ? FROM secret_files"
                                       " WHERE identity = ? OR path = ?",
                                       "siss", target, g_get_real_time () / 1000, source, path),
                       error);
}

gboolean
sb_marks_copy (SbTree *tree, int fd, const char *path, int copy_fd, GError **error)
{
  g_autofree char *identity = sb_identify (fd, "");
  g_autofree char *copy = sb_identify (copy_fd, "");

  return !tree->has_marks || copy_marks (tree, identity, path, copy, error);
}

gboolean
sb_marks_pin (SbTree *tree, const SbPlace *place, const char *path, GError **error)
{
  g_autofree char *identity =
      tree->has_marks && place->exists ? sb_identify (place->folder_fd, place->name) : NULL;

  return identity == NULL || copy_marks (tree, NULL, path, identity, error);
}

/* From here on only its identity tells the file, be it moved or kept for undo. */
static gboolean
leave_path (SbTree *tree, const SbPlace *place, GError **error)
{
  /* Pruning cannot look for a file in the user's own folders, so there a mark is for good. */
  gint64 now_ms = place->share != NULL ? G_MAXINT64 : g_get_real_time () / 1000;

  return sb_marks_pin (tree, place, place->path, error) &&
         sb_query_run (
             sb_store_query (tree->store,
                             "UPDATE secret_files SET path = NULL, time_ms = ? WHERE path = ?",
                             "is", now_ms, place->path),
             error);
}

gboolean
sb_marks_replace (SbTree *tree, const SbPlace *place, const SbPlace *source, GError **error)
{
  g_autofree char *identity = NULL;

  if (!tree->has_marks)
    return TRUE;
  if (!leave_path (tree, place, error))
    return FALSE;
  if (source == NULL || !S_ISREG (source->st.st_mode))
    return TRUE;

  identity = sb_identify (source->folder_fd, source->name);
  return sb_query_run (sb_store_query (tree->store,
                                       "UPDATE secret_files SET path = ? WHERE identity = ?", "ss",
                                       place->path, identity),
                       error);
}

gboolean
sb_marks_disown (SbStore *store, const char *tool, GError **error)
{
  return sb_query_run (
      sb_store_query (store, "UPDATE secret_files SET is_disowned = 1 WHERE tool = ?", "s", tool),
      error);
}

static void
remove_if_present (int folder_fd, const char *name, const struct stat *st, gpointer identities)
{
  g_autofree char *identity = S_ISREG (st->st_mode) ? sb_identify (folder_fd, name) : NULL;

  if (identity != NULL)
    g_hash_table_remove (identities, identity);
  else if (S_ISDIR (st->st_mode))
    sb_folder_foreach (folder_fd, name, remove_if_present, identities);
}

/* A mark without a path may be of a file that another program has renamed. */
gboolean
sb_marks_prune (SbTree *tree, gint64 before_ms, GError **error)
{
  g_autoptr (GHashTable) gone = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) identities = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT identity FROM secret_files WHERE path IS NULL AND time_ms < ?", "i",
                      before_ms),
      error);

  if (identities == NULL || identities[0] == NULL)
    return identities != NULL;

  for (char **identity = identities; *identity != NULL; identity++)
    g_hash_table_add (gone, *identity);
  sb_folder_foreach (tree->root_fd, ".", remove_if_present, gone);
  sb_folder_foreach (tree->kept_fd, ".", remove_if_present, gone);
  sb_folder_foreach (tree->rehearsed_fd, ".", remove_if_present, gone);

  for (char **identity = identities; *identity != NULL; identity++)
    if (g_hash_table_contains (gone, *identity) &&
        !sb_query_run (
            sb_store_query (tree->store,
                            "DELETE FROM secret_files WHERE identity = ? AND path IS NULL", "s",
                            *identity),
            error))
      return FALSE;

  return TRUE;
}
