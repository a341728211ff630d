/* SPDX-License-Identifier: MIT */

/* The tree as text, Markdown and tables. */

#pragma once

#include "document/model/tree.h"

/* From this byte of a text on, it is under a heading or in an attachment. */
typedef struct
{
  gsize start;
  const SbBlock *block; /* NULL where it is neither */
} SbLandmark;

/* @block is a page or a body. Adds each SbLandmark to @landmarks, which may be NULL. */
char *sb_view_text (const SbBlock *block, GArray *landmarks);

/* Returns: (nullable): the same without a copy, if @block holds it in one piece. */
const char *sb_view_peek_text (const SbBlock *block);

/* Reports the pictures that it cannot carry. */
char *sb_view_markdown (SbDocument *document);

/* Adds a `{page, rows}` for each table to an open array. */
gboolean sb_view_tables (const SbDocument *document, GString *out, GError **error);

/* Adds a block's text, with what its form means spelled out, as in 10⁶ and ~~gone~~. */
void sb_view_inline (const SbBlock *block, gboolean joins_lines, GString *out);

/* What takes the place of a span with SB_STYLE_WRAP when lines are joined. */
const char *sb_view_join (const SbBlock *block, const SbSpan *wrap);

/* Returns: (nullable): what tells a note from the running text, such as "Comment by Ann". */
char *sb_view_note_label (const SbBlock *note);

#define SB_DOUBT_MARK "[?]"
