/* SPDX-License-Identifier: MIT */

#include "files/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/reason.h"
#include "files/access-private.h"
#include "files/draft.h"
#include "files/fiber.h"
#include "files/quota.h"
#include "files/rules.h"

/* Each holds its folder open. */
#define ENTRIES_AT_ONCE 64

typedef struct
{
  char *path;
  SbStaged *file; /* NULL for a folder */
  SbDraft *draft; /* that it is in, or NULL */
} Entry;

struct SbBatch
{
  SbAccess *access;
  GHashTable *entries; /* a folded path → Entry */
  GPtrArray *folders;  /* those to make, each after its parent */
  GPtrArray *files;
  GPtrArray *drafts;
  char *last_parent; /* of the file that was staged last */
  guint n_counted;   /* towards the run's limit, until the commit */
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->file, sb_staged_free);
  g_free (entry->path);
  g_free (entry);
  sb_fiber_pause ();
}

SbBatch *
sb_batch_new (SbAccess *access)
{
  SbBatch *batch = g_new (SbBatch, 1);

  *batch = (SbBatch){ access, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, entry_free),
                      g_ptr_array_new (), g_ptr_array_new (),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) sb_draft_free) };
  return batch;
}

void
sb_batch_free (SbBatch *batch)
{
  batch->access->head->n_made -= batch->n_counted;
  g_ptr_array_unref (batch->folders);
  g_ptr_array_unref (batch->files);
  g_hash_table_unref (batch->entries);
  g_ptr_array_unref (batch->drafts);
  g_free (batch->last_parent);
  g_free (batch);
}

static Entry *
find_entry (SbBatch *batch, const char *path)
{
  g_autofree char *key = sb_tree_fold (batch->access->tree, path);

  return g_hash_table_lookup (batch->entries, key);
}

/* The draft that holds the folder above @path, or NULL. */
static SbDraft *
find_draft (SbBatch *batch, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  const Entry *entry = find_entry (batch, parent);

  return entry != NULL && entry->file == NULL ? entry->draft : NULL;
}

static Entry *
add_entry (SbBatch *batch, const char *path)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->path = g_strdup (path);
  entry->draft = find_draft (batch, path);
  g_hash_table_insert (batch->entries, sb_tree_fold (batch->access->tree, path), entry);
  return entry;
}

static gboolean
count_new (SbBatch *batch, GError **error)
{
  batch->n_counted++;
  return sb_access_count_new (batch->access, error);
}

/* Sets @place if the folder above @path exists already, and is not a draft's. */
static gboolean
add_parents (SbBatch *batch, const char *path, SbPlace **place, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (GError) problem = NULL;

  if (find_draft (batch, path) != NULL)
    return TRUE;

  *place = sb_access_find (batch->access, path, SB_TO_CHANGE, &problem);
  if (*place == NULL && !g_error_matches (problem, SB_ERRNO, ENOENT))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }

  if (*place == NULL)
    return sb_batch_add_folder (batch, parent, error);

  /* Found out only in the commit, this would leave a part of the batch in place. */
  return sb_place_check_parent (*place, error);
}

/* A share's files must be made in their own folders, and a rehearsal's have no place on the disk.
 */
static void
draft_folder (SbBatch *batch, Entry *entry)
{
  if (entry->draft != NULL)
    sb_draft_add_folder (entry->draft, entry->path);
  else if (!sb_access_is_rehearsal (batch->access) && !sb_path_is_within (entry->path, SB_SHARED))
    g_ptr_array_add (batch->drafts, entry->draft = sb_draft_new (batch->access, entry->path));
}

gboolean
sb_batch_add_folder (SbBatch *batch, const char *path, GError **error)
{
  Entry *entry = find_entry (batch, path);
  g_autoptr (SbPlace) existing = NULL;
  g_autoptr (SbPlace) place = NULL;

  if (entry != NULL)
    return entry->file == NULL || sb_fail_with_errno (error, ENOTDIR, "%s is a file.", path);

  existing = sb_access_find (batch->access, path, SB_TO_READ, NULL);
  if (existing != NULL && existing->exists)
    return S_ISDIR (existing->st.st_mode) ||
           sb_fail_with_errno (error, ENOTDIR, "%s is not a folder.", path);
  if (!add_parents (batch, path, &place, error) || !count_new (batch, error))
    return FALSE;

  g_ptr_array_add (batch->folders, entry = add_entry (batch, path));
  draft_folder (batch, entry);
  return TRUE;
}

