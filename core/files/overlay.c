/* SPDX-License-Identifier: MIT */

#include "files/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"
#include "files/attributes.h"
#include "files/fiber.h"
#include "files/marks.h"
#include "files/quota.h"
#include "files/state.h"

static void
node_free (gpointer data)
{
  SbNode *node = data;

  g_clear_pointer (&node->folded, g_hash_table_unref);
  g_clear_pointer (&node->children, g_hash_table_unref);
  g_free (node->name);
  g_free (node->origin);
  g_free (node->own);
  g_free (node);
}

static SbNode *
node_new (SbNodeKind kind, const char *origin)
{
  SbNode *node = g_new0 (SbNode, 1);

  node->kind = kind;
  node->origin = g_strdup (origin);
  return node;
}

/* @folder is the path of @parent. */
static SbNode *
find_child (SbOverlay *overlay, const SbNode *parent, const char *folder, const char *name)
{
  const SbShare *share = sb_tree_find_share (overlay->side.tree, folder);
  g_autofree char *folded = NULL;

  if (parent->children == NULL)
    return NULL;
  if (share == NULL || !share->ignores_case)
    return g_hash_table_lookup (parent->children, name);

  folded = sb_fold_case (name);
  return g_hash_table_lookup (parent->folded, folded);
}

/* Takes @child. Returns: (transfer full): the node that had that name, or NULL. */
static SbNode *
swap_child (SbOverlay *overlay, SbNode *parent, const char *folder, const char *name, SbNode *child)
{
  SbNode *old = find_child (overlay, parent, folder, name);

  if (parent->children == NULL)
    {
      parent->children = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, node_free);
      parent->folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    }

  if (old != NULL)
    g_hash_table_steal (parent->children, old->name);

  g_free (child->name);
  child->name = g_strdup (name);
  g_hash_table_insert (parent->children, child->name, child);
  g_hash_table_insert (parent->folded, sb_fold_case (name), child);
  return old;
}

/* Returns the last node on the way along @path. Its own path goes to @spelled, and @path is left at
 * what follows: nothing, or a slash and more. */
static SbNode *
descend (SbOverlay *overlay, const char **path, GString *spelled)
{
  SbNode *node = overlay->root;

  while ((*path)[0] != '\0' && (*path)[1] != '\0')
    {
      g_autofree char *name = g_strndup (*path + 1, strcspn (*path + 1, "/"));
      SbNode *child = find_child (overlay, node, spelled->str, name);

      if (child == NULL)
        break;

      g_string_append (g_string_append_c (spelled, '/'), child->name);
      *path += strlen (name) + 1;
      node = child;
    }

  return node;
}

static SbPlace *
find_real (SbOverlay *overlay, const SbNode *node, const char *spelled, const char *rest,
           SbIntent intent, GError **error)
{
  g_autofree char *real = g_strconcat (node->origin, rest, NULL);
  SbPlace *place = sb_tree_find (overlay->side.tree, real, intent, error);

  if (place == NULL)
    return NULL;

  place->real_path = place->path;
  place->path = g_strconcat (
      spelled, place->real_path + MIN (strlen (node->origin), strlen (place->real_path)), NULL);
  return place;
}

static SbPlace *
find_own (SbOverlay *overlay, const SbNode *node, const char *spelled, const char *given,
          const char *rest, GError **error)
{
  gboolean is_new_name =
      *rest != '\0' && node->kind == SB_NODE_FOLDER && strchr (rest + 1, '/') == NULL;
  g_autoptr (SbPlace) place = g_new (SbPlace, 1);

  *place = (SbPlace){ g_strconcat (spelled, rest, NULL),
                      fcntl (overlay->folder_fd, F_DUPFD_CLOEXEC, 3), "" };
  if (*rest != '\0' && !is_new_name)
    {
      sb_tree_fail_at (place->path, node->kind == SB_NODE_FILE ? ENOTDIR : ENOENT, error);
      return NULL;
    }

  /* What is made here next has the caller's spelling, and not that of what has gone. */
  if (node->kind == SB_NODE_GONE)
    {
      g_autofree char *folder = g_path_get_dirname (spelled);

      g_free (place->path);
      place->path = sb_path_child (folder, strrchr (given, '/') + 1);
    }
  else if (!is_new_name)
    {
      place->name = place->own_name = g_strdup (node->own);
      place->exists = fstatat (place->folder_fd, place->name, &place->st, AT_SYMLINK_NOFOLLOW) == 0;
    }

  return sb_check_call (place->folder_fd, error) ? g_steal_pointer (&place) : NULL;
}

