/* SPDX-License-Identifier: MIT */

/* Making, removing and renaming. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"
#include "files/access-private.h"
#include "files/fiber.h"
#include "files/quota.h"
#include "files/rules.h"

static gboolean
fail (int code, GError **error)
{
  return sb_fail_with_errno (error, code, "%s", "");
}

gboolean
sb_access_make_folder (SbAccess *access, const char *path, GError **error)
{
  g_autoptr (SbPlace) existing = sb_access_find (access, path, SB_TO_READ, NULL);
  g_autoptr (SbPlace) place = NULL;

  /* Also where nothing may be made, so that making the parents of a path works. */
  if (existing != NULL && existing->exists)
    return fail (EEXIST, error);

  return (place = sb_access_find (access, path, SB_TO_CHANGE, error)) != NULL &&
         sb_place_check_parent (place, error) && sb_access_count_new (access, error) &&
         (access->max_made == 0 || sb_quota_take (access->tree, 1, error)) &&
         access->side->ops->make_folder (access->side, place, error);
}

static void
item_clear (gpointer item)
{
  g_free (((SbItem *) item)->path);
}

typedef struct
{
  GArray *items;
  const char *folder;
} Listing;

static void
add_item (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  const Listing *listing = user_data;
  SbItem item = { sb_path_child (listing->folder, name), *st };

  g_array_append_val (listing->items, item);
}

/* Undo, and a move to another file system, may take each file out of its folder. @folder holds the
 * items from @first on. */
static gboolean
check_can_empty (const SbPlace *folder, const GArray *items, guint first, GError **error)
{
  gboolean guards_owners =
      (folder->st.st_mode & S_ISVTX) && geteuid () != 0 && folder->st.st_uid != geteuid ();

  for (guint i = first; guards_owners && i < items->len; i++)
    if (g_array_index (items, SbItem, i).st.st_uid != geteuid ())
      return sb_fail_with_errno (error, EPERM, "%s belongs to another user.",
                                 g_array_index (items, SbItem, i).path);

  return faccessat (folder->folder_fd, folder->name, W_OK | X_OK, AT_EACCESS) == 0 ||
         sb_fail_with_errno (error, errno, "The folder %s is read-only.", folder->path);
}

/* Returns: the SbItem of @place, and of all that is beneath it. */
static GArray *
list_items (SbAccess *access, const SbPlace *place, gboolean must_be_writable, GError **error)
{
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (SbItem));
  SbItem top = { g_strdup (place->path), place->st };

  g_array_set_clear_func (items, item_clear);
  g_array_append_val (items, top);
  for (guint i = 0; i < items->len; i++)
    {
      const SbItem item = g_array_index (items, SbItem, i);
      g_autoptr (SbPlace) folder = NULL;
      guint n_before = items->len;

      if (S_ISDIR (item.st.st_mode) &&
          ((folder = sb_access_find (access, item.path, SB_TO_READ, error)) == NULL ||
           !sb_access_list (access, folder, add_item, &(Listing){ items, item.path }, error) ||
           (must_be_writable && items->len > n_before &&
            !check_can_empty (folder, items, n_before, error))))
        return NULL;
    }

  return g_steal_pointer (&items);
}

static void
note_entry (int folder_fd, const char *name, const struct stat *st, gpointer has_entries)
{
  *(gboolean *) has_entries = TRUE;
}

static gboolean
check_empty (SbAccess *access, const SbPlace *folder, GError **error)
{
  gboolean has_entries = FALSE;

  sb_access_list (access, folder, note_entry, &has_entries, NULL);
  return !has_entries || fail (ENOTEMPTY, error);
}

