/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"
#include "sunaba-plugin.h"

/* One call of packages.prepare: from a source to its imports, to their lock, to its image. Each
 * step is skipped if its result is in the cache. */
void sb_prepare (sunaba_call *call, SbJson params);

/* Whether @token is that of the script which is making an image now. Only that one may use the
 * cache. */
gboolean sb_is_builders_token (const char *token);
