/* SPDX-License-Identifier: MIT */

/* Lines as paragraphs, headings and lists. */

#pragma once

#include "document/layout/spans.h"

/* Adds the lines from @first to before @end, which stand in one column. @above is the line before
 * them in that column, or NULL. */
void sb_prose_add (const SbPageWriter *writer, const SbTextLine *above, const SbTextLine *first,
                   const SbTextLine *end);

/* Whether plain text has an empty line between the two. */
gboolean sb_prose_is_spaced (const SbTextLine *above, const SbTextLine *line);

/* Gives the headings of all pages their levels, by the order of their sizes. */
void sb_prose_rank_headings (SbDocument *document);
