/* SPDX-License-Identifier: MIT */

/* What SQLite has for an operating system. Databases are those of database-file.h. Journals and
 * temporary files stay in memory. */

#include "worker/sqlite/vfs.h"

#include <string.h>
#include <sys/random.h>

#include "base/bounds.h"
#include "worker/sqlite/database-file.h"

#define UNIX_EPOCH_JULIAN_MS G_GINT64_CONSTANT (210866760000000)
#define MEMORY_PAGE_BYTES (16 * SB_KIB)

typedef struct
{
  sqlite3_file base;
  SbPages pages;
} MemoryFile;

static SbPages *
get_pages (sqlite3_file *file)
{
  return &((MemoryFile *) file)->pages;
}

static int
memory_close (sqlite3_file *file)
{
  sb_pages_clear (get_pages (file));
  return SQLITE_OK;
}

static int
memory_read (sqlite3_file *file, void *into, int length, sqlite3_int64 position)
{
  return sb_pages_read (get_pages (file), position, into, length);
}

static int
memory_write (sqlite3_file *file, const void *data, int length, sqlite3_int64 position)
{
  return sb_pages_write (get_pages (file), position, data, length);
}

static int
memory_truncate (sqlite3_file *file, sqlite3_int64 size)
{
  sb_pages_truncate (get_pages (file), size);
  return SQLITE_OK;
}

static int
memory_size (sqlite3_file *file, sqlite3_int64 *size)
{
  *size = get_pages (file)->size;
  return SQLITE_OK;
}

/* For syncing and locking. */
static int
memory_ignore (sqlite3_file *file, int argument)
{
  return SQLITE_OK;
}

static int
memory_check_reserved (sqlite3_file *file, int *is_reserved)
{
  *is_reserved = FALSE;
  return SQLITE_OK;
}

static int
memory_control (sqlite3_file *file, int operation, void *argument)
{
  return SQLITE_NOTFOUND;
}

/* For the sector size and the characteristics. */
static int
memory_default (sqlite3_file *file)
{
  return 0;
}

static int
vfs_open (sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *given_flags)
{
  static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = memory_close,
    .xRead = memory_read,
    .xWrite = memory_write,
    .xTruncate = memory_truncate,
    .xSync = memory_ignore,
    .xFileSize = memory_size,
    .xLock = memory_ignore,
    .xUnlock = memory_ignore,
    .xCheckReservedLock = memory_check_reserved,
    .xFileControl = memory_control,
    .xSectorSize = memory_default,
    .xDeviceCharacteristics = memory_default,
  };

  *(MemoryFile *) file = (MemoryFile){ { NULL } };
  if (given_flags != NULL)
    *given_flags = flags;
  if (flags & SQLITE_OPEN_WAL)
    return SQLITE_CANTOPEN;
  if ((flags & SQLITE_OPEN_MAIN_DB) && name != NULL)
    return sb_database_file_open (name, file, flags);

  file->pMethods = &methods;
  sb_pages_reset (get_pages (file), MEMORY_PAGE_BYTES, 0);
  if ((flags & SQLITE_OPEN_MAIN_JOURNAL) && !(flags & SQLITE_OPEN_CREATE))
    {
      int result = sb_database_file_load_journal (name, get_pages (file));

      if (result != SQLITE_OK)
        {
          memory_close (file);
          file->pMethods = NULL;
        }
      return result;
    }

  return SQLITE_OK;
}

/* A journal of ours went when it was closed, and any other goes with the next commit. */
static int
vfs_delete (sqlite3_vfs *vfs, const char *name, int syncs_folder)
{
  return SQLITE_OK;
}

static int
vfs_access (sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
  return sb_database_file_find_journal (name, exists);
}

static int
vfs_full_path (sqlite3_vfs *vfs, const char *name, int room, char *into)
{
  g_autofree char *path = g_canonicalize_filename (name, "/");

  return g_strlcpy (into, path, room) < (gsize) room ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int
vfs_randomness (sqlite3_vfs *vfs, int length, char *into)
{
  return (int) getrandom (into, length, 0);
}

static int
vfs_sleep (sqlite3_vfs *vfs, int microseconds)
{
  g_usleep (microseconds);
  return microseconds;
}

static int
vfs_last_error (sqlite3_vfs *vfs, int room, char *into)
{
  return 0;
}

static int
vfs_time (sqlite3_vfs *vfs, sqlite3_int64 *julian_ms)
{
  *julian_ms = UNIX_EPOCH_JULIAN_MS + g_get_real_time () / G_TIME_SPAN_MILLISECOND;
  return SQLITE_OK;
}

void
sb_vfs_install (void)
{
  /* Loading an extension is never enabled, so its functions are not called. */
  static sqlite3_vfs vfs = {
    .iVersion = 2,
    .mxPathname = 4096,
    .zName = "sunaba",
    .xOpen = vfs_open,
    .xDelete = vfs_delete,
    .xAccess = vfs_access,
    .xFullPathname = vfs_full_path,
    .xRandomness = vfs_randomness,
    .xSleep = vfs_sleep,
    .xGetLastError = vfs_last_error,
    .xCurrentTimeInt64 = vfs_time,
  };

  if (vfs.szOsFile != 0)
    return;

  vfs.szOsFile = MAX (sb_database_file_bytes, (int) sizeof (MemoryFile));
  sqlite3_vfs_register (&vfs, TRUE);

  /* A URI could name one of these, and would fail with no word of why. */
  for (sqlite3_vfs *other = vfs.pNext, *next; other != NULL; other = next)
    {
      next = other->pNext;
      if (g_str_has_prefix (other->zName, "unix"))
        sqlite3_vfs_unregister (other);
    }
}
