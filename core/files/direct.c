/* SPDX-License-Identifier: MIT */

#include "files/direct.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/path.h"
#include "files/attributes.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/marks.h"
#include "files/quota.h"

#define RMDIR_TRIES 20
#define RMDIR_WAIT_US (25 * G_TIME_SPAN_MILLISECOND)

static SbPlace *
direct_find (SbSide *side, const char *path, SbIntent intent, GError **error)
{
  return sb_tree_find (side->tree, path, intent, error);
}

static gboolean
direct_list (SbSide *side, const SbPlace *place, SbEntryFunc func, gpointer user_data,
             GError **error)
{
  return sb_tree_list (side->tree, place, func, user_data, error);
}

/* Call before what is at @place is removed, or is replaced by @source, which may be NULL. */
static gboolean
prepare (SbSide *side, const SbPlace *place, const SbPlace *source, GError **error)
{
  return sb_journal_replace (side->tree, side->task_id, place, source, error) &&
         sb_marks_replace (side->tree, place, source, error);
}

static gboolean
create_folder (const SbPlace *place, GError **error)
{
  return sb_check_call (place->share != NULL
                            ? sb_make_folder_for_user (place->folder_fd, place->name)
                            : mkdirat (place->folder_fd, place->name, 0700),
                        error);
}

static gboolean
direct_make_folder (SbSide *side, const SbPlace *place, GError **error)
{
  return prepare (side, place, &(SbPlace){ .exists = TRUE, .st.st_mode = S_IFDIR }, error) &&
         create_folder (place, error);
}

static gboolean
prepare_puts (SbSide *side, const SbPut *puts, guint n_puts, GError **error)
{
  SbPlace source;

  for (guint i = 0; i < n_puts; i++)
    if (!sb_staged_locate (puts[i].file, &source, error) ||
        !prepare (side, puts[i].place, &source, error))
      return FALSE;

  return TRUE;
}

static gboolean
direct_put (SbSide *side, const SbPut *puts, guint n_puts, GError **error)
{
  SbTree *tree = side->tree;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < n_puts; i++)
    ok = sb_staged_finish (puts[i].file, puts[i].place, error);

  if (ok && n_puts == 1)
    ok = prepare_puts (side, puts, n_puts, error);
  else if (ok)
    ok = sb_store_begin_batch (tree->store, error) &&
         sb_tree_end_batch (tree, prepare_puts (side, puts, n_puts, error), error);

  for (guint i = 0; ok && i < n_puts; i++)
    ok = sb_staged_put_at (puts[i].file, puts[i].place, error);
  return ok;
}

/* In a share, it must still be what was listed, since that is what gets kept. */
static SbPlace *
find_item (SbSide *side, const GArray *items, guint index, GError **error)
{
  const SbItem *item = &g_array_index (items, SbItem, index);
  g_autoptr (SbPlace) place = sb_tree_find (side->tree, item->path, SB_TO_CHANGE, error);

  if (place == NULL || !sb_place_check_exists (place, error))
    return NULL;
  if (place->share == NULL)
    return g_steal_pointer (&place);

  place->st = item->st;
  return sb_place_check_unchanged (place, error) ? g_steal_pointer (&place) : NULL;
}

static void
wait_a_little (gpointer user_data)
{
  g_usleep (RMDIR_WAIT_US);
}

/* On FUSE and NFS, a removed file stays in its folder while anything has it open. A sandbox that is
 * just starting may, for a moment. */
static gboolean
unlink_place (SbSide *side, const SbPlace *place, GError **error)
{
  int flags = S_ISDIR (place->st.st_mode) ? AT_REMOVEDIR : 0;
  int result;

  for (guint tries = 1;
       (result = sb_quota_unlink (side->tree, place->folder_fd, place->name, flags)) < 0 &&
       errno == ENOTEMPTY && place->share != NULL && tries < RMDIR_TRIES;
       tries++)
    sb_fiber_block (wait_a_little, NULL);

  return sb_check_call (result, error);
}

static gboolean
unlink_items (SbSide *side, const GArray *items, GError **error)
{
  for (guint i = items->len; i-- > 0;)
    {
      g_autoptr (SbPlace) place = find_item (side, items, i, error);

      if (place == NULL || !unlink_place (side, place, error))
        return FALSE;
    }

  return TRUE;
}

/* All is kept before any of it goes. */
static gboolean
remove_items (SbSide *side, const GArray *items, GError **error)
{
  gboolean ok = TRUE;

  if (!sb_store_begin_batch (side->tree->store, error))
    return FALSE;

  for (guint i = 0; ok && i < items->len; i++)
    {
      g_autoptr (SbPlace) place = find_item (side, items, i, error);

      ok = place != NULL && prepare (side, place, NULL, error);
    }

  return sb_tree_end_batch (side->tree, ok, error) && unlink_items (side, items, error);
}

static gboolean
direct_remove (SbSide *side, const SbPlace *place, const GArray *items, GError **error)
{
  if (items->len > 1 || place->share != NULL)
    return remove_items (side, items, error);

  return prepare (side, place, NULL, error) && unlink_place (side, place, error);
}

static gboolean
prepare_move (SbSide *side, const SbPlace *from, const SbPlace *to, const SbPlace *copy,
              GError **error)
{
  return sb_journal_move (side->tree, side->task_id, from, to, copy, error) &&
         sb_marks_replace (side->tree, from, NULL, error) &&
         sb_marks_replace (side->tree, to, copy != NULL ? copy : from, error);
}

