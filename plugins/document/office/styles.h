/* SPDX-License-Identifier: MIT */

/* Named styles, which DOCX and ODF both let inherit from each other. */

#pragma once

#include "document/model/tree.h"
#include "document/office/symbols.h"

/* Beside the bits of SbStyle. */
#define SB_LOOK_HIDDEN (1u << 30)
#define SB_LOOK_FONT (1u << 31)

#define SB_LOOK_SCRIPTS (SB_STYLE_RAISED | SB_STYLE_LOWERED)

/* How text looks, as far as that carries meaning. */
typedef struct
{
  guint given; /* the bits that it decides, and does not inherit */
  guint style;
  const SbSymbolFont *font;
} SbLook;

/* Decides the bits of @mask: those in @style are on. */
void sb_look_set (SbLook *look, guint mask, guint style);
void sb_look_set_font (SbLook *look, const SbSymbolFont *font);

/* Returns: @outer, with what @inner decides. */
SbLook sb_look_combine (SbLook outer, SbLook inner);

#define SB_INHERITED G_MAXUINT

/* What a style or a paragraph says. Each number may be SB_INHERITED. */
typedef struct
{
  const char *parent; /* or NULL */
  SbLook look;
  guint heading; /* its level from 1, or 0 */
  guint list;    /* its id, or 0 */
  guint level;
} SbTraits;

#define SB_TRAITS_INHERITED(parent)                                                                \
  ((SbTraits){ (parent), { 0 }, SB_INHERITED, SB_INHERITED, SB_INHERITED })

GHashTable *sb_styles_new (void);
void sb_styles_add (GHashTable *styles, const char *id, SbTraits traits);

/* Returns: @traits with all that it inherits. Only its level can still be SB_INHERITED, and its
 * list, if no style names one. */
SbTraits sb_styles_resolve (GHashTable *styles, SbTraits traits);

/* The level of a style called "Heading 2" or "見出し 2", or else SB_INHERITED. */
guint sb_styles_guess_heading (const char *name);
