/* SPDX-License-Identifier: MIT */

/* Makes the files that are hard links in an archive. When a link is met, its content has gone by,
 * and a plugin cannot read its outputs. So the archive is read again for them. */

#pragma once

#include "archive/reader.h"

typedef struct SbCopies SbCopies;

SbCopies *sb_copies_new (void);
void sb_copies_free (SbCopies *copies);

/* Takes each entry that is to be a file, as a later one replaces a link of its name. */
void sb_copies_note (SbCopies *copies, const SbEntry *entry);

gboolean sb_copies_make (SbCopies *copies, SbJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbCopies, sb_copies_free)
