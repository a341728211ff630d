/* SPDX-License-Identifier: MIT */

/* The few properties of CSS that change what a text says. */

#pragma once

#include <glib.h>

typedef enum
{
  SB_CSS_HEIGHT,    /* SB_STYLE_RAISED, SB_STYLE_LOWERED or 0 */
  SB_CSS_LINE,      /* SB_STYLE_STRUCK or 0 */
  SB_CSS_FONT,      /* an SbSymbolFont, or NULL for an ordinary one */
  SB_CSS_NUMBERING, /* as in SbBlock */
  SB_CSS_N_PROPERTIES,
} SbCssProperty;

/* Of two values, the one of higher rank counts. One of rank 0 is not set. */
typedef struct
{
  gconstpointer values[SB_CSS_N_PROPERTIES];
  guint64 ranks[SB_CSS_N_PROPERTIES];
} SbCssStyle;

typedef struct SbStyleSheet SbStyleSheet;

/* Keeps the rules for `tag`, `.class` and `tag.class`. */
SbStyleSheet *sb_style_sheet_new (const char *css);
void sb_style_sheet_free (SbStyleSheet *sheet);

/* What @sheets, in their order, and then an element's own @declarations give it. @classes and
 * @declarations may be NULL. */
SbCssStyle sb_style_sheets_match (const GPtrArray *sheets, const char *tag, const char *classes,
                                  const char *declarations);

/* Returns: (nullable): the SbSymbolFont that is first in a list of @families. */
gconstpointer sb_css_find_symbol_font (const char *families);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbStyleSheet, sb_style_sheet_free)