static SbPlace *
overlay_find (SbSide *side, const char *path, SbIntent intent, GError **error)
{
  SbOverlay *overlay = (SbOverlay *) side;
  g_autofree char *normal = sb_path_normalize (path, error);
  g_autoptr (GString) spelled = g_string_new (NULL);
  g_autoptr (SbPlace) place = NULL;
  const char *rest = normal;
  const SbNode *node;

  sb_fiber_pause ();
  if (normal == NULL || !sb_tree_check_intent (side->tree, normal, intent, error))
    return NULL;

  node = descend (overlay, &rest, spelled);
  place = node->kind == SB_NODE_REAL ? find_real (overlay, node, spelled->str, rest, intent, error)
                                     : find_own (overlay, node, spelled->str, normal, rest, error);
  if (place == NULL)
    return NULL;

  place->share = sb_tree_find_share (side->tree, place->path);
  if (place->share != NULL && place->exists && S_ISREG (place->st.st_mode) &&
      place->real_path != NULL && !sb_path_is_within (place->real_path, SB_SHARED))
    place->st.st_mode = S_IFREG | sb_mask_for_user (SB_NEW_FILE_MODE);
  place->names_folder = g_str_has_suffix (path, "/");
  if (!place->names_folder || !place->exists || S_ISDIR (place->st.st_mode))
    return g_steal_pointer (&place);

  sb_tree_fail_at (place->path, ENOTDIR, error);
  return NULL;
}

/* NULL if @path has none. */
static SbNode *
find_node (SbOverlay *overlay, const char *path)
{
  g_autoptr (GString) spelled = g_string_new (NULL);
  SbNode *node = descend (overlay, &path, spelled);

  return strlen (path) <= 1 ? node : NULL;
}

typedef struct
{
  SbOverlay *overlay;
  const SbNode *node;
  const char *path;
  SbEntryFunc func;
  gpointer user_data;
} Listing;

static void
give_unless_covered (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const Listing *listing = user_data;

  if (listing->node == NULL ||
      find_child (listing->overlay, listing->node, listing->path, name) == NULL)
    listing->func (folder_fd, name, st, listing->user_data);
}

static gboolean
overlay_list (SbSide *side, const SbPlace *place, SbEntryFunc func, gpointer user_data,
              GError **error)
{
  Listing listing = { (SbOverlay *) side, find_node ((SbOverlay *) side, place->path), place->path,
                      func, user_data };
  g_autoptr (GList) names = listing.node != NULL && listing.node->children != NULL
                                ? g_hash_table_get_keys (listing.node->children)
                                : NULL;

  /* An own folder is an empty one on the disk. */
  if (!sb_tree_list (side->tree, place, give_unless_covered, &listing, error))
    return FALSE;

  for (GList *link = names; link != NULL; link = link->next)
    {
      g_autofree char *path = sb_path_child (place->path, link->data);
      g_autoptr (SbPlace) child = overlay_find (side, path, SB_TO_READ, NULL);

      if (child != NULL && child->exists)
        func (-1, link->data, &child->st, user_data);
    }

  return TRUE;
}

