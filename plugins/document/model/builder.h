/* SPDX-License-Identifier: MIT */

/* Gathers running text into blocks, with white space collapsed as a browser does it. */

#pragma once

#include "document/model/tree.h"

typedef struct
{
  SbDocument *document;
  SbBlock *container;
  SbBlock *leaf;      /* where text goes, or NULL between blocks */
  gboolean is_pinned; /* in a heading, a cell or code, where a block is only a new line */
  SbSpan format;
  SbAlign align;

  /* These wait for the next text. */
  gboolean has_space, has_wrap;
  gboolean is_after_equation;
  guint n_breaks;
  GPtrArray *names; /* interned anchors */
} SbBuilder;

SbBlock *sb_builder_add_block (SbBuilder *builder, SbBlockKind kind);
void sb_builder_end_block (SbBuilder *builder);

/* Sends all text to @leaf, until this is called with NULL. */
void sb_builder_pin (SbBuilder *builder, SbBlock *leaf);

void sb_builder_add_text (SbBuilder *builder, const char *text);

/* Keeps @text apart from digits beside it: 2 and 1/2 are not 21/2. */
void sb_builder_add_equation (SbBuilder *builder, const char *text);
void sb_builder_add_line_break (SbBuilder *builder);
void sb_builder_add_figure (SbBuilder *builder, const SbFigure *figure);

/* Lets links find @heading by the name that GitHub gives it. */
void sb_builder_name_heading (SbBuilder *builder, SbBlock *heading, GHashTable *repeats);
