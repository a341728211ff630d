/* SPDX-License-Identifier: MIT */

/* Tables on a page. ruled.c and aligned.c find where one is. table-columns.c and table-rows.c give
 * each piece of its text a cell, by rules where there are any and by white space elsewhere. */

#pragma once

#include "document/layout/spans.h"

/* The lines of one cell are this much nearer than those of two rows, if the rows are padded. */
#define SB_NEARER 0.87F

/* A piece of text, and where in the table it is. */
typedef struct
{
  SbPiece piece;
  guint line;
  guint row, column;
  guint last_column; /* that it reaches into */
  gboolean is_number;
} SbEntry;

typedef struct
{
  float left;          /* the boundary with the column before */
  float start, stop;   /* the furthest that its text goes */
  gboolean is_at_rule; /* the boundary */
} SbTableColumn;

struct SbPrintedTable
{
  SbArea area;
  const SbPrint *print;
  gboolean is_ruled; /* it was found by its grid */
  GPtrArray *words;
  SbLines *lines;
  GArray *columns;
  GArray *entries; /* line by line, from the left */
  guint *starts;   /* the first entry of each line, and then their number */
  guint n_rows;
  SbWord place; /* stands for it among the words of the page */
};

/* What tells a table from a chart or a list. */
typedef struct
{
  guint n_cells;     /* that have text */
  guint n_full_rows; /* that have two such cells or more */
  guint n_numbers;
  gboolean is_chart; /* it has curves, an axis, or only figures, and many empty cells */
} SbTableCensus;

/* Returns: (nullable): @words as a table, unless they make fewer than two rows or columns. */
SbPrintedTable *sb_printed_table_new (const SbPrint *print, SbWord **words, guint count,
                                      SbArea area, gboolean is_ruled);
void sb_printed_table_free (SbPrintedTable *table);
SbTableCensus sb_printed_table_count (const SbPrintedTable *table);
SbBlock *sb_printed_table_add (const SbPageWriter *writer, const SbPrintedTable *table);

/* Fills in the columns and the entries. */
void sb_printed_table_find_columns (SbPrintedTable *table);
void sb_printed_table_find_rows (SbPrintedTable *table);

/* Returns the tables that a grid of rules holds, and removes their words from @words. */
GPtrArray *sb_take_ruled_tables (const SbPrint *print, GPtrArray *words);

/* Returns: (nullable): the first table among the lines from @first to before @end. If there is
 * one, @start and @stop are set to its lines. */
SbPrintedTable *sb_find_aligned_table (const SbPrint *print, const SbTextLine *first,
                                       const SbTextLine *end, const SbTextLine **start,
                                       const SbTextLine **stop);

static inline SbEntry *
sb_printed_table_entry (const SbPrintedTable *table, guint index)
{
  return &g_array_index (table->entries, SbEntry, index);
}

static inline SbTableColumn *
sb_printed_table_column (const SbPrintedTable *table, guint index)
{
  return &g_array_index (table->columns, SbTableColumn, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPrintedTable, sb_printed_table_free)
