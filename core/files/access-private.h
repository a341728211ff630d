/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/access.h"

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
};

/* Refuses to make more files and folders than a run may. */
gboolean sb_access_count_new (SbAccess *access, GError **error);

void sb_access_note_written (SbAccess *access, const char *path);
void sb_access_note_removed (SbAccess *access, const char *path);
void sb_access_note_own (SbAccess *access, int fd);

/* Whether another access counts the file as its own. */
gboolean sb_access_is_anothers (SbAccess *access, int fd);

/* sb_journal_settle(), unless the access is still writing to the file. */
void sb_access_settle (SbAccess *access, const char *path);

/* Follows a rename of @from, a file or a folder. */
void sb_handle_note_move (SbHandle *handle, const char *from, const char *to);
