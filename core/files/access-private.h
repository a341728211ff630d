/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"
#include "files/staging.h"

typedef struct
{
  gboolean is_new; /* nothing was at its path */
  char *origin;    /* where it was before the task, if it has been moved */
} SbWritten;

struct SbAccess
{
  SbTree *tree;
  SbAccess *caller; /* or NULL */
  SbAccess *head;   /* the first of its tree, which may be itself. Only the head counts */
  char *task_id;
  SbReceipt *receipt;
  SbSide direct;
  SbSide *side;
  gboolean has_failed; /* in a move or a removal that the journal may have */
  gboolean is_undo;    /* it puts back what was there, so rules.h does not apply */
  gboolean tracks_own;
  GPtrArray *own;     /* the identities of its own files */
  GPtrArray *handles; /* of SbHandle */
  GList *locks;       /* of SbLock */
  GTree *written;     /* path → SbWritten, of the files that it wrote and that are still there */
  guint n_made;
  guint max_made;       /* or 0 */
  guint64 shared_bytes; /* that it has written to shares */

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

/* With @is_new, nothing was at the path that the file has now. */
void sb_access_note_written (SbAccess *access, const char *path, gboolean is_new);
void sb_access_note_moved (SbAccess *access, const char *from, const char *to, gboolean is_new);
void sb_access_note_removed (SbAccess *access, const char *path);
void sb_access_note_folder_gone (SbAccess *access, const char *path, gboolean has_moved);
void sb_access_note_own (SbAccess *access, int fd);

/* For a copy of a file that another of its tree wrote, which may hold that one's secret. */
void sb_access_note_shared_own (SbAccess *access, int fd);

/* Whether another access counts the file as its own. */
gboolean sb_access_is_anothers (SbAccess *access, int fd);

gboolean sb_access_is_rehearsal (const SbAccess *access);

/* The quota does not count shares, so this limits what one run adds to them. */
gboolean sb_access_count_shared (SbAccess *access, guint64 bytes, GError **error);

/* Gives the files their places. With @are_own, they hold only what the access wrote. */
gboolean sb_access_put (SbAccess *access, const SbPut *puts, guint n_puts, gboolean are_own,
                        GError **error);

/* access-folders.c */

/* Moves @path to a free name in @folder, and returns that. */
char *sb_access_move_aside (SbAccess *access, const char *path, const char *folder, GError **error);

/* access-writing.c */

/* Has every open file follow a rename of @from, a file or a folder. */
void sb_handles_note_move (SbAccess *access, const char *from, const char *to);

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
