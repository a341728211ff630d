/* SPDX-License-Identifier: MIT */

/* The option "entries": which files and folders of an archive are wanted. */

#pragma once

#include "common/capability.h"

typedef struct SbSelection SbSelection;

/* Without the option, it has everything. */
SbSelection *sb_selection_new (SbJob *job);
void sb_selection_free (SbSelection *selection);

/* Whether @name or a folder above it is wanted. Remembers that as found. */
gboolean sb_selection_match (SbSelection *selection, const char *name);

/* Fails with the names that nothing matched. */
gboolean sb_selection_check_found (SbSelection *selection, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSelection, sb_selection_free)
