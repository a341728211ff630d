/* SPDX-License-Identifier: MIT */

#include "files/summary.h"

#include <string.h>

#include "base/compare.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "files/fiber.h"

#define MAX_LISTED 1000

/* Each maps a path to NULL, except that @moved gives where it goes. */
typedef struct
{
  GTree *made, *changed, *moved, *removed;
  GPtrArray *returned; /* the paths of what left with its folder, and was then moved back */
  GString *contents;   /* an open array, or NULL */
  GHashTable *folders; /* the origins of those that are moved */
} Summary;

static GTree *
list_new (void)
{
  return g_tree_new_full (sb_compare_strings, NULL, g_free, g_free);
}

static void
add_removed (gpointer path, gpointer is_folder, gpointer list)
{
  g_tree_insert (list, g_strconcat (path, is_folder ? "/" : "", NULL), NULL);
}

static void
add_content (Summary *summary, const SbNode *node, const char *path)
{
  const char *replaced = g_tree_lookup_node (summary->changed, path) != NULL ? path : NULL;
  g_autofree char *content = sb_json_object ("path", path, "own", node->own, "origin",
                                             node->origin != NULL ? node->origin : replaced, NULL);

  sb_json_add (summary->contents, NULL, sb_json_of (content));
}

/* @inherited is the real path that would show at @path without @node, or NULL. */
static void
add_node (Summary *summary, const SbNode *node, const char *path, const char *inherited)
{
  g_autofree char *shown = g_strconcat (path, node->kind == SB_NODE_FOLDER ? "/" : "", NULL);
  GHashTableIter iter;
  gpointer name, child;

  sb_fiber_pause ();
  if (node->is_moved_folder && node->origin != NULL)
    g_hash_table_add (summary->folders, node->origin);
  if (g_strcmp0 (node->origin, path) == 0 && g_strcmp0 (node->origin, inherited) != 0)
    g_ptr_array_add (summary->returned, node->origin);
  else if (node->origin != NULL && g_strcmp0 (node->origin, inherited) != 0)
    g_tree_insert (summary->moved, g_strdup (node->origin), g_strdup (path));

  /* What is removed and then made again has only changed, and a folder not even that. */
  if (node->own != NULL && node->origin == NULL && !g_tree_remove (summary->removed, shown))
    g_tree_insert (summary->made, g_strdup (shown), NULL);
  else if (node->kind == SB_NODE_FILE)
    g_tree_insert (summary->changed, g_strdup (shown), NULL);

  if (node->kind == SB_NODE_FILE && summary->contents != NULL)
    add_content (summary, node, path);
  if (node->children == NULL)
    return;

  for (g_hash_table_iter_init (&iter, node->children);
       g_hash_table_iter_next (&iter, &name, &child);)
    {
      g_autofree char *child_path = g_strconcat (path, "/", name, NULL);
      g_autofree char *real =
          node->origin != NULL ? g_strconcat (node->origin, "/", name, NULL) : NULL;

      add_node (summary, child, child_path, real);
    }
}

/* It is listed as moving from where the move of its folder would leave it. */
static void
add_returned (gpointer path, gpointer moved)
{
  g_autofree char *folder = g_strdup (path);
  const char *to = NULL;

  for (char *slash; to == NULL && (slash = strrchr (folder, '/')) != NULL;
       to = g_tree_lookup (moved, folder))
    *slash = '\0';
  if (to != NULL)
    g_tree_insert (moved, sb_path_move (path, folder, to), g_strdup (path));
}

static void
write_list (GString *out, GString *counts, const char *key, GTree *list, guint max)
{
  GTreeNode *node = g_tree_node_first (list);

  sb_json_open (out, key, '[');
  for (guint i = 0; node != NULL && i < max; node = g_tree_node_next (node), i++)
    {
      const char *to = g_tree_node_value (node);
      g_autofree char *move =
          to != NULL ? sb_json_object ("from", g_tree_node_key (node), "to", to, NULL) : NULL;

      sb_json_add (out, NULL, sb_json_of (move));
      sb_json_add_string (out, NULL, to == NULL ? g_tree_node_key (node) : NULL);
    }

  sb_json_close (out, ']');
  sb_json_add_int (counts, key, g_tree_nnodes (list));
  g_tree_unref (list);
}

static void
write_moved_folders (const Summary *summary, guint max, GString *out)
{
  g_autoptr (GString) list = g_string_new (NULL);
  GTreeNode *node = g_tree_node_first (summary->moved);

  for (guint i = 0; node != NULL && i < max; node = g_tree_node_next (node), i++)
    if (g_hash_table_contains (summary->folders, g_tree_node_key (node)))
      sb_json_add_string (list, NULL, g_tree_node_key (node));

  if (list->len == 0)
    return;

  sb_json_open (out, "foldersMoved", '[');
  g_string_append (out, list->str);
  sb_json_close (out, ']');
}

static void
write_summary (const SbOverlay *overlay, guint max, GString *contents, GString *out)
{
  g_autoptr (GPtrArray) returned = g_ptr_array_new ();
  g_autoptr (GHashTable) folders = g_hash_table_new (g_str_hash, g_str_equal);
  Summary summary = { list_new (), list_new (), list_new (), list_new (),
                      returned,    contents,    folders };
  g_autoptr (GString) counts = sb_json_new ('{');

  g_hash_table_foreach (overlay->removed, add_removed, summary.removed);
  add_node (&summary, overlay->root, "", "");
  g_ptr_array_foreach (returned, add_returned, summary.moved);
  write_moved_folders (&summary, max, out);
  write_list (out, counts, "made", summary.made, max);
  write_list (out, counts, "changed", summary.changed, max);
  write_list (out, counts, "moved", summary.moved, max);
  write_list (out, counts, "removed", summary.removed, max);
  sb_json_add (out, "counts", sb_json_finish (counts));
}

void
sb_summary_write (const SbOverlay *overlay, GString *out)
{
  write_summary (overlay, MAX_LISTED, NULL, out);
}

char *
sb_summary_write_whole (const SbOverlay *overlay)
{
  g_autoptr (GString) contents = sb_json_new ('[');
  GString *out = sb_json_new ('{');

  write_summary (overlay, G_MAXUINT, contents, out);
  sb_json_add (out, "contents", sb_json_finish (contents));
  return sb_json_end (out);
}
