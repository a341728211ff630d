/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/search/index.h"

/* Makes the index agree with the files at @root, and adds those that cannot be read to the
 * open array @unreadable. Fails only if the index does. */
gboolean sb_index_refresh (SbStore *store, SbJob *job, const char *root, GString *unreadable,
                           GError **error);
