/* SPDX-License-Identifier: MIT */

#include "daemon/capability/blobs.h"

#include <fcntl.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "files/quota.h"

#define MAX_BLOBS 10000
#define MAX_MB 2048

struct SbBlobs
{
  GHashTable *files; /* id → SbStaged, closed */
  guint last_id;
  guint64 bytes;
};

SbBlobs *
sb_blobs_new (void)
{
  SbBlobs *blobs = g_new0 (SbBlobs, 1);

  blobs->files = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) sb_staged_free);
  return blobs;
}

void
sb_blobs_free (SbBlobs *blobs)
{
  g_hash_table_unref (blobs->files);
  g_free (blobs);
}

gboolean
sb_blobs_check_size (guint64 bytes, GError **error)
{
  return bytes <= MAX_MB * SB_MIB ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "Over %d MB cannot be passed as bytes. Use files, with fsWriteEnabled: true.",
                  MAX_MB);
}

static guint64
measure (SbStaged *file)
{
  struct stat st;

  return fstatat (file->tree->staging_fd, file->name, &st, 0) == 0 ? st.st_size : 0;
}

gint64
sb_blobs_add (SbBlobs *blobs, SbStaged *file, GError **error)
{
  g_autoptr (SbStaged) blob = file;
  guint64 size = measure (blob);

  if (g_hash_table_size (blobs->files) >= MAX_BLOBS)
    return sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "Over %d files cannot be passed as bytes. Use files, with fsWriteEnabled: true.",
        MAX_BLOBS);
  if (!sb_blobs_check_size (blobs->bytes + size, error))
    return 0;

  blobs->bytes += size;
  sb_clear_fd (&blob->fd);
  g_hash_table_insert (blobs->files, GUINT_TO_POINTER (++blobs->last_id), g_steal_pointer (&blob));
  return blobs->last_id;
}

static SbStaged *
find (SbBlobs *blobs, gint64 id, GError **error)
{
  SbStaged *blob =
      id == (guint) id ? g_hash_table_lookup (blobs->files, GUINT_TO_POINTER (id)) : NULL;

  if (blob == NULL)
    sb_fail (error, SB_ERROR_NOT_FOUND, "Those bytes have been used already.");
  return blob;
}

gboolean
sb_blobs_append (SbBlobs *blobs, SbTree *tree, gint64 *id, gconstpointer data, gsize length,
                 GError **error)
{
  g_autofd int fd = -1;
  SbStaged *blob;

  if (*id == 0 && ((blob = sb_staged_new (tree, error)) == NULL ||
                   (*id = sb_blobs_add (blobs, blob, error)) == 0))
    return FALSE;
  if ((blob = find (blobs, *id, error)) == NULL ||
      !sb_blobs_check_size (blobs->bytes + length, error) ||
      (fd = sb_staged_open (blob, O_WRONLY, error)) < 0)
    return FALSE;

  blobs->bytes += length;
  return sb_quota_write (tree, fd, -1, data, length, error);
}

SbStaged *
sb_blobs_take (SbBlobs *blobs, gint64 id, GError **error)
{
  SbStaged *blob = find (blobs, id, error);

  if (blob != NULL)
    {
      blobs->bytes -= measure (blob);
      g_hash_table_steal (blobs->files, GUINT_TO_POINTER (id));
    }

  return blob;
}
