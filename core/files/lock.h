/* SPDX-License-Identifier: MIT */

/* Locks on an SQLite database. They are the ones that SQLite itself takes, so they hold between
 * runs and against other programs alike. The daemon holds them, and a run's end releases them.
 *
 * Errors are SB_ERRNO. EBUSY without a message means that someone else has the lock. */

#pragma once

#include "files/access.h"

typedef enum
{
  SB_LOCK_SHARED,    /* nobody changes the file */
  SB_LOCK_RESERVED,  /* and nobody else is about to */
  SB_LOCK_EXCLUSIVE, /* and nobody else reads it */
} SbLockLevel;

typedef struct
{
  SbAccess *access;
  gint64 id;
  char *path;
  SbLockLevel level;
  int fd;           /* never leaves the daemon, since the lock would go with it */
  struct stat st;   /* as the holder knows the file */
  SbStaged *staged; /* the pages of the next commit that have come so far, or NULL */
} SbLock;

/* Returns: (transfer none): a shared lock, which @access owns. */
SbLock *sb_access_lock (SbAccess *access, const char *path, GError **error);
SbLock *sb_access_find_lock (SbAccess *access, gint64 id, GError **error);

/* Frees @lock. */
void sb_lock_release (SbLock *lock);

gboolean sb_lock_set_level (SbLock *lock, SbLockLevel level, GError **error);

/* Finds the file, and fails if it was changed by something that no lock stops: a plain write, a
 * move, or a program that writes in WAL mode. */
SbPlace *sb_lock_confirm (SbLock *lock, SbIntent intent, GError **error);

/* Call after each change under an exclusive lock, with the file that got it, which may be a copy.
 */
gboolean sb_lock_follow (SbLock *lock, const struct stat *st, GError **error);

/* Whether a rollback journal is there that belongs to no transaction under way. */
gboolean sb_lock_finds_journal (SbLock *lock);

/* Whether @place, which may be NULL, starts as a database does. */
gboolean sb_place_is_database (const SbPlace *place);

/* Whether @place is a database that would be damaged if it were put back or replaced now: someone
 * has it locked, or a log or a journal waits to be laid over it. With @journal_goes_too, the
 * journal does not count. */
gboolean sb_place_is_database_in_use (const SbPlace *place, gboolean journal_goes_too);
