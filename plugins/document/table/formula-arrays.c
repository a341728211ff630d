/* SPDX-License-Identifier: MIT */

/* Excel reads a plain formula as its old versions did, which take one cell of each range in
 * SUM(A1:A9*B1:B9). An array formula is right in any case, but some programs cannot edit it. So a
 * formula stays plain only where that is known to give the same. */

#include "document/table/formula-text.h"

#define ARGUMENT(n) (1U << ((n) -1))

/* The lists have a space on both sides of each name. These may give several cells. */
static const char array_functions[] =
    " ANCHORARRAY BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER FREQUENCY GROUPBY GROWTH"
    " HSTACK LINEST LOGEST MAKEARRAY MAP MINVERSE MMULT MODE.MULT MUNIT PIVOTBY RANDARRAY REDUCE"
    " REGEXEXTRACT SCAN SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW TRANSPOSE TREND TRIMRANGE"
    " UNIQUE VSTACK WRAPCOLS WRAPROWS ";

/* These take a range as it is. Any other function works on each of its cells, as LEN(A1:A9) does.
 */
static const struct
{
  guint32 single_values; /* the arguments for which they do that too */
  const char *names;
} range_functions[] = {
  { 0, " AGGREGATE AND AVERAGE COLUMNS CONCAT CORREL COUNT COUNTA COUNTBLANK IRR MAX MEDIAN MIN"
       " NPV OR PRODUCT ROWS STDEV STDEV.P STDEV.S SUBTOTAL SUM TEXTJOIN " },
  { ARGUMENT (1), " HLOOKUP LOOKUP MATCH RANK RANK.EQ VLOOKUP XLOOKUP XMATCH " },
  { ARGUMENT (2), " AVERAGEIF COUNTIF LARGE SMALL SUMIF " },
  { ARGUMENT (2) | ARGUMENT (3), " INDEX " },
  { 0xaaaaaaaa /* 2, 4, 6, … */, " COUNTIFS " },
  { 0x55555554 /* 3, 5, 7, … */, " AVERAGEIFS MAXIFS MINIFS SUMIFS " },
};

/* These give the same in a plain formula, whatever operators their ranges meet. */
static const char calculating_functions[] = " SINGLE SUMPRODUCT ";

/* An open bracket. */
typedef struct
{
  guint32 single_values;
  gboolean calculates;
  guint argument; /* the one at hand, from 0 */
} Call;

static Call
open_call (const char *word, const Call *outer)
{
  Call call = { G_MAXUINT32,
                word != NULL ? strstr (calculating_functions, word) != NULL : outer->calculates };

  for (gsize i = 0; word != NULL && i < G_N_ELEMENTS (range_functions); i++)
    if (strstr (range_functions[i].names, word) != NULL)
      call.single_values = range_functions[i].single_values;

  return call;
}

/* Returns: (nullable): the name of a function, as the lists have it. */
static char *
dup_word (const SbLexeme *lexeme)
{
  g_autofree char *name = lexeme->kind == SB_LEXEME_FUNCTION ? sb_lexeme_dup_name (lexeme) : NULL;
  g_autofree char *typed = name != NULL ? sb_formula_to_typed (name) : NULL;

  return typed != NULL ? g_strconcat (" ", typed, " ", NULL) : NULL;
}

static gboolean
is_many_cells (const SbLexeme *lexeme, GHashTable *range_names)
{
  g_autofree char *name = NULL, *key = NULL;

  if (lexeme->kind == SB_LEXEME_COLUMNS)
    return g_strstr_len (lexeme->body, lexeme->end - lexeme->body, "]:[") != NULL ||
           (g_strstr_len (lexeme->body, lexeme->end - lexeme->body, "[#This Row],") == NULL &&
            g_strstr_len (lexeme->body, lexeme->end - lexeme->body, "[#Totals],") == NULL);
  if (lexeme->kind != SB_LEXEME_NAME || range_names == NULL)
    return lexeme->kind == SB_LEXEME_REFERENCE && lexeme->is_range;

  name = sb_lexeme_dup_name (lexeme);
  key = g_utf8_strdown (name, -1);
  return g_hash_table_contains (range_names, key);
}

/* @before is the character that precedes @range. */
static gboolean
is_taken_whole (const SbLexeme *range, char before, const Call *call)
{
  char after = range->end[strspn (range->end, " \r\n")];

  return call->calculates || ((call->single_values >> call->argument % 32 & 1) == 0 &&
                              (before == '(' || before == ',') && (after == ',' || after == ')'));
}

gboolean
sb_formula_needs_array (const char *formula, GHashTable *range_names)
{
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  char before = '=';

  g_array_append_vals (calls, &(Call){ G_MAXUINT32 }, 1);
  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    {
      g_autofree char *word = dup_word (&lexeme);
      Call *call = &g_array_index (calls, Call, calls->len - 1);

      if ((word != NULL && strstr (array_functions, word) != NULL) ||
          (*lexeme.start == '{' && calls->len == 1) ||
          (is_many_cells (&lexeme, range_names) && !is_taken_whole (&lexeme, before, call)))
        return TRUE;

      if (lexeme.kind != SB_LEXEME_SPACE)
        before = lexeme.end[-1];
      if (lexeme.end[-1] == '(' || *lexeme.start == '{')
        g_array_append_vals (calls, (Call[]){ open_call (word, call) }, 1);
      else if (*lexeme.start == ',')
        call->argument++;
      else if ((*lexeme.start == ')' || *lexeme.start == '}') && calls->len > 1)
        g_array_set_size (calls, calls->len - 1);
    }

  return FALSE;
}