/* A drive that is mounted inside would be emptied, and its folder would stay. */
static gboolean
check_no_mount (SbAccess *access, const GArray *items, GError **error)
{
  for (guint i = 0; i < items->len; i++)
    {
      const SbItem *item = &g_array_index (items, SbItem, i);
      g_autoptr (SbPlace) folder =
          S_ISDIR (item->st.st_mode) ? sb_access_find (access, item->path, SB_TO_READ, NULL) : NULL;

      if (folder != NULL && sb_is_mount_point (folder->folder_fd, folder->name))
        return sb_fail_with_errno (error, EBUSY, "A drive is mounted at %s.", item->path);
    }

  return TRUE;
}

static gboolean
note_outcome (SbAccess *access, gboolean ok)
{
  access->head->has_failed |= !ok;
  return ok;
}

gboolean
sb_access_remove (SbAccess *access, const char *path, SbRemoval removal, GError **error)
{
  g_autoptr (SbPlace) place = sb_access_find (access, path, SB_TO_CHANGE, error);
  g_autoptr (GArray) items = NULL;

  if (place == NULL || !sb_place_check_exists (place, error))
    return FALSE;
  if (S_ISDIR (place->st.st_mode) == (removal == SB_REMOVE_FILE))
    return fail (removal == SB_REMOVE_FILE ? EISDIR : ENOTDIR, error);
  if ((removal == SB_REMOVE_FOLDER && !check_empty (access, place, error)) ||
      !sb_place_check_parent (place, error) ||
      (items = list_items (access, place, TRUE, error)) == NULL ||
      !check_no_mount (access, items, error) ||
      !note_outcome (access, access->side->ops->remove (access->side, place, items, error)))
    return FALSE;

  for (guint i = items->len; i-- > 0; sb_fiber_pause ())
    {
      const SbItem *item = &g_array_index (items, SbItem, i);

      if (S_ISDIR (item->st.st_mode))
        sb_access_note_folder_gone (access, item->path, FALSE);
      else
        sb_access_note_removed (access, item->path);
    }

  return TRUE;
}

/* The journal takes the paths beneath @to to be free, so this cannot be left to the kernel. */
static gboolean
check_move (SbAccess *access, const SbPlace *from, const SbPlace *to, GError **error)
{
  gboolean is_folder = S_ISDIR (from->st.st_mode);
  gboolean replaces_folder = to->exists && S_ISDIR (to->st.st_mode);

  if (is_folder ? to->exists && !replaces_folder : to->names_folder)
    return fail (ENOTDIR, error);
  if (is_folder && sb_path_is_within (to->path, from->path))
    return sb_fail_with_errno (error, EINVAL, "A folder cannot move into itself.");
  if (replaces_folder && !is_folder && !sb_path_is_within (from->path, to->path))
    return fail (EISDIR, error);

  return (!replaces_folder || check_empty (access, to, error)) &&
         sb_place_check_parent (from, error) && sb_place_check_parent (to, error);
}

/* What comes from the tree is a tool's work, whichever folder holds it. */
static gboolean
check_import (SbAccess *access, const SbItem *item, const char *path, const SbShare *share,
              GError **error)
{
  g_autoptr (SbPlace) source = NULL;

  if (!S_ISREG (item->st.st_mode) && !S_ISDIR (item->st.st_mode))
    return sb_fail_with_errno (error, EACCES,
                               "Only files and folders can be moved to a shared folder.");

  return sb_rules_check_path (access->tree, path, error) &&
         (source = sb_access_find (access, item->path, SB_TO_READ, error)) != NULL &&
         sb_rules_check_source (share, source, error) &&
         sb_access_count_shared (access, item->st.st_size, error);
}

/* The other share's drive may mark as executable what was not, or lack some names. */
static gboolean
check_transfer (SbAccess *access, const SbItem *item, const char *path, const SbShare *share,
                GError **error)
{
  g_autoptr (SbPlace) source = sb_access_find (access, item->path, SB_TO_READ, error);

  return source != NULL && sb_rules_check_portable (share, path, error) &&
         (!sb_rules_check_source (source->share, source, NULL) ||
          sb_rules_check_source (share, source, error));
}

