/* SPDX-License-Identifier: MIT */

/* The text of an XLSX's formulas and addresses, in A1 style. Rows and columns count from 1. */

#pragma once

#include <glib.h>

/* formula-text.c: the scanner. */

typedef enum
{
  SB_LEXEME_CONSTANT,  /* a string, a number or an error */
  SB_LEXEME_REFERENCE, /* B2, $A$1:C9, A:C or 2:3 */
  SB_LEXEME_NAME,      /* a defined name, a table, a parameter, TRUE or FALSE */
  SB_LEXEME_COLUMNS,   /* Sales[Amount], or only [Amount] */
  SB_LEXEME_FUNCTION,  /* a name and its "(" */
  SB_LEXEME_SPACE,
  SB_LEXEME_SIGN,     /* any other character, or one of <= >= <> */
  SB_LEXEME_UNCLOSED, /* from a quote or a [ to the end */
} SbLexemeKind;

/* The row is 0 in A:C, and the column in 2:3. */
typedef struct
{
  guint row, column;
  gboolean is_row_fixed, is_column_fixed;
} SbCorner;

typedef struct
{
  SbLexemeKind kind;
  const char *start, *end;
  const char *body; /* after the sheet and its "!". Without those it is @start */

  /* Of a reference. A single cell is both corners. */
  SbCorner from, to;
  gboolean is_range;
} SbLexeme;

/* Steps to the next lexeme. Start with (SbLexeme){ .end = formula }. */
gboolean sb_formula_next (SbLexeme *lexeme);

/* Returns: (nullable): what is before the "!", without quotes: Sales, May:June or [1]Sales. */
char *sb_lexeme_dup_sheet (const SbLexeme *lexeme);

/* The name of a name, a function or a table, without its sheet. It is empty for [Amount]. */
char *sb_lexeme_dup_name (const SbLexeme *lexeme);

/* Gives @change each reference, whose corners it may alter. One for which it returns FALSE becomes
 * #REF!. All else keeps its spelling. */
typedef gboolean SbReferenceFunc (SbLexeme *reference, gpointer user_data);
char *sb_formula_map (const char *formula, SbReferenceFunc *change, gpointer user_data);

/* @formula as it is when filled so far down and right. As in a shared formula, a reference that
 * leaves the sheet comes in at the other side. */
char *sb_formula_shift (const char *formula, int rows, int columns);

/* Addresses. Both ends belong to an area. */

typedef struct
{
  guint top, left, bottom, right;
} SbArea;

SbArea sb_lexeme_get_area (const SbLexeme *reference);

/* Reads B2, A:C, Sales!B2, 'My sheet'!$A$1:C9, and also My sheet!B2. *@sheet becomes NULL if there
 * is none. If @sheet is NULL, there must be none. */
gboolean sb_address_parse (const char *text, char **sheet, SbArea *area);

/* Such as "B2" or "A1:C9". With a @sheet, that comes first, in quotes if it needs them. */
char *sb_address_format (const char *sheet, SbArea area);
void sb_address_append_cell (GString *out, guint row, guint column);

static inline gboolean
sb_area_overlaps (SbArea a, SbArea b)
{
  return a.top <= b.bottom && b.top <= a.bottom && a.left <= b.right && b.left <= a.right;
}

/* formula-spelling.c: a file spells a formula otherwise than a user does. */

/* @typed may start with "=", and the result does not. Refuses what Excel would take for damage,
 * with a message that is a sentence about "The formula", for the caller to say where it is. */
char *sb_formula_to_stored (const char *typed, GError **error);

/* Without "=". */
char *sb_formula_to_typed (const char *stored);

/* Puts @table before each [Amount] and [@Amount], as a formula that is typed in a table needs. */
char *sb_formula_qualify (const char *typed, const char *table);

/* formula-arrays.c */

/* Whether @stored may give another result than in today's Excel if it is saved as a plain formula.
 * @range_names is NULL, or has in lower case the names that may stand for several cells. */
gboolean sb_formula_needs_array (const char *stored, GHashTable *range_names);
