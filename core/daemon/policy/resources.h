/* SPDX-License-Identifier: MIT */

/* The data files that are compiled into the daemon. */

#pragma once

#include "base/json.h"

/* Returns: (transfer none) (nullable): NUL-terminated text that lives for ever. */
const char *sb_resource_text (const char *name);

SbJson sb_resource_json (const char *name);
