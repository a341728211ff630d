/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/search/index.h"

/* The query's words, each as a phrase of FTS5's, so that none is an operator. */
GStrv sb_query_split (const char *query);

/* Adds "matches" and "total" to the job's data. */
gboolean sb_index_search (SbStore *store, SbJob *job, const char *root, GStrv phrases,
                          GError **error);
