/* SPDX-License-Identifier: MIT */

/* How text becomes words, for the index and for a query alike. */

#pragma once

#include "base/sqlite-store.h"

/* Makes the FTS5 tokenizer "sunaba" known to @store. */
gboolean sb_tokens_register (SbStore *store, GError **error);

gboolean sb_tokens_exist_in (const char *text);
