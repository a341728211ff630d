/* SPDX-License-Identifier: MIT */

/* The daemon's database. */

#pragma once

#include "base/sqlite-store.h"

SbStore *sb_store_open (const char *path, GError **error);

/* The tasks that are worth trimming. The index tasks_large is used only with these very words. */
#define SB_TASK_OUTPUT_BYTES                                                                       \
  "length (CAST (ifnull (result, '') AS BLOB)) + length (ifnull (console, '')) + length (ifnull (receipt, ''))"
#define SB_TASK_IS_LARGE SB_TASK_OUTPUT_BYTES " + length (ifnull (input, '')) > 65536"
