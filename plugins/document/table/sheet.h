/* SPDX-License-Identifier: MIT */

/* Cells in memory, between a reader and a writer. */

#pragma once

#include "document/source.h"

/* Excel's. */
#define SB_SHEET_MAX_ROWS 1048576
#define SB_SHEET_MAX_COLUMNS 16384

typedef enum
{
  SB_CELL_TEXT,
  SB_CELL_DATE, /* a date, a time or both, as ISO 8601 text */
  SB_CELL_NUMBER,
  SB_CELL_BOOLEAN,

  /* A CSV's fields, until sb_csv_assign_types(). */
  SB_CELL_FIELD,
  SB_CELL_QUOTED_FIELD, /* in quotes that it does not need */
} SbCellType;

typedef struct
{
  guint row; /* from 0, like the column */
  guint column : 28;
  guint type : 4;
  union
  {
    const char *text; /* the book's */
    double number;    /* a boolean's too */
  };
} SbCell;

typedef struct
{
  char *name; /* NULL for a CSV */
  gboolean is_hidden;
  GArray *cells; /* those that are not empty, so that a far corner costs nothing */
  guint height;
  guint width;
  gboolean is_unsorted;
} SbSheet;

typedef struct
{
  const char *path; /* for messages */
  GPtrArray *sheets;
  GStringChunk *strings;
  GString *notes; /* the result's message */
  guint cell_count;

  gboolean wants_all;
  SbJson choice;   /* the option `sheet` */
  SbSheet *chosen; /* unless all are wanted, the only one that gets cells */
} SbBook;

/* Borrows @path. */
SbBook *sb_book_new (const char *path);
void sb_book_free (SbBook *book);

/* Returns: (transfer none) (nullable): the sheet, if its cells are wanted. */
SbSheet *sb_book_add_sheet (SbBook *book, const char *name, gboolean is_hidden);
gboolean sb_book_add_cell (SbBook *book, SbSheet *sheet, SbCell cell, GError **error);
const char *sb_book_keep (SbBook *book, const char *text);

/* Adds a sentence to the result's message. */
void sb_book_note (SbBook *book, const char *format, ...) G_GNUC_PRINTF (2, 3);
void sb_book_report (const SbBook *book, SbJob *job);

/* Puts the cells in the order in which sb_sheet_next_row() needs them. */
void sb_book_sort (SbBook *book);

typedef struct
{
  const SbCell *cells;
  guint count;
  guint index; /* in the sheet, from 0 */
} SbRow;

/* Steps @row, which starts zeroed, to the next that is not empty. */
gboolean sb_sheet_next_row (const SbSheet *sheet, SbRow *row);

/* The index of the row under any titles. */
guint sb_sheet_find_header (const SbSheet *sheet);

void sb_cell_append_text (const SbCell *cell, GString *out);

/* Such as "B7". */
char *sb_cell_name (const SbCell *cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbBook, sb_book_free)
