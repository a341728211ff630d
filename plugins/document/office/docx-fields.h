/* SPDX-License-Identifier: MIT */

/* Word's fields. Each has a code, which is not shown, and mostly a result, which is. Both are runs
 * like any others, between marks, and may hold other fields. */

#pragma once

#include "document/office/story.h"

typedef struct SbFields SbFields;

SbFields *sb_fields_new (void);
void sb_fields_free (SbFields *fields);

/* Reads a <w:fldChar> or a <w:fldSimple>. */
void sb_fields_read_mark (SbFields *fields, SbStory *story, const SbNode *mark);
void sb_fields_read_simple (SbStory *story, const SbNode *field);

/* Whether text is now part of a code. It then goes to sb_fields_add_code(). */
gboolean sb_fields_is_in_code (const SbFields *fields);
void sb_fields_add_code (SbFields *fields, const char *text);

/* Returns: (nullable): where the present result links to. */
const char *sb_fields_get_link (const SbFields *fields);

/* Closes the fields that a story left open, so that they cannot swallow the next one. */
void sb_fields_end (SbFields *fields, SbFlow *flow);

/* Adds the character that the font called @font has at @code. */
void sb_word_add_symbol (SbStory *story, const char *font, guint64 code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFields, sb_fields_free)
