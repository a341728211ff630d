/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/search/index.h"

/* What a search does not cover. */
typedef struct
{
  GString *unreadable; /* an open array */
  guint n_images;
} SbGaps;

/* Makes the index agree with the files at @root. Fails only if the index does. */
gboolean sb_index_refresh (SbStore *store, SbJob *job, const char *root, SbGaps *gaps,
                           GError **error);
