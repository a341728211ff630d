/* SPDX-License-Identifier: MIT */

/* What every reader makes and every writer takes. It can hold nothing that runs or loads, so no
 * writer has to filter. */

#pragma once

#include "document/source.h"

/* Stands in a block's text where an image is. */
#define SB_IMAGE_CHARACTER "\uFFFC"

typedef enum
{
  SB_STYLE_BOLD = 1 << 0,
  SB_STYLE_ITALIC = 1 << 1,
  SB_STYLE_STRUCK = 1 << 2,
  SB_STYLE_UNDERLINED = 1 << 3,
  SB_STYLE_RAISED = 1 << 4,
  SB_STYLE_LOWERED = 1 << 5,
  SB_STYLE_CODE = 1 << 6,
} SbStyle;

typedef struct
{
  GBytes *bytes; /* PNG or JPEG, upright */
  gboolean is_jpeg;
  int columns, rows;
  double width; /* natural, in points */
  guint number;
} SbPicture;

typedef struct
{
  const char *url;
  const char *alt;
  const SbPicture *picture; /* NULL on the way to Markdown */
  double width;             /* in points */
} SbFigure;

/* A block's spans cover its text, in order. */
typedef struct
{
  guint start, end;
  guint style;
  const char *link; /* interned, safe to follow, and percent-encoded */
  const SbFigure *figure;
} SbSpan;

typedef enum
{
  /* These have text. */
  SB_BLOCK_PARAGRAPH,
  SB_BLOCK_HEADING,
  SB_BLOCK_CODE,
  SB_BLOCK_PLAIN, /* of a text file */
  SB_BLOCK_CELL,

  /* These have children. A list has only items, and a table rows of one length. */
  SB_BLOCK_BODY,
  SB_BLOCK_QUOTE,
  SB_BLOCK_LIST,
  SB_BLOCK_ITEM,
  SB_BLOCK_TABLE,
  SB_BLOCK_ROW,
  SB_BLOCK_RULE,
  SB_BLOCK_PAGE_BREAK,
} SbBlockKind;

typedef enum
{
  SB_ALIGN_LEFT,
  SB_ALIGN_CENTER,
  SB_ALIGN_RIGHT,
} SbAlign;

typedef struct
{
  SbBlockKind kind;
  SbAlign align;
  int number;   /* a heading's level, or a list's first number */
  guint anchor; /* from 1, if a link can lead here */
  guint is_ordered : 1;
  guint is_task : 1;
  guint is_done : 1;
  guint is_header : 1; /* of a table's first row */
  const char *id;      /* the anchor's name */
  const char *syntax;  /* of code */
  GString *text;
  GArray *spans;
  GPtrArray *children;
} SbBlock;

typedef struct
{
  const SbSource *source;
  SbBlock *body;
  char *title, *author, *language;
  GStringChunk *strings;
  GPtrArray *figures;
  GHashTable *anchors;  /* name → SbBlock */
  GHashTable *pictures; /* URL → SbPicture, or NULL for one that is left out */
  guint n_remote, n_withheld;
} SbMarkup;

/* In points. */
typedef struct
{
  double width, height, margin;
} SbPaper;

SbMarkup *sb_markup_new (const SbSource *source);
void sb_markup_free (SbMarkup *markup);

/* Returns: (nullable): the block that a link such as "#usage" leads to. */
const SbBlock *sb_markup_find_target (const SbMarkup *markup, const char *link);

/* Returns: (transfer none): the last child of @parent. */
SbBlock *sb_block_add (SbBlock *parent, SbBlockKind kind);

/* Drops control characters, which neither XML nor a page can hold. */
void sb_block_append (SbBlock *block, const char *text, gsize length, SbSpan format);

/* Whether each item is one block, with at most lists below it. */
gboolean sb_block_is_tight (const SbBlock *list);

/* The text on one line, without images. */
char *sb_block_dup_label (const SbBlock *block);

static inline SbBlock *
sb_block_child (const SbBlock *block, guint index)
{
  return block->children->pdata[index];
}

static inline const SbSpan *
sb_block_span (const SbBlock *block, guint index)
{
  return &g_array_index (block->spans, SbSpan, index);
}

/* Compiles @pattern, over UTF-8, on the first call with @cache. */
GRegex *sb_markup_regex (GRegex **cache, const char *pattern);

/* Returns: (nullable): the first group of the first match. */
char *sb_markup_capture (GRegex *regex, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbMarkup, sb_markup_free)
