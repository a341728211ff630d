/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"
#include "files/staging.h"

struct SbAccess
{
  SbTree *tree;
  char *task_id;
  SbReceipt *receipt;
  gboolean tracks_own;
  GPtrArray *own;     /* the identities of its own files */
  GPtrArray *handles; /* of SbHandle */
  GTree *written;     /* the paths of the files that it wrote and that are still there */
  guint n_made;
  guint max_made; /* or 0 */

  /* For access-secrets.c. */
  char *tool;
  SbMask *mask;
  gint64 mask_size_at_write; /* at the first, or -1 */
  GHashTable *held_bytes;    /* path → its last bytes, which may be the start of a secret */
  GPtrArray *secrets_read;   /* the names of the other tools whose secrets it has seen */
  gboolean has_passed_secret;
  gboolean has_marked;
};

/* The last step of sb_access_free(), once no file is open: gives up its own files and its memory.
 */
void sb_access_release (SbAccess *access);

/* Refuses to make more files and folders than a run may. */
gboolean sb_access_count_new (SbAccess *access, GError **error);

void sb_access_note_written (SbAccess *access, const char *path);
void sb_access_note_removed (SbAccess *access, const char *path);
void sb_access_note_own (SbAccess *access, int fd);

/* Whether another access counts the file as its own. */
gboolean sb_access_is_anothers (SbAccess *access, int fd);

/* Call before what is at @place is removed, or is replaced by @source, which may be NULL. */
gboolean sb_access_prepare (SbAccess *access, const SbPlace *place, const SbPlace *source,
                            GError **error);
gboolean sb_access_prepare_staged (SbAccess *access, const SbPlace *place, SbStaged *staged,
                                   GError **error);

/* access-writing.c */

/* Has every open file follow a rename of @from, a file or a folder. */
void sb_handles_note_move (const char *from, const char *to);

/* access-secrets.c */

/* Whether @data, which is about to be written to @path, holds or completes a secret of the run's.
 */
gboolean sb_access_finds_secret (SbAccess *access, const char *path, gconstpointer data,
                                 gsize length);

/* Marks @fd for what the run is about to write. The first tells whether that would add a mark. */
gboolean sb_access_lacks_marks (SbAccess *access, int fd, gboolean has_own_secret, gboolean *lacks,
                                GError **error);
gboolean sb_access_mark (SbAccess *access, int fd, const char *path, gboolean has_own_secret,
                         GError **error);

/* The same for a whole file that a capability has made. */
gboolean sb_access_mark_output (SbAccess *access, int fd, GError **error);

/* For each written file, as the run ends. */
gboolean sb_access_review_secrets (SbAccess *access, const char *path, GError **error);
