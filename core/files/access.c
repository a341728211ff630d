/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/compare.h"
#include "base/path.h"
#include "base/reason.h"
#include "files/access-private.h"
#include "files/direct.h"
#include "files/quota.h"
#include "files/rules.h"
#include "files/state.h"

#define MAX_NEW_FILES 100000

typedef struct
{
  SbAccess *head;
  SbAccess *writer; /* NULL once it has ended, or if several have written */
} Owner;

/* A file's identity → its Owner. */
static GHashTable *owners;

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

static void
written_free (gpointer written)
{
  g_free (((SbWritten *) written)->origin);
  g_free (written);
}

SbAccess *
sb_access_new (SbTree *tree, const char *task_id, SbReceipt *receipt)
{
  SbAccess *access = g_new0 (SbAccess, 1);

  if (owners == NULL)
    owners = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  sb_spelling_forget (tree->spelling);
  access->tree = tree;
  access->head = access;
  access->task_id = g_strdup (task_id);
  access->receipt = receipt;
  access->direct = (SbSide){ &sb_direct_ops, tree, access->task_id };
  access->side = &access->direct;

  access->own = g_ptr_array_new_with_free_func (g_free);
  access->handles = g_ptr_array_new ();
  access->written = g_tree_new_full (sb_compare_strings, NULL, g_free, written_free);
  access->mask_size_at_write = -1;
  access->held_bytes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_string);
  access->secrets_read = g_ptr_array_new_with_free_func (g_free);
  return access;
}

SbAccess *
sb_access_new_under (SbAccess *caller, SbReceipt *receipt)
{
  SbAccess *access = sb_access_new (caller->tree, caller->task_id, receipt);

  access->caller = caller;
  access->head = caller->head;
  access->tracks_own = caller->tracks_own;
  g_ptr_array_unref (access->secrets_read);
  access->secrets_read = g_ptr_array_ref (caller->secrets_read);
  if (sb_access_is_rehearsal (caller))
    sb_access_rehearse (access, caller->side);
  return access;
}

void
sb_access_confine (SbAccess *access, gboolean tracks_own)
{
  access->tracks_own = tracks_own;
  access->max_made = MAX_NEW_FILES;
}

void
sb_access_rehearse (SbAccess *access, SbSide *overlay)
{
  g_clear_pointer (&access->task_id, g_free);
  access->direct = (SbSide){ NULL };
  access->side = overlay;
}

gboolean
sb_access_is_rehearsal (const SbAccess *access)
{
  return access->side != &access->direct;
}

SbPlace *
sb_access_find (SbAccess *access, const char *path, SbIntent intent, GError **error)
{
  gboolean has_rules = intent == SB_TO_CHANGE && !access->is_undo;
  g_autoptr (GError) problem = NULL;
  g_autoptr (SbPlace) place = access->side->ops->find (access->side, path, intent, &problem);
  g_autofree char *normal = NULL;

  if (place != NULL)
    return !has_rules || sb_rules_check_place (access->tree, place, error)
               ? g_steal_pointer (&place)
               : NULL;

  /* So that the folders above it are not made in vain. */
  if (has_rules && g_error_matches (problem, SB_ERRNO, ENOENT))
    normal = sb_path_normalize (path, NULL);
  if (normal == NULL || sb_rules_check_path (access->tree, normal, error))
    g_propagate_error (error, g_steal_pointer (&problem));
  return NULL;
}

gboolean
sb_access_list (SbAccess *access, const SbPlace *place, SbEntryFunc func, gpointer user_data,
                GError **error)
{
  return access->side->ops->list (access->side, place, func, user_data, error);
}

static void
record (SbAccess *access, const char *list, const char *path)
{
  if (access->receipt != NULL)
    sb_receipt_record (access->receipt, list, path);
}

/* Takes @identity. The files of a called tool stay its tree's own. */
static void
give_up_own (SbAccess *access, char *identity)
{
  Owner *owner = g_hash_table_lookup (owners, identity);

  if (owner != NULL && owner->writer == access && access != access->head)
    {
      owner->writer = NULL;
      g_ptr_array_add (access->head->own, identity);
      return;
    }

  if (owner != NULL && owner->head == access)
    g_hash_table_remove (owners, identity);
  g_free (identity);
}

void
sb_access_release (SbAccess *access)
{
  while (access->own->len > 0)
    give_up_own (access, g_ptr_array_steal_index (access->own, access->own->len - 1));

  g_tree_unref (access->written);
  g_ptr_array_unref (access->handles);
  g_ptr_array_unref (access->own);
  g_hash_table_unref (access->held_bytes);
  g_ptr_array_unref (access->secrets_read);
  g_free (access->tool);
  g_free (access->task_id);
  g_free (access);
}

static Owner
find_owner (int fd)
{
  g_autofree char *identity = g_hash_table_size (owners) > 0 ? sb_identify (fd, "") : NULL;
  const Owner *owner = identity != NULL ? g_hash_table_lookup (owners, identity) : NULL;

  return owner != NULL ? *owner : (Owner){ NULL };
}

gboolean
sb_access_is_own (SbAccess *access, int fd)
{
  return find_owner (fd).writer == access;
}

