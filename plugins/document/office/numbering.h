/* SPDX-License-Identifier: MIT */

/* Which list a DOCX's paragraph is an item of. */

#pragma once

#include "document/office/flow.h"

#define SB_NUMBERING_UNSET G_MAXUINT

/* What a paragraph or a style says. */
typedef struct
{
  char *style; /* that it inherits from, or NULL */
  guint id;
  guint level;
} SbListUse;

typedef struct SbNumbering SbNumbering;

/* @relations are those of the main part. */
SbNumbering *sb_numbering_read (const SbSource *source, SbPackage *package, GPtrArray *relations,
                                GError **error);
void sb_numbering_free (SbNumbering *numbering);

/* Counts a paragraph. Returns: what comes before its text, which is empty outside a list. */
char *sb_numbering_count (SbNumbering *numbering, const SbListUse *paragraph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbNumbering, sb_numbering_free)