static gboolean
open_folder (SbOverlay *overlay, GError **error)
{
  int parent_fd = overlay->side.tree->rehearsed_fd;

  if (overlay->folder_fd < 0 && mkdirat (parent_fd, overlay->task_id, 0700) == 0)
    overlay->folder_fd = openat (parent_fd, overlay->task_id, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return sb_check_call (overlay->folder_fd, error);
}

static void
expect (SbOverlay *overlay, const SbPlace *place)
{
  gboolean is_folder = place->exists && S_ISDIR (place->st.st_mode);

  if (place->real_path != NULL)
    sb_plan_expect (overlay->plan, overlay->side.tree, place->real_path,
                    is_folder ? g_strdup (SB_STATE_WHOLE_FOLDER) : sb_plan_get_state (place));
}

/* Puts @node at @place, with nodes for the real folders above it. Takes @node.
 *
 * Returns: (transfer full): the node that was there, or NULL. */
static SbNode *
swap_node (SbOverlay *overlay, const SbPlace *place, SbNode *node)
{
  g_auto (GStrv) names = g_strsplit (place->path + 1, "/", -1);
  g_autoptr (GString) folder = g_string_new (NULL);
  SbNode *parent = overlay->root;
  char **name = names;

  expect (overlay, place);
  for (SbNode *child; name[1] != NULL; parent = child, name++)
    {
      if ((child = find_child (overlay, parent, folder->str, *name)) == NULL)
        {
          g_autofree char *origin = g_strconcat (parent->origin, "/", *name, NULL);

          swap_child (overlay, parent, folder->str, *name, child = node_new (SB_NODE_REAL, origin));
          sb_plan_expect (overlay->plan, overlay->side.tree, origin, g_strdup (SB_STATE_FOLDER));
        }
      g_string_append (g_string_append_c (folder, '/'), *name);
    }

  return swap_child (overlay, parent, folder->str, *name, node);
}

static void
set_node (SbOverlay *overlay, const SbPlace *place, SbNode *node)
{
  SbNode *old = swap_node (overlay, place, node);

  g_clear_pointer (&old, node_free);
}

static SbNode *
own_node_new (SbOverlay *overlay, SbNodeKind kind, const char *origin, mode_t mode)
{
  SbNode *node = node_new (kind, origin);

  node->own = g_strdup_printf ("%u.%o", ++overlay->n_own, mode);
  return node;
}

static gboolean
overlay_make_folder (SbSide *side, const SbPlace *place, GError **error)
{
  SbOverlay *overlay = (SbOverlay *) side;
  SbNode *node = own_node_new (overlay, SB_NODE_FOLDER, NULL, 0);

  if (!open_folder (overlay, error) ||
      !sb_check_call (mkdirat (overlay->folder_fd, node->own, 0700), error))
    {
      node_free (node);
      return FALSE;
    }

  set_node (overlay, place, node);
  sb_plan_add (overlay->plan, SB_STEP_FOLDER, place->path, "");
  return TRUE;
}

/* An own file shows the mode that it would have at @place, where a new one would be made with
 * @mode. */
static void
set_mode (int folder_fd, const char *name, const SbPlace *place, mode_t mode)
{
  if (place->exists)
    fchmodat (folder_fd, name, (place->st.st_mode & (place->share != NULL ? 0666 : 0777)) | S_IRUSR,
              0);
  else if (place->share != NULL)
    fchmodat (folder_fd, name, sb_mask_for_user (mode & SB_NEW_FILE_MODE) | S_IRUSR | S_IWUSR, 0);
}

/* A file that is written again takes the place of its earlier content, also in the plan. */
static gboolean
put_file (SbOverlay *overlay, const SbPlace *place, SbStaged *file, GError **error)
{
  SbNode *node = find_node (overlay, place->path);

  set_mode (overlay->side.tree->staging_fd, file->name, place, file->mode);
  if (node != NULL && node->kind == SB_NODE_FILE)
    return sb_staged_put (file, overlay->folder_fd, node->own, error);

  node = own_node_new (overlay, SB_NODE_FILE, place->exists ? place->real_path : NULL, file->mode);
  if (!open_folder (overlay, error) || !sb_staged_put (file, overlay->folder_fd, node->own, error))
    {
      node_free (node);
      return FALSE;
    }

  node->step = sb_plan_add (overlay->plan, SB_STEP_FILE, place->path, node->own);
  set_node (overlay, place, node);
  return TRUE;
}

static gboolean
overlay_put (SbSide *side, const SbPut *puts, guint n_puts, GError **error)
{
  for (guint i = 0; i < n_puts; i++)
    if (!put_file ((SbOverlay *) side, puts[i].place, puts[i].file, error))
      return FALSE;

  return TRUE;
}

/* Call before what is at @place goes for good. */
static void
note_loss (SbOverlay *overlay, const SbPlace *place)
{
  const SbNode *node = find_node (overlay, place->path);
  const char *origin = node != NULL ? node->origin : place->real_path;

  if (origin != NULL)
    g_hash_table_insert (overlay->removed, g_strdup (origin),
                         GINT_TO_POINTER (S_ISDIR (place->st.st_mode)));
  if (node != NULL && node->kind == SB_NODE_FILE)
    {
      sb_plan_drop_operand (overlay->plan, node->step);
      sb_quota_unlink (overlay->side.tree, overlay->folder_fd, node->own, 0);
    }
}

/* A real file that is moved leaves the path at which it may be marked. */
static gboolean
take_items (SbOverlay *overlay, const GArray *items, gboolean are_lost, GError **error)
{
  if (!open_folder (overlay, error))
    return FALSE;

  for (guint i = 0; i < items->len; i++)
    {
      g_autoptr (SbPlace) place =
          overlay_find (&overlay->side, g_array_index (items, SbItem, i).path, SB_TO_READ, NULL);

      if (place == NULL || !place->exists)
        continue;

      expect (overlay, place);
      if (are_lost)
        note_loss (overlay, place);
      else if (place->real_path != NULL &&
               !sb_marks_pin (overlay->side.tree, place, place->real_path, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
overlay_remove (SbSide *side, const SbPlace *place, const GArray *items, GError **error)
{
  SbOverlay *overlay = (SbOverlay *) side;

  if (!take_items (overlay, items, TRUE, error))
    return FALSE;

  set_node (overlay, place, node_new (SB_NODE_GONE, NULL));
  sb_plan_add (overlay->plan,
               !S_ISDIR (place->st.st_mode) ? SB_STEP_UNLINK
               : items->len > 1             ? SB_STEP_REMOVE_ALL
                                            : SB_STEP_RMDIR,
               place->path, "");
  return TRUE;
}

/* As direct.c does for a file that comes from the tree, or replaces another. */
static void
inherit_modes (SbOverlay *overlay, const SbPlace *from, const SbPlace *to, const GArray *items)
{
  for (guint i = 0; to->share != NULL && (from->share == NULL || to->exists) && i < items->len; i++)
    {
      const SbNode *node = find_node (overlay, g_array_index (items, SbItem, i).path);

      if (node != NULL && node->kind == SB_NODE_FILE && (i == 0 || from->share == NULL))
        set_mode (overlay->folder_fd, node->own, i == 0 ? to : &(SbPlace){ .share = to->share },
                  SB_NEW_FILE_MODE);
    }
}

static gboolean
overlay_move (SbSide *side, const SbPlace *from, const SbPlace *to, const GArray *items,
              GError **error)
{
  SbOverlay *overlay = (SbOverlay *) side;
  SbNode *node;

  if (!take_items (overlay, items, FALSE, error))
    return FALSE;
  if (to->exists)
    note_loss (overlay, to);

  inherit_modes (overlay, from, to, items);
  node = swap_node (overlay, from, node_new (SB_NODE_GONE, NULL));
  if (node == NULL)
    node = node_new (SB_NODE_REAL, from->real_path);
  node->is_moved_folder = S_ISDIR (from->st.st_mode);
  set_node (overlay, to, node);
  sb_plan_add (overlay->plan, SB_STEP_MOVE, from->path, to->path);
  return TRUE;
}

SbOverlay *
sb_overlay_new (SbTree *tree, const char *task_id)
{
  static const SbSideOps ops = { overlay_find, overlay_list,   overlay_make_folder,
                                 overlay_put,  overlay_remove, overlay_move };
  SbOverlay *overlay = g_new (SbOverlay, 1);

  *overlay = (SbOverlay){ { &ops, tree },
                          g_strdup (task_id),
                          -1,
                          0,
                          node_new (SB_NODE_REAL, ""),
                          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                          sb_plan_new () };
  return overlay;
}

void
sb_overlay_free (SbOverlay *overlay)
{
  sb_clear_fd (&overlay->folder_fd);
  node_free (overlay->root);
  g_hash_table_unref (overlay->removed);
  sb_plan_free (overlay->plan);
  g_free (overlay->task_id);
  g_free (overlay);
}
