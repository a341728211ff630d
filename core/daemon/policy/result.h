/* SPDX-License-Identifier: MIT */

/* Checks what a worker reports, before a client sees it. A block of the wrong
 * shape would make an MCP client drop the whole reply. */

#pragma once

#include "base/json.h"

gboolean sb_result_check (SbJson result, gboolean *is_error, GError **error);

/* Returns: (transfer full) (nullable): {progress, total?, message?}. */
char *sb_result_read_progress (SbJson event);
