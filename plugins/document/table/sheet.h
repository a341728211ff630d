/* SPDX-License-Identifier: MIT */

/* Cells in memory, between a reader and a writer. */

#pragma once

#include "document/source.h"
#include "document/table/formula-text.h"

/* Excel's. */
#define SB_SHEET_MAX_ROWS 1048576
#define SB_SHEET_MAX_COLUMNS 16384

#define SB_CELL_MAX_DECIMALS 15

typedef enum
{
  SB_CELL_TEXT,
  SB_CELL_DATE, /* a date, a time or both, as ISO 8601 text */
  SB_CELL_NUMBER,
  SB_CELL_BOOLEAN,
  SB_CELL_SHOWN, /* a value as the file shows it, such as 5%. Only with SB_BOOK_AS_SHOWN */

  /* A CSV's fields, until sb_csv_assign_types(). */
  SB_CELL_FIELD,
  SB_CELL_QUOTED_FIELD, /* in quotes that it does not need */

  SB_CELL_FORMULA, /* as a file stores it. Only in a book that is to be written */
} SbCellType;

typedef struct
{
  guint row : 28;       /* from 0, like the column */
  guint n_decimals : 4; /* of a CSV's number, if that ends in a zero as 1.50 does. Otherwise 0 */
  guint column : 28;
  guint type : 3;
  guint is_struck : 1;
  union
  {
    const char *text; /* the book's */
    double number;    /* a boolean's too */
  };
} SbCell;

/* It fills the cells from its own to @bottom and @right: several if it gives an array. */
typedef struct
{
  guint row, column, bottom, right;
  const char *text; /* with its "=" */
  gboolean has_value;
  guint model;          /* which of the sheet's formulas it was filled from, from 1; or 0 */
  gboolean is_doubtful; /* see sb_book_mark_doubts() */
  gboolean is_array;
} SbFormula;

/* In the order in which they follow a sheet's cells. */
typedef enum
{
  SB_EXTRA_COMMENT, /* its detail, if any, is the author */
  SB_EXTRA_LINK,    /* its detail is the address */
  SB_EXTRA_TEXT_BOX,
  SB_EXTRA_PICTURE, /* its text, if any, describes it */
  SB_EXTRA_CHART,   /* its detail is the part */
  SB_EXTRA_MARGIN,
  SB_EXTRA_OMITTED, /* its text says what it is */
} SbExtraKind;

/* What a sheet has beside its cells. */
typedef struct
{
  SbExtraKind kind;
  guint row, column;
  const char *text, *detail;
} SbExtra;

/* What writeTable's call says of a sheet. */
typedef struct
{
  SbJson rows, formats, widths, charts, freezes_header;
} SbLayout;

typedef struct
{
  char *name;       /* NULL for a CSV */
  const char *part; /* in an XLSX, if its cells are wanted */
  gboolean is_hidden;
  GArray *cells; /* those that are not empty, so that a far corner costs nothing */
  GArray *formulas;
  GArray *extras;       /* only with SB_BOOK_AS_SHOWN */
  GArray *merges;       /* of SbArea. Only with SB_BOOK_IN_WINDOW */
  GHashTable *displays; /* see sb_sheet_set_display() */
  SbLayout layout;
  guint height;
  guint width;
  gboolean is_unsorted;
} SbSheet;

typedef enum
{
  SB_BOOK_ALL_SHEETS = 1 << 0,
  SB_BOOK_RAW = 1 << 1,      /* a CSV's cells stay text, with their spaces */
  SB_BOOK_AS_SHOWN = 1 << 2, /* to be read, not to be calculated with */
  SB_BOOK_QUICK = 1 << 3,    /* without LibreOffice, even if the formulas are stale */

  /* These two are only for an XLSX. */
  SB_BOOK_OUTLINE = 1 << 4,   /* its sheets, names and tables, and no cells */
  SB_BOOK_IN_WINDOW = 1 << 5, /* the cells in `window`, with their displays */
} SbBookFlags;

