/* SPDX-License-Identifier: MIT */

/* Compares parts of a watched folder with what has been seen of it, and tells which files have been
 * still for long enough. It blocks, and so belongs on a thread. It records nothing. */

#pragma once

#include "scheduler/seen.h"

/* What a watch carries from one scan to the next. */
typedef struct
{
  GHashTable *files; /* those that differ from what was seen, and are not still yet */
  guint n_arriving;  /* those of them that exist */
  gint64 still_us;   /* the monotonic time at which the first may be still, or G_MAXINT64 */
} SbUnsettled;

void sb_unsettled_init (SbUnsettled *unsettled);
void sb_unsettled_clear (SbUnsettled *unsettled);

typedef struct
{
  const char *watch;
  SbFolder folder; /* its first members */
  SbUnsettled *unsettled;
  char *database;
  char *root; /* NULL for a folder that is not shared */
  char *relative;
  GHashTable *paths; /* where to look, besides at the files that may be still */
  gboolean is_first; /* all that is there is noted, and nothing arrives */

  /* Set while the watch's run is under way. It may move a file aside and back, which leaves no
   * author, and that must not be taken for an arrival. */
  gboolean forgets_none;

  /* The answer of files.authors, and the monotonic time before it was asked for. Only a file that
   * is the same before that and after it counts as still, so the answer is about that very file. */
  char *authors;
  gint64 asked_us;

  GArray *changes; /* the result: SbChange, in the order of the paths */
} SbScan;

/* A folder that is not there is ENOENT. */
gboolean sb_scan_run (SbScan *scan, GError **error);
void sb_scan_clear (SbScan *scan);
