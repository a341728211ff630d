/* SPDX-License-Identifier: MIT */

#include "files/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/reason.h"
#include "files/access-private.h"
#include "files/state.h"

#define MAX_LOCKS 256

/* The bytes that SQLite locks: https://sqlite.org/lockingv3.html */
typedef struct
{
  off_t start;
  off_t length;
} Range;

static const Range pending = { 0x40000000, 1 };
static const Range reserved = { 0x40000001, 1 };
static const Range shared = { 0x40000002, 510 };
static const Range all = { 0x40000000, 512 };

/* A lock of an open file, unlike one of a process, also keeps two runs apart. */
static gboolean
set_range (int fd, short type, Range range, GError **error)
{
  struct flock wanted = { .l_type = type, .l_start = range.start, .l_len = range.length };

  return fcntl (fd, F_OFD_SETLK, &wanted) == 0 ||
         sb_fail_with_errno (error, errno == EAGAIN || errno == EACCES ? EBUSY : errno, "%s", "");
}

static gboolean
is_held_by_another (int fd, Range range)
{
  struct flock wanted = { .l_type = F_WRLCK, .l_start = range.start, .l_len = range.length };

  return fcntl (fd, F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

/* A child that is being started has a copy of @fd for a moment, so closing is not enough. */
static void
replace_fd (SbLock *lock, int fd)
{
  set_range (lock->fd, F_UNLCK, all, NULL);
  sb_clear_fd (&lock->fd);
  lock->fd = fd;
}

static gboolean
has_content_beside (SbLock *lock, const char *suffix)
{
  g_autofree char *path = g_strconcat (lock->path, suffix, NULL);
  g_autoptr (SbPlace) place = sb_access_find (lock->access, path, SB_TO_READ, NULL);

  return place != NULL && place->exists && place->st.st_size > 0;
}

/* Only a process that maps the log's index can read or write beside its owner. */
static gboolean
check_no_log (SbLock *lock, GError **error)
{
  return !has_content_beside (lock, "-wal") ||
         sb_fail_with_errno_for (
             error, SB_REASON ("database-in-use", lock->path), EBUSY,
             "Another program has %s open in WAL mode, or has left changes in its "
             "-wal file. The user can close that program, or open and close the "
             "database with it once.",
             lock->path);
}

SbLock *
sb_access_lock (SbAccess *access, const char *path, GError **error)
{
  static gint64 last_id;
  g_autoptr (SbPlace) place = sb_access_find (access, path, SB_TO_READ, error);
  int fd;
  SbLock *lock;

  if (place == NULL)
    return NULL;
  if (g_list_length (access->locks) >= MAX_LOCKS)
    {
      sb_fail_with_errno (error, EMFILE, "A run may use %d databases at once.", MAX_LOCKS);
      return NULL;
    }
  if ((fd = sb_place_open (place, O_RDONLY, error)) < 0)
    return NULL;

  lock = g_new (SbLock, 1);
  *lock = (SbLock){ access, ++last_id, g_strdup (place->path), SB_LOCK_SHARED, fd };
  access->locks = g_list_prepend (access->locks, lock);

  /* A writer that waits for readers to leave holds the first byte, which keeps new ones out. */
  if (set_range (fd, F_RDLCK, pending, error) && set_range (fd, F_RDLCK, shared, error) &&
      set_range (fd, F_UNLCK, pending, error) && sb_check_call (fstat (fd, &lock->st), error) &&
      check_no_log (lock, error))
    return lock;

  sb_lock_release (lock);
  return NULL;
}

SbLock *
sb_access_find_lock (SbAccess *access, gint64 id, GError **error)
{
  for (GList *link = access->locks; link != NULL; link = link->next)
    if (((SbLock *) link->data)->id == id)
      return link->data;

  sb_fail_with_errno (error, EBADF, "A transaction ends with the script that began it.");
  return NULL;
}

void
sb_lock_release (SbLock *lock)
{
  lock->access->locks = g_list_remove (lock->access->locks, lock);
  replace_fd (lock, -1);
  g_clear_pointer (&lock->staged, sb_staged_free);
  g_free (lock->path);
  g_free (lock);
}

static gboolean
fail_as_changed (SbLock *lock, GError **error)
{
  return sb_fail_with_errno (
      error, ESTALE, "Something else changed or moved %s during the transaction. Try again.",
      lock->path);
}

SbPlace *
sb_lock_confirm (SbLock *lock, SbIntent intent, GError **error)
{
  g_autoptr (SbPlace) place = sb_access_find (lock->access, lock->path, intent, error);
  g_autofree char *known = sb_state_of (&lock->st);
  g_autofree char *now = sb_state_at (place);

  if (place == NULL || !check_no_log (lock, error))
    return NULL;
  if (g_str_equal (now, known) && sb_is_same_file (&place->st, &lock->st))
    return g_steal_pointer (&place);

  fail_as_changed (lock, error);
  return NULL;
}

/* Only a descriptor that can write can keep others out. Opening one tells the programs that watch
 * the file of a change, so a reader has none. */
static gboolean
reopen_to_write (SbLock *lock, const SbPlace *place, GError **error)
{
  g_autofd int fd = -1;
  struct stat st;

  if ((fcntl (lock->fd, F_GETFL) & O_ACCMODE) == O_RDWR)
    return TRUE;
  if ((fd = sb_place_open (place, O_RDWR, error)) < 0 || !sb_check_call (fstat (fd, &st), error) ||
      !set_range (fd, F_RDLCK, shared, error))
    return FALSE;
  if (!sb_is_same_file (&st, &lock->st))
    return fail_as_changed (lock, error);

  replace_fd (lock, g_steal_fd (&fd));
  return TRUE;
}

static gboolean
raise_level (SbLock *lock, SbLockLevel level, GError **error)
{
  g_autoptr (SbPlace) place = sb_lock_confirm (lock, SB_TO_CHANGE, error);

  if (place == NULL || !sb_place_check_writable (place, error))
    return FALSE;

  /* A rehearsal will write to a copy, and so keeps nobody from the real file. */
  if (place->real_path != NULL)
    return TRUE;
  if (!reopen_to_write (lock, place, error))
    return FALSE;

  return level == SB_LOCK_RESERVED ? set_range (lock->fd, F_WRLCK, reserved, error)
                                   : set_range (lock->fd, F_WRLCK, pending, error) &&
                                         set_range (lock->fd, F_WRLCK, shared, error);
}

static gboolean
lower_to_shared (SbLock *lock, GError **error)
{
  g_clear_pointer (&lock->staged, sb_staged_free);
  return set_range (lock->fd, F_RDLCK, shared, error) &&
         set_range (lock->fd, F_UNLCK, (Range){ pending.start, 2 }, error);
}

gboolean
sb_lock_set_level (SbLock *lock, SbLockLevel level, GError **error)
{
  if (level == SB_LOCK_SHARED ? !lower_to_shared (lock, error) : !raise_level (lock, level, error))
    return FALSE;

  lock->level = level;
  return TRUE;
}

gboolean
sb_lock_follow (SbLock *lock, const struct stat *st, GError **error)
{
  g_autoptr (SbPlace) place = NULL;
  g_autofd int fd = -1;

  if (!sb_is_same_file (st, &lock->st))
    {
      if ((place = sb_access_find (lock->access, lock->path, SB_TO_CHANGE, error)) == NULL ||
          (fd = sb_place_open (place, O_RDWR, error)) < 0 || !set_range (fd, F_WRLCK, all, error))
        return FALSE;
      replace_fd (lock, g_steal_fd (&fd));
    }

  lock->st = *st;
  return TRUE;
}

gboolean
sb_lock_finds_journal (SbLock *lock)
{
  return has_content_beside (lock, "-journal") && !is_held_by_another (lock->fd, reserved);
}

/* SQLite may leave either kind of file behind, but then empty or with its header wiped. */
static gboolean
is_live_beside (const SbPlace *place, const char *suffix)
{
  g_autofree char *name = g_strconcat (place->name, suffix, NULL);
  SbPlace beside = { .path = place->path, .folder_fd = place->folder_fd, .name = name };
  g_autofd int fd = -1;
  char first = 0;

  beside.exists = fstatat (place->folder_fd, name, &beside.st, AT_SYMLINK_NOFOLLOW) == 0;
  return beside.exists && (fd = sb_place_open (&beside, O_RDONLY, NULL)) >= 0 &&
         read (fd, &first, 1) == 1 && first != 0;
}

gboolean
sb_place_is_database (const SbPlace *place)
{
  static const char mark[] = "SQLite format 3";
  g_autofd int fd = place != NULL && place->exists ? sb_place_open (place, O_RDONLY, NULL) : -1;
  char start[sizeof mark];

  return fd >= 0 && read (fd, start, sizeof start) == sizeof start &&
         memcmp (start, mark, sizeof mark) == 0;
}

gboolean
sb_place_is_database_in_use (const SbPlace *place, gboolean journal_goes_too)
{
  g_autofd int fd = -1;

  /* A database is made of whole pages, which spares a look at almost any other file. */
  if (place == NULL || !place->exists || !S_ISREG (place->st.st_mode) ||
      place->st.st_size % 512 != 0)
    return FALSE;

  return is_live_beside (place, "-wal") ||
         (!journal_goes_too && is_live_beside (place, "-journal")) ||
         ((fd = sb_place_open (place, O_RDONLY, NULL)) >= 0 && is_held_by_another (fd, all));
}