static gboolean
check_file (SbBatch *batch, const char *path, gboolean *exists, GError **error)
{
  Entry *entry = find_entry (batch, path);
  g_autoptr (SbPlace) place = NULL;

  if (entry != NULL && entry->file == NULL)
    return sb_fail_with_errno (error, EISDIR, "%s", "");
  if (entry != NULL && !g_str_equal (entry->path, path))
    return sb_fail_with_errno (
        error, EEXIST, "That drive ignores letter case, so it cannot also hold %s.", entry->path);
  if (!add_parents (batch, path, &place, error))
    return FALSE;

  *exists = place != NULL && place->exists;
  return !*exists || sb_place_check_writable (place, error);
}

gboolean
sb_batch_check_file (SbBatch *batch, const char *path, GError **error)
{
  gboolean exists;

  return check_file (batch, path, &exists, error);
}

SbStaged *
sb_batch_stage (SbBatch *batch, const char *path, GError **error)
{
  g_autoptr (SbPlace) place = NULL;
  g_autofree char *parent = g_path_get_dirname (path);
  SbDraft *draft;

  /* This is only to start a draft in time. The file is checked when it is added. */
  if (g_strcmp0 (parent, batch->last_parent) != 0 && !add_parents (batch, path, &place, error))
    return NULL;

  g_free (batch->last_parent);
  batch->last_parent = g_steal_pointer (&parent);
  draft = find_draft (batch, path);
  return draft != NULL ? sb_draft_stage (draft, path, error)
                       : sb_staged_new (batch->access->tree, error);
}

static gboolean
check_content (SbBatch *batch, const char *path, SbStaged *file, GError **error)
{
  const SbShare *share = sb_tree_find_share (batch->access->tree, path);
  SbPlace source;

  return share == NULL ||
         (sb_staged_locate (file, &source, error) && sb_rules_check_source (share, &source, error));
}

gboolean
sb_batch_add_file (SbBatch *batch, const char *path, SbStaged *file, GError **error)
{
  g_autoptr (SbStaged) staged = file;
  Entry *entry = find_entry (batch, path);
  gboolean exists = FALSE;

  if (!check_file (batch, path, &exists, error) || !check_content (batch, path, staged, error) ||
      (entry == NULL && !exists && !count_new (batch, error)))
    return FALSE;

  if (entry == NULL)
    g_ptr_array_add (batch->files, entry = add_entry (batch, path));
  if (entry->draft != NULL)
    sb_draft_add_file (entry->draft, path, staged);

  sb_access_note_own (batch->access, staged->fd);
  sb_clear_fd (&staged->fd);
  g_clear_pointer (&entry->file, sb_staged_free);
  entry->file = g_steal_pointer (&staged);
  return TRUE;
}

/* Another call of the same run may have made it meanwhile. */
static gboolean
make_folder (SbBatch *batch, const Entry *entry, GError **error)
{
  g_autoptr (SbPlace) place = sb_access_find (batch->access, entry->path, SB_TO_READ, NULL);

  return (place != NULL && place->exists && S_ISDIR (place->st.st_mode)) ||
         sb_access_make_folder (batch->access, entry->path, error);
}

static gboolean
mark_secrets (SbAccess *access, SbStaged *file, GError **error)
{
  g_autofd int fd = sb_staged_open (file, O_RDONLY, error);

  return fd >= 0 && sb_access_mark_output (access, fd, error);
}

