/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/entry.h"
#include "files/journal.h"

/* What journal.c uses of journal-closing.c. */

void sb_entry_catch_up (SbEntry *entry, const char *now, gboolean after_crash);
gboolean sb_entry_needs_proof (const SbEntry *entry);

/* Closes @entry, whose path is at @place. That may be NULL. */
gboolean sb_entry_conclude (SbTree *tree, SbEntry *entry, const SbPlace *place,
                            gboolean after_crash, GError **error);

/* Takes @value. */
static inline void
sb_replace_string (char **member, char *value)
{
  g_free (*member);
  *member = value;
}