gboolean
sb_access_is_shared_own (SbAccess *access, int fd)
{
  return find_owner (fd).head == access->head;
}

gboolean
sb_access_is_anothers (SbAccess *access, int fd)
{
  Owner owner = find_owner (fd);

  return owner.head != NULL && owner.writer != access;
}

static void
note_owner (SbAccess *access, SbAccess *writer, int fd)
{
  char *identity =
      access->tracks_own || g_hash_table_size (owners) > 0 ? sb_identify (fd, "") : NULL;

  /* A new file is never an earlier owner's, whatever number it has. */
  if (access->tracks_own)
    {
      g_ptr_array_add (writer != NULL ? writer->own : access->head->own, identity);
      g_hash_table_insert (owners, g_strdup (identity),
                           g_memdup2 (&(Owner){ access->head, writer }, sizeof (Owner)));
    }
  else if (identity != NULL)
    {
      g_hash_table_remove (owners, identity);
      g_free (identity);
    }
}

void
sb_access_note_own (SbAccess *access, int fd)
{
  note_owner (access, access, fd);
}

void
sb_access_note_shared_own (SbAccess *access, int fd)
{
  note_owner (access, NULL, fd);
}

gboolean
sb_access_count_new (SbAccess *access, GError **error)
{
  if (access->head->n_made++ >= access->head->max_made && access->head->max_made > 0)
    return sb_fail_with_errno_for (error, SB_REASON ("too-many-files"), ENOSPC,
                                   "A run may make at most %d files and folders.", MAX_NEW_FILES);

  return TRUE;
}

gboolean
sb_access_count_shared (SbAccess *access, guint64 bytes, GError **error)
{
  guint64 limit = sb_quota_get_limit (access->tree);
  SbAccess *head = access->head;

  if (head->max_made > 0 && head->shared_bytes + bytes > limit)
    return sb_fail_with_errno_for (error, SB_REASON ("quota"), ENOSPC,
                                   "A run may write %" G_GUINT64_FORMAT
                                   " MB to shared folders. The user can raise that with: "
                                   "sunaba config set files.quota-mb MB",
                                   limit / SB_MIB);

  head->shared_bytes += bytes;
  return TRUE;
}

static gboolean
check_put (SbAccess *access, const SbPut *put, GError **error)
{
  const SbShare *share = put->place->share;
  SbPlace source;

  if (!sb_place_check_parent (put->place, error) ||
      !(put->place->exists || sb_access_count_new (access, error)))
    return FALSE;
  if (share == NULL || access->is_undo)
    return TRUE;

  return sb_staged_locate (put->file, &source, error) &&
         sb_access_count_shared (access, source.st.st_size, error) &&
         sb_rules_check_source (share, &source, error);
}

gboolean
sb_access_put (SbAccess *access, const SbPut *puts, guint n_puts, gboolean are_own, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < n_puts; i++)
    ok = check_put (access, &puts[i], error);

  ok = ok && access->side->ops->put (access->side, puts, n_puts, error);
  for (guint i = 0; i < n_puts && puts[i].file->name == NULL; i++)
    {
      /* What landed in a share is a copy. */
      if (are_own && puts[i].place->share != NULL && puts[i].file->fd >= 0)
        sb_access_note_own (access, puts[i].file->fd);
      sb_access_note_written (access, puts[i].place->path, !puts[i].place->exists);
    }

  return ok;
}

void
sb_access_note_read (SbAccess *access, const char *path)
{
  record (access, "filesRead", path);
}

static SbWritten *
find_or_add (GTree *all, const char *path, gboolean is_new)
{
  SbWritten *written = g_tree_lookup (all, path);

  if (written == NULL)
    g_tree_insert (all, g_strdup (path),
                   written = g_memdup2 (&(SbWritten){ is_new }, sizeof (SbWritten)));
  return written;
}

void
sb_access_note_written (SbAccess *access, const char *path, gboolean is_new)
{
  for (; access != NULL && access->receipt != NULL; access = access->caller)
    find_or_add (access->written, path, is_new);
}

/* What the task itself made, such as a temporary file, is nobody's loss. */
void
sb_access_note_removed (SbAccess *access, const char *path)
{
  const SbWritten *written = g_tree_lookup (access->head->written, path);

  if (!sb_access_is_rehearsal (access) && (written == NULL || !written->is_new))
    record (access, "filesRemoved", path);
  for (; access != NULL; access = access->caller)
    g_tree_remove (access->written, path);
}

void
sb_access_note_folder_gone (SbAccess *access, const char *path, gboolean has_moved)
{
  sb_access_note_removed (access, path);
  if (!sb_access_is_rehearsal (access))
    record (access, has_moved ? "foldersMoved" : "foldersRemoved", path);
}

void
sb_access_note_moved (SbAccess *access, const char *from, const char *to, gboolean is_new)
{
  const SbWritten *source = g_tree_lookup (access->head->written, from);
  g_autofree char *origin = g_strdup (
      source != NULL && (source->origin != NULL || source->is_new) ? source->origin : from);

  sb_access_note_removed (access, from);
  for (; access != NULL && access->receipt != NULL; access = access->caller)
    {
      SbWritten *written = find_or_add (access->written, to, is_new);

      g_free (written->origin);
      written->origin = g_strdup (origin);
    }
}
