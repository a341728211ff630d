/* SPDX-License-Identifier: MIT */

/* A part of an Office file, with what it refers to. Each is read when it is first asked for, and a
 * failure is the flow's. */

#pragma once

#include "document/office/flow.h"

typedef struct SbPart SbPart;

SbPart *sb_part_new (SbFlow *flow, const char *name);
void sb_part_free (SbPart *part);

/* These take NULL for a part, and then give NULL or nothing. */

const SbNode *sb_part_get_root (SbPart *part);

/* Returns: (transfer none) (nullable): the relation whose id is @id. */
const SbRelation *sb_part_find (SbPart *part, const char *id);

/* Returns: (nullable): the name of the next part of @type, from *@index on, which starts at 0. */
const char *sb_part_next (SbPart *part, const char *type, guint *index);

/* Returns: (transfer full) (nullable): the first part of @type, if the package has it. */
SbPart *sb_part_open_related (SbPart *part, const char *type);

/* Returns: (nullable): the root's child whose attribute "id" is @id. */
const SbNode *sb_part_find_entry (SbPart *part, const char *id);

/* The name of an Office file's document, workbook or presentation. */
char *sb_ooxml_find_main_part (const SbSource *source, SbPackage *package, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPart, sb_part_free)
