/* SPDX-License-Identifier: MIT */

/* A DOCX's styles and lists. Each of the two parts is read when it is first needed. */

#pragma once

#include "document/office/part.h"
#include "document/office/styles.h"

typedef struct SbWordStyles SbWordStyles;

/* @flow and @main must outlive it. */
SbWordStyles *sb_word_styles_new (SbFlow *flow, SbPart *main);
void sb_word_styles_free (SbWordStyles *styles);

/* What a <w:pPr> or a <w:rPr> comes to. @properties may be NULL. */
SbTraits sb_word_styles_get_paragraph (SbWordStyles *styles, const SbNode *properties);
SbLook sb_word_styles_get_run (SbWordStyles *styles, const SbNode *properties);

/* Counts a paragraph, and settles its level. Returns: (nullable): its label, if it is in a list. */
char *sb_word_styles_count (SbWordStyles *styles, SbTraits *paragraph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbWordStyles, sb_word_styles_free)
