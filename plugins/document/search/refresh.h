/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/search/index.h"

#define SB_MAX_SKIPPED_LISTED 200

/* What a search does not cover. */
typedef struct
{
  GString *unreadable, *skipped; /* open arrays */
  guint n_skipped;
  guint n_images; /* among those */
} SbGaps;

/* Makes the index agree with the files at @root. Fails only if the index does. */
gboolean sb_index_refresh (SbStore *store, SbJob *job, const char *root, SbGaps *gaps,
                           GError **error);
