/* SPDX-License-Identifier: MIT */

/* What the files of a draft share. draft-rows.c moves what the sheet has, and draft-edits.c puts in
 * what is new. */

#pragma once

#include "document/workbook/editor.h"

/* What is known of a column from the rows so far. */
typedef struct
{
  guint style; /* of its empty cells */

  /* Its last formula, and its row, as they were and as they are. */
  char *old_formula, *formula, *formula_above;
  guint old_row, row;
  SbFormulaKind kind;

  /* What the next appended row takes. */
  SbRawCell model; /* it owns its formula */
  char *model_above;
  guint model_row;
} SbDraftColumn;

/* The first cell of a shared formula, whose text the others take. */
typedef struct
{
  guint old_row, row, column;
  char *old_formula, *formula;
  gboolean is_replaced;
} SbDraftGroup;

struct SbDraft
{
  SbTab *tab;
  SbRows *rows;
  SbRawRow *pending; /* read, and not yet reached */
  SbRawRow blank;
  guint number; /* of the last row that was given */
  guint next_edit;
  gboolean is_protected;

  GArray *columns;
  GHashTable *groups;  /* SbDraftGroup, by its number */
  GArray *spills;      /* the areas of array formulas that were replaced */
  GString *row_format; /* the attributes that the next appended row takes */
  GStringChunk *texts; /* of the row */
};

/* draft.c */

SbDraftColumn *sb_draft_get_column (SbDraft *draft, guint column);

/* Takes @text, and keeps it as long as the row. */
const char *sb_draft_keep (SbDraft *draft, char *text);

/* draft-edits.c */

gboolean sb_draft_apply_edits (SbDraft *draft, SbRawRow *row, GError **error);
