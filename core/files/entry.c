/* SPDX-License-Identifier: MIT */

#include "files/entry.h"

#include <fcntl.h>

#define XXH_INLINE_ALL
#include <errno.h>
#include <string.h>
#include <xxhash.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/reason.h"
#include "files/fiber.h"
#include "files/patch.h"

/* Up to this size, reading a file costs little more than finding it. */
#define SMALL_FILE_BYTES ((gint64) SB_MIB)

void
sb_entry_free (SbEntry *entry)
{
  g_free (entry->task);
  g_free (entry->path);
  g_free (entry->before);
  g_free (entry->after);
  g_free (entry->previous);
  g_free (entry->proof);
  g_free (entry->patch);
  g_free (entry->kept);
  g_free (entry->kept_state);
  g_free (entry->moved_from);
  g_free (entry->root);
  g_free (entry->attributes);
  g_free (entry);
}

static SbEntry *
read_row (SbQuery *query)
{
  SbEntry entry = {
    .task = g_strdup (sb_query_string (query, 0)),
    .path = g_strdup (sb_query_string (query, 1)),
    .round = sqlite3_column_int64 (query, 2),
    .is_open = sqlite3_column_int (query, 3),
    .before = g_strdup (sb_query_string (query, 4)),
    .after = g_strdup (sb_query_string (query, 5)),
    .previous = g_strdup (sb_query_string (query, 6)),
    .proof = g_strdup (sb_query_string (query, 7)),
    .in_place = sqlite3_column_int (query, 8),
    .patch = g_strdup (sb_query_string (query, 9)),
    .kept = g_strdup (sb_query_string (query, 10)),
    .kept_inode = sqlite3_column_int64 (query, 11),
    .kept_state = g_strdup (sb_query_string (query, 12)),
    .moved_from = g_strdup (sb_query_string (query, 13)),
    .root = g_strdup (sb_query_string (query, 14)),
    .attributes = g_strdup (sb_query_string (query, 15)),
    .is_carried = sqlite3_column_int (query, 16),
    .carries = sqlite3_column_int64 (query, 17),
    .mode = sqlite3_column_int (query, 18),
  };

  return g_memdup2 (&entry, sizeof entry);
}

GPtrArray *
sb_entries_load (SbQuery *query, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_entry_free);
  g_autoptr (SbQuery) running = query;
  GError *failure = NULL;

  for (; sb_query_step (running, &failure); sb_fiber_pause ())
    g_ptr_array_add (entries, read_row (running));

  return sb_propagate (failure, error) ? g_steal_pointer (&entries) : NULL;
}

void
sb_entry_note_open (SbTree *tree, const SbEntry *entry, gboolean is_open)
{
  if (is_open)
    g_hash_table_insert (tree->open_entries, g_strdup (entry->path), g_strdup (entry->task));
  else if (g_strcmp0 (g_hash_table_lookup (tree->open_entries, entry->path), entry->task) == 0)
    g_hash_table_remove (tree->open_entries, entry->path);
}

GPtrArray *
sb_entries_load_open (SbTree *tree, const char *path, GError **error)
{
  g_autofree char *task = g_strdup (g_hash_table_lookup (tree->open_entries, path));

  if (task == NULL)
    return g_ptr_array_new ();

  return sb_entries_load (sb_store_query (tree->store,
                                          SB_ENTRY_QUERY " WHERE task = ? AND path = ? AND is_open",
                                          "ss", task, path),
                          error);
}

gboolean
sb_entry_store (SbTree *tree, const SbEntry *entry, GError **error)
{
  if (entry->is_open)
    sb_entry_note_open (tree, entry, TRUE);

  return sb_query_run (
      sb_store_query (
          tree->store,
          "REPLACE INTO changes (task, path, round, is_open, before, after, previous,"
          " proof, in_place, patch, kept, kept_inode, kept_state, moved_from, root,"
          " attributes, is_carried, carries, mode)"
          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif (?, 0), ?, ?, ?, ?, ?, ?, ?)",
          "ssiissssississssiii", entry->task, entry->path, entry->round, (gint64) entry->is_open,
          entry->before, entry->after, entry->previous, entry->proof, (gint64) entry->in_place,
          entry->patch, entry->kept, entry->kept_inode, entry->kept_state, entry->moved_from,
          entry->root, entry->attributes, (gint64) entry->is_carried, entry->carries,
          (gint64) entry->mode),
      error);
}

gboolean
sb_entry_close (SbTree *tree, const SbEntry *entry, GError **error)
{
  sb_entry_note_open (tree, entry, FALSE);
  return sb_query_run (
      sb_store_query (tree->store,
                      "UPDATE changes SET is_open = 0 WHERE task = ? AND path = ? AND round = ?",
                      "ssi", entry->task, entry->path, entry->round),
      error);
}

gboolean
sb_entry_delete (SbTree *tree, const SbEntry *entry, GError **error)
{
  return sb_query_run (
      sb_store_query (tree->store, "DELETE FROM changes WHERE task = ? AND path = ? AND round = ?",
                      "ssi", entry->task, entry->path, entry->round),
      error);
}

gboolean
sb_entry_check_reach (SbTree *tree, const SbEntry *entry, GError **error)
{
  const SbShare *share = sb_tree_find_share (tree, entry->path);
  g_autofd int fd = -1;

  if (entry->root == NULL)
    return TRUE;
  if (share == NULL || !share->is_writable || !g_str_equal (share->folder, entry->root))
    return sb_fail_with_errno_for (
        error, SB_REASON ("share-withdrawn"), ENODEV,
        "Its folder is no longer shared for writing under that name. The user can share it again "
        "with: sunaba files share DIR NAME --write");

  fd = sb_share_open (share, tree->shares, error);
  return fd >= 0;
}

