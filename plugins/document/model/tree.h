/* SPDX-License-Identifier: MIT */

/* What every reader makes, and every view and writer takes. It can hold nothing that runs or
 * loads, so no writer has to filter.
 *
 * A block's place in the source is its order, and the page, slide or sheet that it is under. */

#pragma once

#include "document/model/report.h"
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

  /* A line's end that the layout made, and not the author. Its text is "\n", or "-\n" if the
   * hyphen is surely the layout's too. Plain text shows it, and the other views join the lines. */
  SB_STYLE_WRAP = 1 << 7,
  SB_STYLE_NOTE_MARK = 1 << 8, /* its text is one footnote's marker */
  SB_STYLE_DOUBTFUL = 1 << 9,  /* a word that OCR is unsure of */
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
  const char *url; /* NULL for a picture that is inside the source */
  const char *alt;
  const SbPicture *picture; /* only SB_FOR_LAYOUT */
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

  /* A table of plain cells in one text, for a sheet, whose cells may be millions. See
   * sb_grid_append(). */
  SB_BLOCK_GRID,

  /* These have children. A list has only items, and a table rows of one length. */
  SB_BLOCK_BODY, /* of the document, or of another that is part of it */
  SB_BLOCK_PAGE, /* a format that has pages has nothing else in its body */
  SB_BLOCK_NOTE,
  SB_BLOCK_QUOTE,
  SB_BLOCK_LIST,
  SB_BLOCK_ITEM,
  SB_BLOCK_TABLE,
  SB_BLOCK_ROW,
  SB_BLOCK_RULE,
  SB_BLOCK_PAGE_BREAK,
} SbBlockKind;

/* What stands beside the running text. */
typedef enum
{
  SB_NOTE_FOOTNOTE, /* its marker is unique in the document, such as "1" */
  SB_NOTE_COMMENT,  /* its marker, if any, is the author */
  SB_NOTE_CHART,    /* its marker, if any, is the title. The figures are a table in it */
  SB_NOTE_SPEAKER,
  SB_NOTE_MARGIN, /* a header or footer */
} SbNoteKind;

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
  int number; /* a heading's level from 1, a list's first number, a page's number, or an SbNoteKind
               */
  guint anchor; /* from 1, if a link can lead here */
  guint is_ordered : 1;
  guint is_task : 1;
  guint is_done : 1;
  guint is_header : 1;    /* of a table's first row */
  guint is_ocr : 1;       /* of a page */
  guint is_compact : 1;   /* in plain text, no empty lines come between the blocks under it */
  guint is_spaced : 1;    /* but one comes before this */
  guint starts_notes : 1; /* of a rule that has the footnotes below it */

  /* Of an ordered list: 'a', 'A', 'i', 'I', or 0 for digits. Its items have a marker, and a number
   * of their own, unless they count on from the list's number in digits. */
  char numbering;

  /* Of an item, as the source shows it, such as "2.a)", "•" or "☐". Of a note. Of a body that is an
   * attachment, its name. */
  const char *marker;
  const char *id;     /* the anchor's name */
  const char *syntax; /* of code */
  GString *text;
  GArray *spans;
  GPtrArray *children;
} SbBlock;

/* What the tree is read for. A reader may leave out what that has no use for. */
typedef enum
{
  SB_FOR_TEXT,
  SB_FOR_SEARCH,
  SB_FOR_TABLES,
  SB_FOR_MARKDOWN,
  SB_FOR_LAYOUT, /* a PDF, DOCX or HTML that shows the pictures */
} SbPurpose;

typedef struct SbDocument SbDocument;

struct SbDocument
{
  const SbSource *source;
  SbPurpose purpose;

  /* Reads a file of any format that is inside this one. sb_document_read() sets it. */
  SbDocument *(*read_inner) (const SbSource *source, SbPurpose purpose, GError **error);

  SbBlock *body;
  SbReport *report;
  GString *attachments; /* of a mail, an open JSON array */
  GPtrArray *parts;     /* the documents whose blocks it has taken */
  char *title, *author, *language;
  GStringChunk *strings;
  GPtrArray *figures;
  GHashTable *anchors;  /* name → SbBlock */
  GHashTable *pictures; /* URL → SbPicture, or NULL for one that is left out */
  guint n_remote, n_withheld;
};

