/* SPDX-License-Identifier: MIT */

/* One run's, or one client's, use of the tree. Errors are SB_ERRNO.
 *
 * A descriptor that can write never leaves the daemon, so nothing is written
 * past the quota or around the journal. */

#pragma once

#include "base/mask.h"
#include "files/side.h"
#include "state/receipt.h"

typedef struct SbAccess SbAccess;

/* Without @task_id, nothing can be undone. @receipt may be NULL. */
SbAccess *sb_access_new (SbTree *tree, const char *task_id, SbReceipt *receipt);

/* Applies a run's limits. With @tracks_own, the access remembers which files hold only what it
 * wrote itself. */
void sb_access_confine (SbAccess *access, gboolean tracks_own);

/* For a tool that another has called, whose access is @caller and must outlive the new one. The
 * accesses of such a tree are one task to undo, and share their limits and their own files. */
SbAccess *sb_access_new_under (SbAccess *caller, SbReceipt *receipt);

/* Sends all of its changes to @overlay, which must outlive it. */
void sb_access_rehearse (SbAccess *access, SbSide *overlay);

/* Closes its files, drops those that were to replace others, and completes the journal and the
 * receipt. */
void sb_access_free (SbAccess *access);

/* As sb_tree_find() and sb_tree_list(), but with what the access has rehearsed. To change a place,
 * it must also pass rules.h. */
SbPlace *sb_access_find (SbAccess *access, const char *path, SbIntent intent, GError **error);
gboolean sb_access_list (SbAccess *access, const SbPlace *place, SbEntryFunc func,
                         gpointer user_data, GError **error);

/* Whether the file holds only what this access wrote, or what one of its tree did. */
gboolean sb_access_is_own (SbAccess *access, int fd);
gboolean sb_access_is_shared_own (SbAccess *access, int fd);

void sb_access_note_read (SbAccess *access, const char *path);

/* access-secrets.c. See marks.h. */

/* Marks the files into which the run writes a secret of @mask as @tool's.
 * @mask must outlive the access. */
void sb_access_watch_secrets (SbAccess *access, const char *tool, SbMask *mask);

/* The run has seen a secret of the other tool @tool, so all that it writes from now on is marked.
 * NULL stands for a file with one of its own, which a capability may get. */
void sb_access_note_secret_read (SbAccess *access, const char *tool);
const GPtrArray *sb_access_get_secrets_read (SbAccess *access);

/* Call with what the run hands to a capability. That can pack a secret beyond recognition, so
 * once it may have one, all of the capabilities' outputs are marked. */
void sb_access_note_passing (SbAccess *access, gconstpointer data, gsize length);

/* access-folders.c */
typedef enum
{
  SB_REMOVE_FILE,
  SB_REMOVE_FOLDER, /* an empty one */
  SB_REMOVE_ALL,    /* a folder with its content, or nothing */
} SbRemoval;

gboolean sb_access_make_folder (SbAccess *access, const char *path, GError **error);
gboolean sb_access_remove (SbAccess *access, const char *path, SbRemoval removal, GError **error);
gboolean sb_access_rename (SbAccess *access, const char *from, const char *to, GError **error);

/* access-writing.c and access-editing.c */

typedef enum
{
  SB_OPEN_CREATE = 1 << 0,
  SB_OPEN_EXCLUSIVE = 1 << 1,
  SB_OPEN_TRUNCATE = 1 << 2,
  SB_OPEN_APPEND = 1 << 3,
  SB_OPEN_WHOLE = 1 << 4,        /* it takes its place when it is closed, or never */
  SB_OPEN_READ = 1 << 5,         /* the caller has been allowed to see its content */
  SB_OPEN_COPY = 1 << 6,         /* its first change goes to a copy, which takes the file's place */
  SB_OPEN_CUT_IN_PLACE = 1 << 7, /* no copy is made just because most of it is cut off */
} SbOpenFlags;

typedef struct SbHandle SbHandle;

/* @mode is for a new file in a share. */
SbHandle *sb_access_open (SbAccess *access, const char *path, SbOpenFlags flags, mode_t mode,
                          GError **error);
SbHandle *sb_access_find_handle (SbAccess *access, gint64 id, GError **error);
gint64 sb_handle_get_id (SbHandle *handle);
const char *sb_handle_get_path (SbHandle *handle);

/* A new descriptor that can only read, or -1. */
int sb_handle_open_reader (SbHandle *handle, GError **error);

gboolean sb_handle_write (SbHandle *handle, gint64 position, gconstpointer data, gsize length,
                          GError **error);
gboolean sb_handle_truncate (SbHandle *handle, gint64 length, GError **error);

/* Keeps these bytes for undo now, so that overwriting them later cannot fail for lack of room. */
gboolean sb_handle_keep (SbHandle *handle, gint64 start, gint64 end, GError **error);
gboolean sb_handle_set_times (SbHandle *handle, struct timespec accessed, struct timespec modified,
                              GError **error);
gboolean sb_handle_sync (SbHandle *handle, GError **error);
gboolean sb_handle_stat (SbHandle *handle, struct stat *st, GError **error);

/* Frees @handle. Without @commit, a whole file is dropped. */
gboolean sb_handle_close (SbHandle *handle, gboolean commit, GError **error);