/* A defined name, or a table. */
typedef struct
{
  const char *name;
  const SbSheet *sheet; /* that has the table, or to which the name is local; or NULL */
  const char *text;     /* a name's formula, or a table's range */
  GPtrArray *columns;   /* of a table: their names */
  gboolean has_header, has_totals;
} SbName;

typedef struct SbBook SbBook;

struct SbBook
{
  const char *path; /* for messages */
  SbBookFlags flags;
  GPtrArray *sheets;
  GPtrArray *chart_sheets; /* they have extras, and no cells */
  GPtrArray *omitted;      /* see sb_book_omit() */
  GStringChunk *strings;
  GString *notes;       /* the result's message */
  GString *definitions; /* the formulas of its defined names, a line each */
  GArray *names;        /* of SbName. Only with SB_BOOK_OUTLINE */
  SbArea window;
  guint cell_count;

  /* What tells whether the saved values of formulas are current. */
  gboolean asks_for_calculation;
  gboolean lacks_values;
  gboolean has_results;         /* a formula's value is neither 0 nor empty */
  gboolean is_from_spreadsheet; /* a program that calculates has saved it */
  SbBook *calculated; /* LibreOffice's copy, which owns the texts of cells taken from it */

  SbJson choice;   /* the option `sheet` */
  SbSheet *chosen; /* unless all are wanted, the only one that gets cells */
};

/* Borrows @path. */
SbBook *sb_book_new (const char *path);
void sb_book_free (SbBook *book);

/* Returns: (transfer none) (nullable): the sheet, if its cells are wanted. */
SbSheet *sb_book_add_sheet (SbBook *book, const char *name, gboolean is_hidden);
SbSheet *sb_book_add_chart_sheet (SbBook *book, const char *name);
gboolean sb_book_add_cell (SbBook *book, SbSheet *sheet, SbCell cell, GError **error);
const char *sb_book_keep (SbBook *book, const char *text);

/* These copy the texts. @is_blank: the saved value is 0 or empty. */
void sb_book_add_formula (SbBook *book, SbSheet *sheet, SbFormula formula, gboolean is_blank);
void sb_book_add_extra (SbBook *book, SbSheet *sheet, SbExtra extra);

/* Adds a header or footer, unless its @text is only the words around a field, as in "Page 1 of 2".
 */
void sb_book_add_margin (SbBook *book, SbSheet *sheet, const char *text, gboolean had_field);

/* Counts content that is not read, and is on no sheet. @what is static. */
void sb_book_omit (SbBook *book, const char *what);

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

/* The index of the first cell that is at this place or after it. */
guint sb_sheet_seek (const SbSheet *sheet, guint row, guint column);

/* Steps @index to the first cell from there on that @formula fills. */
SbCell *sb_sheet_find_filled (const SbSheet *sheet, const SbFormula *formula, guint *index);

/* Orders two SbCells by row, and then by column. */
int sb_cell_compare (gconstpointer first, gconstpointer second);

/* The index of the row under any titles. */
guint sb_sheet_find_header (const SbSheet *sheet);

/* What a cell has beside its value: in a book that was read, the text that its format makes of it,
 * and in one that is to be written, its own format. @text is the book's, or NULL for none. */
void sb_sheet_set_display (SbSheet *sheet, const SbCell *cell, const char *text);
const char *sb_sheet_get_display (const SbSheet *sheet, const SbCell *cell);

/* These count from 1, as an SbArea does. */
SbArea sb_cell_get_area (const SbCell *cell);
SbArea sb_formula_get_area (const SbFormula *formula);

/* Whether @sheet is one of those that are read, or written. */
gboolean sb_book_takes (const SbBook *book, const SbSheet *sheet);

/* Whether any cell of @area is wanted. */
gboolean sb_book_wants (const SbBook *book, SbArea area);

void sb_cell_append_text (const SbCell *cell, GString *out);

/* Such as "B7". */
char *sb_cell_name (const SbCell *cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbBook, sb_book_free)
