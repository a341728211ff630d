/* SPDX-License-Identifier: MIT */

/* A cell is one plain text, so what the formats of its pieces mean has to be spelled out. */

#pragma once

#include "document/model/tree.h"

/* In place of a style: that of the cell. */
#define SB_RUN_INHERITS (1U << 30)

typedef struct SbRuns SbRuns;

SbRuns *sb_runs_new (void);
void sb_runs_free (SbRuns *runs);
void sb_runs_clear (SbRuns *runs);

/* @style has SB_STYLE_STRUCK, SB_STYLE_RAISED or SB_STYLE_LOWERED, if any. */
void sb_runs_add (SbRuns *runs, const char *text, guint style);
gsize sb_runs_get_length (const SbRuns *runs);

/* Returns: (transfer none): such as 10⁶ or "~~5~~ 7", until @runs is used again. With @is_struck,
 * text that is struck out as a whole gets no marks, and sets that. */
const char *sb_runs_spell (SbRuns *runs, guint cell_style, gboolean *is_struck);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbRuns, sb_runs_free)
