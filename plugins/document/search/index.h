/* SPDX-License-Identifier: MIT */

/* The index: which files have been read, and their text in FTS5. */

#pragma once

#include "base/sqlite-store.h"
#include "document/read.h"

/* A row of `words` is a piece of a page. Its id is the file's, the page's and the piece's. The page
 * is 0 in a document that has pages only once it is laid out. */
#define SB_PAGE_SHIFT 20
#define SB_FILE_SHIFT 40

/* The SQL that picks the files at or under the path ?1, which has no final slash. */
#define SB_UNDER_PATH "(path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0'))"

/* Waits until no other search has it. Returns a descriptor that holds it, or -1. */
int sb_index_lock (SbJob *job, GError **error);

SbStore *sb_index_open (GError **error);
void sb_index_discard (void);

/* Call it before files are added. */
void sb_index_expect_many (SbStore *store);

typedef enum
{
  SB_SKIPPED_NOT,
  SB_SKIPPED_IMAGE,
  SB_SKIPPED_OTHER,
} SbSkipped;

/* What came of a file. Any member may be left out. */
typedef struct
{
  SbDocument *document; /* its source may be gone */
  SbFormat format;      /* of the document */
  const char *settings; /* what the outcome depends on, beside the file */
  const char *remark;   /* why some or all of its text is missing */
  guint n_attempts;     /* that have not ended */
  SbSkipped skipped;
} SbOutcome;

/* Replaces what is known of a file. */
gboolean sb_index_put (SbStore *store, const sunaba_entry *entry, const SbOutcome *outcome,
                       GError **error);
gboolean sb_index_remove (SbStore *store, const char *path, GError **error);