/* Together, because the journal then needs one transaction. */
static gboolean
put_files (SbAccess *access, Entry **entries, guint n_entries, GError **error)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_place_free);
  SbPut puts[ENTRIES_AT_ONCE];
  gboolean ok;

  for (guint i = 0; i < n_entries; i++)
    {
      SbPlace *place = sb_access_find (access, entries[i]->path, SB_TO_CHANGE, error);

      if (place == NULL)
        return FALSE;

      g_ptr_array_add (places, place);
      puts[i] = (SbPut){ place, entries[i]->file };
    }

  ok = sb_access_put (access, puts, n_entries, TRUE, error);
  for (guint i = 0; i < n_entries; i++)
    sb_clear_fd (&entries[i]->file->fd);
  return ok;
}

/* Files are copied to a share, and those that they replace there have to be kept. Neither must
 * run out of room halfway. A batch is for one folder. */
static gboolean
check_room (SbBatch *batch, GError **error)
{
  SbTree *tree = batch->access->tree;
  const SbShare *share = batch->files->len > 0
                             ? sb_tree_find_share (tree, ((Entry *) batch->files->pdata[0])->path)
                             : NULL;
  guint64 new_bytes = 0, old_bytes = 0;
  struct statvfs disk;

  for (guint i = 0; share != NULL && i < batch->files->len; i++)
    {
      const Entry *entry = batch->files->pdata[i];
      g_autoptr (SbPlace) old = sb_access_find (batch->access, entry->path, SB_TO_READ, NULL);
      SbPlace source;

      new_bytes += sb_staged_locate (entry->file, &source, NULL) ? source.st.st_size : 0;
      old_bytes += old != NULL && old->exists ? old->st.st_size : 0;
    }

  if (share != NULL && statvfs (share->folder, &disk) == 0 && disk.f_blocks > 0 &&
      new_bytes > (guint64) disk.f_bavail * disk.f_frsize)
    return sb_fail_with_errno_for (error, SB_REASON ("disk-full"), ENOSPC,
                                   "The shared folder's drive is too full.");

  return sb_quota_check (tree, old_bytes, error);
}

static gboolean
is_put (const Entry *entry)
{
  return entry->draft != NULL && sb_draft_is_put (entry->draft);
}

/* A draft's files were not checked against the disk, where its folder may have appeared since. */
static gboolean
check_undrafted (SbBatch *batch, const Entry *entry, GError **error)
{
  g_autoptr (SbPlace) place =
      entry->draft != NULL ? sb_access_find (batch->access, entry->path, SB_TO_CHANGE, NULL) : NULL;

  return place == NULL || !place->exists || sb_place_check_writable (place, error);
}

static gboolean
put_the_rest (SbBatch *batch, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  gboolean ok = TRUE;

  for (guint i = 0; i < batch->files->len; i++)
    if (!is_put (batch->files->pdata[i]))
      g_ptr_array_add (files, batch->files->pdata[i]);

  for (guint i = 0; ok && i < files->len; i++, sb_fiber_pause ())
    ok = check_undrafted (batch, files->pdata[i], error);
  for (guint i = 0; ok && i < batch->folders->len; i++)
    ok = is_put (batch->folders->pdata[i]) || make_folder (batch, batch->folders->pdata[i], error);
  for (guint i = 0; ok && i < files->len; i += ENTRIES_AT_ONCE)
    ok = put_files (batch->access, (Entry **) &files->pdata[i],
                    MIN (files->len - i, ENTRIES_AT_ONCE), error);

  return ok;
}

gboolean
sb_batch_commit (SbBatch *batch, GError **error)
{
  GPtrArray *files = batch->files;
  gboolean ok = check_room (batch, error);

  batch->access->head->n_made -= batch->n_counted;
  batch->n_counted = 0;
  for (guint i = 0; ok && i < files->len; i++, sb_fiber_pause ())
    ok = mark_secrets (batch->access, ((Entry *) files->pdata[i])->file, error);
  for (guint i = 0; ok && i < batch->drafts->len; i++)
    ok = sb_draft_put (batch->drafts->pdata[i], error);

  return ok && put_the_rest (batch, error);
}

void
sb_batch_write_paths (SbBatch *batch, GString *out)
{
  for (guint i = 0; i < batch->files->len; i++)
    sb_json_add_string (out, NULL, ((Entry *) batch->files->pdata[i])->path);
}