SbPlace *
sb_entry_find (SbTree *tree, const SbEntry *entry)
{
  g_autoptr (SbPlace) place = sb_tree_find (tree, entry->path, SB_TO_READ, NULL);

  return place != NULL && g_str_equal (place->path, entry->path) ? g_steal_pointer (&place) : NULL;
}

gboolean
sb_entry_locate_kept (SbTree *tree, const SbEntry *entry, SbPlace *place)
{
  *place = (SbPlace){ .folder_fd = tree->kept_fd, .name = entry->kept };
  place->exists = entry->kept != NULL &&
                  fstatat (tree->kept_fd, entry->kept, &place->st, AT_SYMLINK_NOFOLLOW) == 0;
  return place->exists;
}

static gboolean
digest_chunk (const char *bytes, gsize length, gint64 position, gpointer state)
{
  return XXH3_128bits_update (state, bytes, length) == XXH_OK;
}

/* Leaves @digest NULL if the file cannot be read. */
static gboolean
compute_digest (SbTree *tree, const SbEntry *entry, const SbPlace *place, char **digest,
                GError **error)
{
  g_autoptr (GArray) blocks = sb_patch_list (tree, entry->in_place ? entry->patch : NULL, error);
  g_autofd int fd = sb_place_open (place, O_RDONLY, NULL);
  gint64 rest = entry->in_place ? sb_state_get_size (entry->before) : 0;
  gboolean is_read = fd >= 0;
  XXH3_state_t state;
  XXH128_hash_t hash;

  if (blocks == NULL)
    return FALSE;

  XXH3_128bits_reset (&state);
  for (guint i = 0; is_read && i < blocks->len; i++)
    {
      const SbBlock *block = &g_array_index (blocks, SbBlock, i);

      is_read = sb_read_range (fd, block->start, block->start + block->length, digest_chunk, &state,
                               NULL);
    }

  if (is_read && sb_read_range (fd, rest, place->st.st_size, digest_chunk, &state, NULL))
    {
      hash = XXH3_128bits_digest (&state);
      *digest = g_strdup_printf ("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
                                 hash.high64, hash.low64);
    }

  return TRUE;
}

static gboolean
is_link_to (SbTree *tree, const char *kept, const SbPlace *place)
{
  struct stat st;

  return kept != NULL && place != NULL && place->exists &&
         fstatat (tree->kept_fd, kept, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
         sb_is_same_file (&st, &place->st);
}

gboolean
sb_entry_keeps (SbTree *tree, const SbEntry *entry, const SbPlace *place)
{
  return is_link_to (tree, entry->kept, place);
}

gboolean
sb_entry_keeps_equal (SbTree *tree, const SbEntry *entry, const SbPlace *place)
{
  g_autofd int kept_fd = -1;
  g_autofd int fd = -1;
  SbPlace kept;

  if (!sb_entry_locate_kept (tree, entry, &kept) || kept.st.st_size != place->st.st_size)
    return FALSE;
  if (S_ISLNK (kept.st.st_mode))
    return S_ISLNK (place->st.st_mode) && kept.st.st_mtim.tv_sec == place->st.st_mtim.tv_sec &&
           kept.st.st_mtim.tv_nsec == place->st.st_mtim.tv_nsec;

  return (fd = sb_place_open (place, O_RDONLY, NULL)) >= 0 &&
         (kept_fd = sb_place_open (&kept, O_RDONLY, NULL)) >= 0 &&
         sb_files_are_equal (fd, kept_fd, kept.st.st_size);
}

/* A file that was only moved or put back need not be read, however large it is. */
gboolean
sb_entry_prove (SbTree *tree, SbEntry *entry, const SbPlace *source, GError **error)
{
  g_auto (GStrv) kept = sb_query_collect (
      sb_store_query (tree->store,
                      "SELECT kept FROM changes INDEXED BY changes_by_inode"
                      " WHERE kept_inode = ?1 AND (task = ?2 OR ?3) ORDER BY task != ?2 LIMIT 1",
                      "isi", (gint64) source->st.st_ino, entry->task,
                      (gint64) (source->st.st_size > SMALL_FILE_BYTES)),
      error);

  if (kept == NULL)
    return FALSE;

  g_clear_pointer (&entry->proof, g_free);
  if (entry->in_place || !is_link_to (tree, kept[0], source))
    return compute_digest (tree, entry, source, &entry->proof, error);

  entry->proof = g_strconcat ("=", kept[0], NULL);
  return TRUE;
}

gboolean
sb_entry_check (SbTree *tree, const SbEntry *entry, const SbPlace *place, gboolean *is_as_left,
                GError **error)
{
  g_autofree char *now = sb_state_at (place);
  g_autofree char *digest = NULL;

  *is_as_left =
      g_str_equal (now, entry->after) && (entry->mode == 0 || entry->mode == place->st.st_mode);
  if (!*is_as_left || entry->proof == NULL)
    return TRUE;

  /* Once the kept file has expired, the state is all that is known. */
  if (*entry->proof == '=')
    {
      *is_as_left = is_link_to (tree, entry->proof + 1, place) ||
                    faccessat (tree->kept_fd, entry->proof + 1, F_OK, AT_SYMLINK_NOFOLLOW) < 0;
      return TRUE;
    }

  if (!compute_digest (tree, entry, place, &digest, error))
    return FALSE;

  *is_as_left = g_strcmp0 (digest, entry->proof) == 0;
  return TRUE;
}
