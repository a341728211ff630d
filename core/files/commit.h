/* SPDX-License-Identifier: MIT */

/* Writes a transaction's pages to an SQLite database, all or none.
 *
 * It is one piece of the fiber's work, which the end of a run does not cut short. Against a crash
 * of the daemon or the machine, the old pages wait meanwhile in a rollback journal that any SQLite
 * can play back. The daemon only copies pages, and never looks into one. Errors are SB_ERRNO. */

#pragma once

#include "files/lock.h"

typedef struct
{
  guint32 page_bytes;
  const guint32 *pages; /* their numbers from 0, in rising order */
  guint n_pages;
  gint64 size;         /* of the file afterwards. The last page may reach past it */
  gboolean is_durable; /* it is on the disk before the call returns */
  gboolean recovers;   /* the pages are those of the journal that is there, which then goes */
} SbCommit;

/* For a commit whose pages do not fit in one call. @position 0 starts anew. */
gboolean sb_lock_stage (SbLock *lock, gint64 position, gconstpointer data, gsize length,
                        GError **error);

/* The content of the pages is @data, or what was staged if that is empty. */
gboolean sb_lock_commit (SbLock *lock, const SbCommit *commit, gconstpointer data, gsize length,
                         GError **error);
