/* SPDX-License-Identifier: MIT */

/* One server's entry in an assistant's configuration. Each assistant has its own keys, and since
 * none gives another's a different meaning, all are read alike. */

#pragma once

#include "common/server-draft.h"

gboolean sb_entry_is_disabled (SbJson entry);
gboolean sb_entry_is_sunaba (SbJson entry);

/* Whether the assistant sees only some of its tools. */
gboolean sb_entry_has_filter (SbJson entry);

/* Its command or its host, for the user to know it by. Arguments and paths may hold keys. */
char *sb_entry_describe (SbJson entry);

/* Gives the value of ${input:@name}, which VS Code keeps to itself, or NULL. */
typedef char *(*SbInputFunc) (const char *name, gpointer user_data);

/* Fills in references to variables. With @has_bare_references, $NAME is one too. */
gboolean sb_entry_read (SbJson entry, gboolean has_bare_references, SbInputFunc ask,
                        gpointer user_data, SbDraft *draft, GError **error);
