/* SPDX-License-Identifier: MIT */

/* One entry of the journal: what one task did to one path, with nobody else in between. */

#pragma once

#include "files/state.h"

typedef struct
{
  char *task;
  char *path;
  gint64 round; /* orders the entries for one path. It is about the time in microseconds */

  /* The task may still add to it. A path has at most one such entry. */
  gboolean is_open;

  /* States. @after is stored before the change is made. So while the entry is open, the path
   * may still be in the state @previous, because the change failed or the daemon was killed. */
  char *before;
  char *after;
  char *previous;

  /* Tells the file that the task left from another with the same state. It is a digest of the
   * bytes that undo would take away, or "=" and the name of a kept file that it must be a link
   * to. NULL while the file is being written, and in the entries of version 0.1. */
  char *proof;

  /* The earlier file is a base with @patch, if any, laid over it, and with the size and time of
   * @before. The base is the file that is at the path if @in_place, and otherwise @kept. */
  gboolean in_place;
  char *patch;
  char *kept;
  gint64 kept_inode; /* 0 unless it was kept by a link */
  char *kept_state;  /* if it is in another, it was changed through another name */

  char *moved_from;

  /* The rest is for shares. */
  char *root; /* the folder that was shared, since a name can be given to another */
  guint mode; /* of the file that the task left, or 0. If the user has set another, undo must spare
                 it */
  char *attributes; /* of a folder that was there, or of a file that was kept by a copy */

  /* A file that is only moved is not kept: undo moves it back. Its entry is_carried, and the entry
   * for where it is now has that one's round in @carries and its path in @moved_from. */
  gboolean is_carried;
  gint64 carries;
} SbEntry;

void sb_entry_free (SbEntry *entry);

/* The columns that sb_entries_load() reads. */
#define SB_ENTRY_QUERY                                                                             \
  "SELECT task, path, round, is_open, before, after, previous, proof, in_place, patch, kept,"      \
  " kept_inode, kept_state, moved_from, root, attributes, is_carried, carries, mode FROM changes"

/* Returns: the SbEntry of each row. Resets @query. */
GPtrArray *sb_entries_load (SbQuery *query, GError **error);

/* Returns: the open entry for @path, if there is one. Storing an open entry notes it. */
GPtrArray *sb_entries_load_open (SbTree *tree, const char *path, GError **error);
void sb_entry_note_open (SbTree *tree, const SbEntry *entry, gboolean is_open);

gboolean sb_entry_store (SbTree *tree, const SbEntry *entry, GError **error);

/* Marks a stored entry as closed, and changes nothing else. */
gboolean sb_entry_close (SbTree *tree, const SbEntry *entry, GError **error);
gboolean sb_entry_delete (SbTree *tree, const SbEntry *entry, GError **error);

/* Fails if the entry's share is gone, or is another folder now. */
gboolean sb_entry_check_reach (SbTree *tree, const SbEntry *entry, GError **error);

/* What is at its path. NULL if the folder is missing, or a name is spelled in another case. */
SbPlace *sb_entry_find (SbTree *tree, const SbEntry *entry);

/* The kept file. @place borrows from @entry. Returns whether it exists. */
gboolean sb_entry_locate_kept (SbTree *tree, const SbEntry *entry, SbPlace *place);

/* Sets the proof, for the file at @source. A file that cannot be read gets none. */
gboolean sb_entry_prove (SbTree *tree, SbEntry *entry, const SbPlace *source, GError **error);

/* Sets @is_as_left to whether @place, which may be NULL, holds what the task left there. */
gboolean sb_entry_check (SbTree *tree, const SbEntry *entry, const SbPlace *place,
                         gboolean *is_as_left, GError **error);

/* Whether @place is the kept file itself, under another name. */
gboolean sb_entry_keeps (SbTree *tree, const SbEntry *entry, const SbPlace *place);

/* Whether @place has the same bytes as the kept file. */
gboolean sb_entry_keeps_equal (SbTree *tree, const SbEntry *entry, const SbPlace *place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbEntry, sb_entry_free)
