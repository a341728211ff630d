/* SPDX-License-Identifier: MIT */

/* One run's, or one client's, use of the tree. Errors are SB_ERRNO.
 *
 * A descriptor that can write never leaves the daemon, so nothing is written
 * past the quota or around the journal. */

#pragma once

#include "files/tree.h"
#include "state/receipt.h"

typedef struct SbAccess SbAccess;

/* @task_id and @receipt are NULL for the user. With @tracks_own, the access
 * remembers which files hold only what it wrote itself. */
SbAccess *sb_access_new (SbTree *tree, const char *task_id, SbReceipt *receipt,
                         gboolean tracks_own);

/* Closes its files, drops those that were to replace others, and completes the receipt. */
void sb_access_free (SbAccess *access);

gboolean sb_access_is_own (SbAccess *access, int fd);
void sb_access_note_read (SbAccess *access, const char *path);

/* access-folders.c */
gboolean sb_access_make_folder (SbAccess *access, const char *path, GError **error);
gboolean sb_access_remove (SbAccess *access, const char *path, gboolean is_folder, GError **error);
gboolean sb_access_rename (SbAccess *access, const char *from, const char *to, GError **error);

/* access-writing.c */

typedef enum
{
  SB_OPEN_CREATE = 1 << 0,
  SB_OPEN_EXCLUSIVE = 1 << 1,
  SB_OPEN_TRUNCATE = 1 << 2,
  SB_OPEN_APPEND = 1 << 3,
  SB_OPEN_WHOLE = 1 << 4, /* it takes its place when it is closed, or never */
} SbOpenFlags;

typedef struct SbHandle SbHandle;

SbHandle *sb_access_open (SbAccess *access, const char *path, SbOpenFlags flags, GError **error);
SbHandle *sb_access_find_handle (SbAccess *access, gint64 id, GError **error);
gint64 sb_handle_get_id (SbHandle *handle);

/* A new descriptor that can only read, or -1. */
int sb_handle_open_reader (SbHandle *handle, GError **error);

gboolean sb_handle_write (SbHandle *handle, gint64 position, gconstpointer data, gsize length,
                          GError **error);
gboolean sb_handle_truncate (SbHandle *handle, gint64 length, GError **error);
gboolean sb_handle_set_times (SbHandle *handle, double accessed_s, double modified_s,
                              GError **error);
gboolean sb_handle_sync (SbHandle *handle, GError **error);
gboolean sb_handle_stat (SbHandle *handle, struct stat *st, GError **error);

/* Frees @handle. Without @commit, a whole file is dropped. */
gboolean sb_handle_close (SbHandle *handle, gboolean commit, GError **error);
