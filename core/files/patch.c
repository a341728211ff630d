/* SPDX-License-Identifier: MIT */

#include "files/patch.h"

#include <fcntl.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "files/fiber.h"
#include "files/quota.h"
#include <string.h>

#define BLOCK_BYTES ((gint64) (32 * SB_KIB))

static gboolean
add_block (SbTree *tree, const char *name, int patch_fd, int fd, SbBlock block, GError **error)
{
  g_autofree char *bytes = NULL;
  gint64 is_kept;

  if (!sb_query_get_int (sb_store_query (tree->store,
                                         "SELECT 1 FROM patch_blocks WHERE patch = ? AND start = ?",
                                         "si", name, block.start),
                         &is_kept, error))
    return FALSE;
  if (is_kept)
    return TRUE;

  bytes = g_malloc (block.length);
  if (pread (fd, bytes, block.length, block.start) != block.length)
    return sb_fail_with_errno (error, EIO, "Its content cannot be read.");

  block.position = lseek (patch_fd, 0, SEEK_END);
  return sb_quota_write (tree, patch_fd, block.position, bytes, block.length, error) &&
         sb_query_run (sb_store_query (tree->store, "INSERT INTO patch_blocks VALUES (?, ?, ?, ?)",
                                       "siii", name, block.start, block.length, block.position),
                       error);
}

gboolean
sb_patch_add (SbTree *tree, const char *name, int fd, gint64 original_size, gint64 start,
              gint64 end, GError **error)
{
  g_autofd int patch_fd = openat (tree->kept_fd, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  gboolean ok = TRUE;
  off_t old_size, grown;

  if (!sb_check_call (patch_fd, error) || !sb_store_begin_batch (tree->store, error))
    return FALSE;

  old_size = lseek (patch_fd, 0, SEEK_END);
  for (start -= start % BLOCK_BYTES; ok && start < MIN (end, original_size);
       start += BLOCK_BYTES, sb_fiber_pause ())
    ok = add_block (tree, name, patch_fd, fd,
                    (SbBlock){ start, MIN (BLOCK_BYTES, original_size - start) }, error);

  if (sb_store_end (tree->store, ok, error))
    return TRUE;

  /* The change is refused, so it must not use up the quota. Some of the blocks may have been
   * recorded as the fiber stepped aside. */
  grown = lseek (patch_fd, 0, SEEK_END) - old_size;
  if (sb_query_run (sb_store_query (tree->store,
                                    "DELETE FROM patch_blocks WHERE patch = ? AND position >= ?",
                                    "si", name, (gint64) old_size),
                    NULL) &&
      (old_size == 0 ? unlinkat (tree->kept_fd, name, 0) : ftruncate (patch_fd, old_size)) == 0)
    sb_quota_give_back (tree, grown);
  return FALSE;
}

GArray *
sb_patch_list (SbTree *tree, const char *name, GError **error)
{
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (SbBlock));
  g_autoptr (SbQuery) query = sb_store_query (
      tree->store,
      "SELECT start, length, position FROM patch_blocks WHERE patch = ? ORDER BY start", "s", name);
  GError *failure = NULL;

  while (name != NULL && sb_query_step (query, &failure))
    {
      SbBlock block = { sqlite3_column_int64 (query, 0), sqlite3_column_int64 (query, 1),
                        sqlite3_column_int64 (query, 2) };

      g_array_append_val (blocks, block);
    }

  return sb_propagate (failure, error) ? g_steal_pointer (&blocks) : NULL;
}

gboolean
sb_patch_matches (SbTree *tree, const char *name, const SbPlace *place)
{
  g_autoptr (GArray) blocks = sb_patch_list (tree, name, NULL);
  g_autofd int patch_fd = openat (tree->kept_fd, name, O_RDONLY | O_CLOEXEC);
  g_autofd int fd = sb_place_open (place, O_RDONLY, NULL);
  g_autofree char *kept = g_malloc (BLOCK_BYTES);
  g_autofree char *present = g_malloc (BLOCK_BYTES);

  for (guint i = 0; blocks != NULL && i < blocks->len; i++, sb_fiber_pause ())
    {
      const SbBlock *block = &g_array_index (blocks, SbBlock, i);

      if (pread (patch_fd, kept, block->length, block->position) != block->length ||
          pread (fd, present, block->length, block->start) != block->length ||
          memcmp (kept, present, block->length) != 0)
        return FALSE;
    }

  return blocks != NULL;
}
