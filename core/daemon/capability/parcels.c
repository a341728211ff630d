/* SPDX-License-Identifier: MIT */

#include "daemon/capability/parcels.h"

#include <fcntl.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "files/quota.h"

#define MAX_PARCELS 10000
#define MAX_MB 2048

struct SbParcels
{
  GHashTable *files; /* id → SbStaged, closed */
  guint last_id;
  guint64 bytes;
};

SbParcels *
sb_parcels_new (void)
{
  SbParcels *parcels = g_new0 (SbParcels, 1);

  parcels->files = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) sb_staged_free);
  return parcels;
}

void
sb_parcels_free (SbParcels *parcels)
{
  g_hash_table_unref (parcels->files);
  g_free (parcels);
}

gboolean
sb_parcels_check_size (guint64 bytes, GError **error)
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
sb_parcels_add (SbParcels *parcels, SbStaged *file, GError **error)
{
  g_autoptr (SbStaged) parcel = file;
  guint64 size = measure (parcel);

  if (g_hash_table_size (parcels->files) >= MAX_PARCELS)
    return sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "Over %d files cannot be passed as bytes. Use files, with fsWriteEnabled: true.",
        MAX_PARCELS);
  if (!sb_parcels_check_size (parcels->bytes + size, error))
    return 0;

  parcels->bytes += size;
  sb_clear_fd (&parcel->fd);
  g_hash_table_insert (parcels->files, GUINT_TO_POINTER (++parcels->last_id),
                       g_steal_pointer (&parcel));
  return parcels->last_id;
}

static SbStaged *
find (SbParcels *parcels, gint64 id, GError **error)
{
  SbStaged *parcel =
      id == (guint) id ? g_hash_table_lookup (parcels->files, GUINT_TO_POINTER (id)) : NULL;

  if (parcel == NULL)
    sb_fail (error, SB_ERROR_NOT_FOUND, "Those bytes have been used already.");
  return parcel;
}

gboolean
sb_parcels_append (SbParcels *parcels, SbTree *tree, gint64 *id, gconstpointer data, gsize length,
                   GError **error)
{
  g_autofd int fd = -1;
  SbStaged *parcel;

  if (*id == 0 && ((parcel = sb_staged_new (tree, error)) == NULL ||
                   (*id = sb_parcels_add (parcels, parcel, error)) == 0))
    return FALSE;
  if ((parcel = find (parcels, *id, error)) == NULL ||
      !sb_parcels_check_size (parcels->bytes + length, error) ||
      (fd = sb_staged_open (parcel, O_WRONLY, error)) < 0)
    return FALSE;

  parcels->bytes += length;
  return sb_quota_write (tree, fd, -1, data, length, error);
}

SbStaged *
sb_parcels_take (SbParcels *parcels, gint64 id, GError **error)
{
  SbStaged *parcel = find (parcels, id, error);

  if (parcel != NULL)
    {
      parcels->bytes -= measure (parcel);
      g_hash_table_steal (parcels->files, GUINT_TO_POINTER (id));
    }

  return parcel;
}