static gboolean
check_arrivals (SbAccess *access, const SbPlace *from, const SbPlace *to, const GArray *items,
                GError **error)
{
  for (guint i = 0; i < items->len; i++, sb_fiber_pause ())
    {
      const SbItem *item = &g_array_index (items, SbItem, i);
      g_autofree char *joined = sb_path_move (item->path, from->path, to->path);
      g_autofree char *path = sb_path_normalize (joined, error);

      if (path == NULL || (to->share != NULL && to->share != from->share && !access->is_undo &&
                           !(from->share == NULL ? check_import : check_transfer) (
                               access, item, path, to->share, error)))
        return FALSE;
    }

  return from->share == NULL || check_no_mount (access, items, error);
}

static gboolean
move (SbAccess *access, const SbPlace *from, const SbPlace *to, GError **error)
{
  g_autoptr (GArray) items = NULL;

  if (!check_move (access, from, to, error) ||
      (items = list_items (access, from, from->share != NULL || to->share != NULL, error)) ==
          NULL ||
      !check_arrivals (access, from, to, items, error) ||
      !note_outcome (access, access->side->ops->move (access->side, from, to, items, error)))
    return FALSE;

  sb_handles_note_move (access, from->path, to->path);
  for (guint i = 0; i < items->len; i++, sb_fiber_pause ())
    {
      const SbItem *item = &g_array_index (items, SbItem, i);
      g_autofree char *path = sb_path_move (item->path, from->path, to->path);

      if (S_ISDIR (item->st.st_mode))
        sb_access_note_folder_gone (access, item->path, TRUE);
      else
        sb_access_note_moved (access, item->path, path, i > 0 || !to->exists);
    }

  return TRUE;
}

static gboolean
move_path (SbAccess *access, const char *from_path, const char *to_path, GError **error)
{
  g_autoptr (SbPlace) from = sb_access_find (access, from_path, SB_TO_CHANGE, error);
  g_autoptr (SbPlace) to =
      from != NULL ? sb_access_find (access, to_path, SB_TO_CHANGE, error) : NULL;

  return to != NULL && sb_place_check_exists (from, error) && move (access, from, to, error);
}

/* The name is not hidden, so that the user finds the file if the daemon is killed meanwhile. */
char *
sb_access_move_aside (SbAccess *access, const char *path, const char *folder, GError **error)
{
  g_autofree char *aside =
      g_strdup_printf ("%s/sunaba-moving-%08x%08x", folder, g_random_int (), g_random_int ());

  return move_path (access, path, aside, error) ? g_steal_pointer (&aside) : NULL;
}

/* Where case is ignored, the kernel takes this for a rename of a file to itself. */
static gboolean
change_case (SbAccess *access, const SbPlace *place, const char *to_path, GError **error)
{
  g_autofree char *normal = sb_path_normalize (to_path, NULL);
  g_autofree char *folder = g_path_get_dirname (place->path);
  g_autofree char *aside = NULL;

  return g_str_equal (strrchr (normal, '/'), strrchr (place->path, '/')) ||
         ((aside = sb_access_move_aside (access, place->path, folder, error)) != NULL &&
          move_path (access, aside, to_path, error));
}

gboolean
sb_access_rename (SbAccess *access, const char *from_path, const char *to_path, GError **error)
{
  g_autoptr (SbPlace) from = sb_access_find (access, from_path, SB_TO_CHANGE, error);
  g_autoptr (SbPlace) to =
      from != NULL ? sb_access_find (access, to_path, SB_TO_CHANGE, error) : NULL;

  if (to == NULL || !sb_place_check_exists (from, error))
    return FALSE;
  if (g_str_equal (from->path, to->path))
    return change_case (access, from, to_path, error);

  /* As in POSIX, two hard links to one file both stay. */
  return (to->exists && sb_is_same_file (&from->st, &to->st)) || move (access, from, to, error);
}
