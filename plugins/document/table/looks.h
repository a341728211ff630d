/* SPDX-License-Identifier: MIT */

/* How the styles of an XLSX differ from those of a plain table. */

#pragma once

#include "document/office/node.h"

typedef enum
{
  SB_MARK_HEADER = 1 << 0,   /* bold, centred or with borders, as programs make a header */
  SB_MARK_OUR_FILL = 1 << 1, /* the grey of writeTable's header */
  SB_MARK_STYLED = 1 << 2,   /* anything else */
} SbMarks;

typedef struct
{
  SbMarks marks;
  char *code;         /* its number format, or NULL for a plain one */
  gboolean is_at_top; /* as all of writeTable's cells are */
} SbLook;

/* Returns: an empty array of SbLook. */
GArray *sb_looks_new (void);

/* Adds one for each style that a cell can have. @root is the <styleSheet>. */
void sb_looks_add (GArray *looks, const SbNode *root);

/* Of a <font>, or of a run's <rPr>. */
SbMarks sb_font_get_marks (const SbNode *font);