/* Many programs replace a file by writing another beside it, and renaming that. */
static gboolean
inherit_attributes (SbSide *side, const SbPlace *from, const SbPlace *to, GError **error)
{
  g_autofree char *attributes = NULL;
  g_autofd int fd = -1;
  gboolean was_made;

  if (to->share == NULL || !to->exists || !S_ISREG (to->st.st_mode) || !S_ISREG (from->st.st_mode))
    return TRUE;
  if (!sb_journal_has_made (side->tree, side->task_id, from->path, &was_made, error))
    return FALSE;

  return !was_made || ((attributes = sb_attributes_read (to, error)) != NULL &&
                       (fd = sb_place_open (from, O_RDONLY, error)) >= 0 &&
                       sb_attributes_apply (fd, attributes, error));
}

/* To the journal, moving a folder removes each thing in it and makes another. */
static gboolean
rename_items (SbSide *side, const SbPlace *from, const SbPlace *to, const GArray *items,
              GError **error)
{
  gboolean ok;

  if (!inherit_attributes (side, from, to, error) ||
      !sb_store_begin_batch (side->tree->store, error))
    return FALSE;

  ok = prepare_move (side, from, to, NULL, error);
  for (guint i = 1; ok && i < items->len; i++)
    {
      const SbItem *item = &g_array_index (items, SbItem, i);
      g_autoptr (SbPlace) place = sb_tree_find (side->tree, item->path, SB_TO_CHANGE, error);
      g_autofree char *path = sb_path_move (item->path, from->path, to->path);

      ok =
          place != NULL &&
          (!place->exists ||
           prepare_move (side, place, &(SbPlace){ .path = path, .share = to->share }, NULL, error));

      /* Sets its status change time, by which /Temp is cleaned. */
      if (ok && sb_path_is_within (path, SB_TEMP))
        utimensat (place->folder_fd, place->name,
                   (struct timespec[]){ place->st.st_atim, place->st.st_mtim },
                   AT_SYMLINK_NOFOLLOW);
    }

  return sb_tree_end_batch (side->tree, ok, error) &&
         sb_quota_rename_to (side->tree, from->folder_fd, from->name, to, error);
}

/* From one share to another it keeps its attributes, unless it replaces a file. From the tree, it
 * is a file that a tool wrote. */
static gboolean
copy_item (SbSide *side, const SbPlace *from, const SbPlace *to, GError **error)
{
  gboolean replaces_file = to->exists && S_ISREG (to->st.st_mode);
  const SbPlace *model =
      !replaces_file && from->share != NULL && !from->share->marks_all_executable ? from : to;
  gboolean has_model = to->share != NULL && model->exists && !S_ISLNK (model->st.st_mode);
  g_autofree char *attributes = has_model ? sb_attributes_read (model, error) : NULL;
  g_autoptr (SbStaged) staged = NULL;
  SbPlace copy;

  if (has_model && attributes == NULL)
    return FALSE;

  if (S_ISDIR (from->st.st_mode))
    {
      if (!prepare_move (side, from, to, from, error) || !(to->exists || create_folder (to, error)))
        return FALSE;

      sb_attributes_restore (to, attributes);
      return TRUE;
    }

  return (staged = sb_staged_new_for (side->tree, from, to, attributes, SB_NEW_FILE_MODE, error)) !=
             NULL &&
         (attributes == NULL || model == from ||
          sb_attributes_apply (staged->fd, attributes, error)) &&
         sb_staged_locate (staged, &copy, error) && prepare_move (side, from, to, &copy, error) &&
         sb_staged_put_at (staged, to, error);
}

/* Takes back the copies of the first @count items. */
static void
remove_copies (SbSide *side, const SbPlace *from, const SbPlace *to, const GArray *items,
               guint count)
{
  while (count-- > (to->exists ? 1 : 0))
    {
      g_autofree char *path =
          sb_path_move (g_array_index (items, SbItem, count).path, from->path, to->path);
      g_autoptr (SbPlace) place = sb_tree_find (side->tree, path, SB_TO_CHANGE, NULL);

      if (place != NULL && prepare (side, place, NULL, NULL))
        unlink_place (side, place, NULL);
    }
}

/* No original goes until all have been copied and kept. */
static gboolean
copy_items (SbSide *side, const SbPlace *from, const SbPlace *to, const GArray *items,
            GError **error)
{
  for (guint i = 0; i < items->len; i++)
    {
      g_autofree char *path =
          sb_path_move (g_array_index (items, SbItem, i).path, from->path, to->path);
      g_autoptr (SbPlace) source = find_item (side, items, i, error);
      g_autoptr (SbPlace) target =
          source != NULL ? sb_tree_find (side->tree, path, SB_TO_CHANGE, error) : NULL;

      /* Two names that differ only in case may be one here. */
      if (target == NULL ||
          (i > 0 && target->exists &&
           !sb_fail_with_errno (error, EEXIST, "%s would be there twice.", path)) ||
          !copy_item (side, source, target, error))
        {
          remove_copies (side, from, to, items, i);
          return FALSE;
        }
    }

  return unlink_items (side, items, error);
}

/* Between the tree and a share it is always a copy. A file that a tool could change in the tree
 * must never be the one that undo puts back in a share. */
static gboolean
direct_move (SbSide *side, const SbPlace *from, const SbPlace *to, const GArray *items,
             GError **error)
{
  gboolean is_rename = from->share == NULL
                           ? to->share == NULL
                           : to->share != NULL && sb_is_same_mount (from->folder_fd, to->folder_fd);
  gboolean ok = (is_rename ? rename_items : copy_items) (side, from, to, items, error);

  if (S_ISDIR (from->st.st_mode))
    sb_spelling_forget (side->tree->spelling);
  return ok;
}

const SbSideOps sb_direct_ops = { direct_find, direct_list,   direct_make_folder,
                                  direct_put,  direct_remove, direct_move };
