/* SPDX-License-Identifier: MIT */

/* What the files for WordprocessingML share. */

#pragma once

#include "document/replace/replacer.h"

/* What goes when its last text has. */
#define SB_WORD_WRAPPERS "r hyperlink smartTag ins"

#define SB_WORD_RANGE_MARKS                                                                        \
  "bookmarkStart bookmarkEnd commentRangeStart commentRangeEnd permStart permEnd "                 \
  "moveFromRangeStart moveFromRangeEnd moveToRangeStart moveToRangeEnd "                           \
  "customXmlInsRangeStart customXmlInsRangeEnd customXmlDelRangeStart customXmlDelRangeEnd"

/* word-nodes.c */

extern const SbCopyRule sb_word_copy_rules[];

/* Adds @text to @run before @next, as elements called @name, tabs and breaks. */
void sb_word_add_text (xmlNode *run, xmlNode *next, const char *name, const char *text);

/* revisions.c */

/* As a dialect's write(), with tracked changes. */
void sb_revise_piece (SbReplacer *replacer, const SbPiece *piece, const GArray *edits);

/* Marks @row and all in it. @kind is "ins" or "del". */
void sb_revise_row (SbReplacer *replacer, xmlNode *row, const char *kind);

/* controls.c */

/* Returns: (nullable): the place that @element is, if it is a locked control. */
const char *sb_control_get_place (const xmlNode *element);

/* Says that the content of the controls around @node changes. */
void sb_controls_touch (SbReplacer *replacer, xmlNode *node);

/* Takes the grey of a control's prompt off @run. */
void sb_controls_restyle (SbReplacer *replacer, xmlNode *run);

/* Keeps Word from putting back what the changed controls had. */
gboolean sb_controls_settle (SbReplacer *replacer, GError **error);
