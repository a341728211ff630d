/* SPDX-License-Identifier: MIT */

/* Bytes on their way between a tool and a plugin, which may be more than a frame
 * holds. Each blob is a staged file that never gets a place in the tree. */

#pragma once

#include "files/staging.h"

typedef struct SbBlobs SbBlobs;

SbBlobs *sb_blobs_new (void);
void sb_blobs_free (SbBlobs *blobs);

/* Takes @file, and returns its id, or 0. */
gint64 sb_blobs_add (SbBlobs *blobs, SbStaged *file, GError **error);

/* With an @id of 0, starts a new blob and sets @id. */
gboolean sb_blobs_append (SbBlobs *blobs, SbTree *tree, gint64 *id, gconstpointer data,
                          gsize length, GError **error);

/* Returns: (transfer full): the blob, which is no longer known by @id. */
SbStaged *sb_blobs_take (SbBlobs *blobs, gint64 id, GError **error);

/* Refuses a size that no tool could hold in its memory. */
gboolean sb_blobs_check_size (guint64 bytes, GError **error);