/* In points. */
typedef struct
{
  double width, height, margin;
} SbPaper;

SbDocument *sb_document_new (const SbSource *source, SbPurpose purpose);
void sb_document_free (SbDocument *document);

/* Takes @part, and makes its body the last child of @parent. What it left out is reported at
 * @page, which may be 0. */
SbBlock *sb_document_adopt (SbDocument *document, SbBlock *parent, SbDocument *part, guint page);

/* Returns: (nullable): a copy of @text that lasts as long as the document. Equal texts give one
 * address. */
const char *sb_document_intern (SbDocument *document, const char *text);

/* Returns: (nullable): @url as a span's link, unless it is empty or its scheme could run something.
 */
const char *sb_document_clean_url (SbDocument *document, const char *url, gboolean is_image);

/* The body stands for the one page of a format that has none. Its number is 0. */
guint sb_document_count_pages (const SbDocument *document);
const SbBlock *sb_document_get_page (const SbDocument *document, guint index);

SbBlock *sb_document_add_page (SbDocument *document, guint number);
SbBlock *sb_document_add_note (SbDocument *document, SbBlock *parent, SbNoteKind kind,
                               const char *marker);

/* Adds an item to the list that @parent ends with, or to a new one. @level counts from 0, and
 * @marker may be NULL. The item's text goes in a paragraph under it. */
SbBlock *sb_document_add_item (SbDocument *document, SbBlock *parent, guint level,
                               const char *marker);

/* Adds a picture that is inside the source to @block's text. @alt may be NULL. */
void sb_document_add_figure (SbDocument *document, SbBlock *block, const char *alt);

/* Returns: (nullable): the block that a link such as "#usage" leads to. */
const SbBlock *sb_document_find_target (const SbDocument *document, const char *link);

/* Returns: (transfer none): the last child of @parent. */
SbBlock *sb_block_add (SbBlock *parent, SbBlockKind kind);

/* Drops control characters, which neither XML nor a page can hold. */
void sb_block_append (SbBlock *block, const char *text, gsize length, SbSpan format);

/* Adds a paragraph or other block of @kind, with @text in no format. */
SbBlock *sb_block_add_text (SbBlock *parent, SbBlockKind kind, const char *text);

/* Gives each row of a finished @table as many cells as the longest has. */
void sb_table_even_out (SbBlock *table);

/* Adds a cell's @text to a grid. The caller adds to the block's text a tab between cells, and a
 * line feed between rows, and may leave out the empty cells at a row's end. */
void sb_grid_append (SbBlock *grid, const char *text);
guint sb_grid_count_columns (const SbBlock *grid);

/* Stands for a line break inside a grid's cell. */
#define SB_GRID_BREAK '\v'

/* Whether it is of a script that puts no spaces between words. */
gboolean sb_is_unspaced (gunichar character);

/* The HTML element of one of the styles up to SB_STYLE_CODE. */
const char *sb_style_get_tag (SbStyle style);

/* Whether each item is one block, with at most lists below it. */
gboolean sb_block_is_tight (const SbBlock *list);

/* The text on one line, without images. */
char *sb_block_dup_label (const SbBlock *block);

static inline SbBlock *
sb_block_child (const SbBlock *block, guint index)
{
  return block->children->pdata[index];
}

/* Of an item in an ordered list. */
static inline int
sb_list_get_number (const SbBlock *list, guint index)
{
  const SbBlock *item = sb_block_child (list, index);

  return item->marker != NULL ? item->number : list->number + (int) index;
}

static inline const SbSpan *
sb_block_span (const SbBlock *block, guint index)
{
  return &g_array_index (block->spans, SbSpan, index);
}

/* Compiles @pattern, over UTF-8, on the first call with @cache. */
GRegex *sb_regex_once (GRegex **cache, const char *pattern);

/* Returns: (nullable): the first group of the first match. */
char *sb_regex_capture (GRegex *regex, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDocument, sb_document_free)
