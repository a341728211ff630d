/* SPDX-License-Identifier: MIT */

/* A run's console output, of which the first and the last 128 KB are kept. */

#pragma once

#include "base/json.h"

typedef struct SbConsole SbConsole;

SbConsole *sb_console_new (void);
void sb_console_free (SbConsole *console);

/* Takes a JSON string. Returns whether all of it went into the first part. */
gboolean sb_console_append (SbConsole *console, SbJson text);

/* Returns: (transfer full) (nullable): what was kept, as a JSON string. */
GString *sb_console_to_json (const SbConsole *console);
