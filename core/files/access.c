/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/compare.h"
#include "base/error.h"
#include "files/access-private.h"
#include "files/journal.h"
#include "files/marks.h"

#define MAX_NEW_FILES 100000

/* A file's identity → the access whose own it is. */
static GHashTable *owners;

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

SbAccess *
sb_access_new (SbTree *tree, const char *task_id, SbReceipt *receipt)
{
  SbAccess *access = g_new0 (SbAccess, 1);

  if (owners == NULL)
    owners = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  access->tree = tree;
  access->task_id = g_strdup (task_id);
  access->receipt = receipt;

  access->own = g_ptr_array_new_with_free_func (g_free);
  access->handles = g_ptr_array_new ();
  access->written = g_tree_new_full (sb_compare_strings, NULL, g_free, NULL);
  access->mask_size_at_write = -1;
  access->held_bytes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_string);
  access->secrets_read = g_ptr_array_new_with_free_func (g_free);
  return access;
}

void
sb_access_confine (SbAccess *access, gboolean tracks_own)
{
  access->tracks_own = tracks_own;
  access->max_made = MAX_NEW_FILES;
}

static void
record (SbAccess *access, const char *list, const char *path)
{
  if (access->receipt != NULL)
    sb_receipt_record (access->receipt, list, path);
}

void
sb_access_release (SbAccess *access)
{
  for (guint i = 0; i < access->own->len; i++)
    if (g_hash_table_lookup (owners, access->own->pdata[i]) == access)
      g_hash_table_remove (owners, access->own->pdata[i]);

  g_tree_unref (access->written);
  g_ptr_array_unref (access->handles);
  g_ptr_array_unref (access->own);
  g_hash_table_unref (access->held_bytes);
  g_ptr_array_unref (access->secrets_read);
  g_free (access->tool);
  g_free (access->task_id);
  g_free (access);
}

static SbAccess *
find_owner (int fd)
{
  g_autofree char *identity = g_hash_table_size (owners) > 0 ? sb_identify (fd, "") : NULL;

  return identity != NULL ? g_hash_table_lookup (owners, identity) : NULL;
}

gboolean
sb_access_is_own (SbAccess *access, int fd)
{
  return find_owner (fd) == access;
}

gboolean
sb_access_is_anothers (SbAccess *access, int fd)
{
  SbAccess *owner = find_owner (fd);

  return owner != NULL && owner != access;
}

void
sb_access_note_own (SbAccess *access, int fd)
{
  char *identity =
      access->tracks_own || g_hash_table_size (owners) > 0 ? sb_identify (fd, "") : NULL;

  /* A new file is never an earlier owner's, whatever number it has. */
  if (access->tracks_own)
    {
      g_ptr_array_add (access->own, identity);
      g_hash_table_insert (owners, g_strdup (identity), access);
    }
  else if (identity != NULL)
    {
      g_hash_table_remove (owners, identity);
      g_free (identity);
    }
}

gboolean
sb_access_count_new (SbAccess *access, GError **error)
{
  if (access->n_made++ >= access->max_made && access->max_made > 0)
    return sb_fail_with_errno (error, ENOSPC, "A run may make at most %d files and folders.",
                               MAX_NEW_FILES);

  return TRUE;
}

gboolean
sb_access_prepare (SbAccess *access, const SbPlace *place, const SbPlace *source, GError **error)
{
  return sb_journal_replace (access->tree, access->task_id, place, source, error) &&
         sb_marks_replace (access->tree, place, source, error);
}

gboolean
sb_access_prepare_staged (SbAccess *access, const SbPlace *place, SbStaged *staged, GError **error)
{
  SbPlace source = { place->path, access->tree->staging_fd, staged->name, TRUE };

  return sb_check_call (fstatat (source.folder_fd, source.name, &source.st, AT_SYMLINK_NOFOLLOW),
                        error) &&
         sb_access_prepare (access, place, &source, error);
}

void
sb_access_note_read (SbAccess *access, const char *path)
{
  record (access, "filesRead", path);
}

void
sb_access_note_written (SbAccess *access, const char *path)
{
  if (access->receipt != NULL)
    g_tree_insert (access->written, g_strdup (path), NULL);
}

void
sb_access_note_removed (SbAccess *access, const char *path)
{
  g_tree_remove (access->written, path);
  record (access, "filesRemoved", path);
}
