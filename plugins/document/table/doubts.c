/* SPDX-License-Identifier: MIT */

/* LibreOffice's results do not show where it lacked a function: IFERROR, ISNUMBER, COUNT and others
 * make a plausible value of #NAME?. So the formulas' text decides, and errs towards doubt. */

#include "document/table/doubts.h"

/* Each pass follows references one step against the order of the cells. */
#define MAX_PASSES 16

#define WORD "[\\w.\\\\\\x80-\\xff]++"
#define QUOTED "'(?:[^']|'')*+'"
#define COLUMN "\\$?[A-Z]{1,3}"
#define ROW "\\$?\\d{1,7}"
#define CELL COLUMN ROW
#define PLACE CELL "|" COLUMN "|" ROW

/* Its groups are those of the enum. A constant has none. */
#define TOKEN                                                                                      \
  "\"[^\"]*+\"|#[A-Z/0]++[!?]?"                                                                    \
  "|(?|\\[\\$?(" QUOTED "|[^.'\\]]*+)\\.(" PLACE ")(?::\\.(" PLACE "))?\\]"                        \
  "|(?:(" QUOTED "|" WORD ")!)?(?|(" CELL ")(?::(" CELL "))?|(" COLUMN "):(" COLUMN ")|(" ROW      \
  "):(" ROW "))(?![\\w.(!\\x80-\\xff]))"                                                           \
  "|(" WORD ")\\s*+\\(|[\\d.]++(?:E[-+]?\\d++)?|(?:TRUE|FALSE)(?!" WORD ")"                        \
  "|(" QUOTED "|" WORD "|[\\[:!])"

enum
{
  GROUP_SHEET = 1,
  GROUP_FROM,
  GROUP_TO,
  GROUP_FUNCTION,
  GROUP_OTHER, /* a defined name, a table's column, or a range that is not spelled out */
};

/* Every LibreOffice has these. A workbook with no others is spared the run that asks. */
static const char *const common_functions[] = {
  "ABS",       "AND",     "AVERAGE",  "CONCATENATE", "COUNT",   "COUNTA", "COUNTIF",
  "COUNTIFS",  "DATE",    "DAY",      "FALSE",       "HLOOKUP", "IF",     "IFERROR",
  "INDEX",     "INT",     "LEFT",     "LEN",         "MATCH",   "MAX",    "MID",
  "MIN",       "MOD",     "MONTH",    "NOT",         "OR",      "RIGHT",  "ROUND",
  "ROUNDDOWN", "ROUNDUP", "SUBTOTAL", "SUM",         "SUMIF",   "SUMIFS", "SUMPRODUCT",
  "TEXT",      "TODAY",   "TRIM",     "TRUE",        "VLOOKUP", "YEAR",   NULL,
};

/* These read cells that their arguments do not name. */
static const char *const roaming_functions[] = { "INDIRECT", "OFFSET", NULL };

/* Rows or columns, from @start and before @end. */
typedef struct
{
  guint start, end;
} Span;

typedef struct
{
  SbBook *book;
  GRegex *token;
  GHashTable *unknown; /* the names of functions */
  GHashTable *sheets; /* a name in lower case → for each column, a Span around its doubtful rows */
  gboolean has_doubts;
  gboolean doubts_all_references;
} Tracer;

static char *
fetch (const GMatchInfo *match, int group)
{
  int start = -1, end = -1;

  g_match_info_fetch_pos (match, group, &start, &end);
  return end > start ? g_match_info_fetch (match, group) : NULL;
}

static char *
fetch_function (const GMatchInfo *match)
{
  g_autofree char *name = fetch (match, GROUP_FUNCTION);

  return name != NULL && !g_strv_contains (common_functions, name) ? g_steal_pointer (&name) : NULL;
}

static void
collect_functions (Tracer *self, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;
  char *name;

  if (strchr (text, '(') == NULL)
    return;

  for (g_regex_match (self->token, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    if ((name = fetch_function (match)) != NULL)
      g_hash_table_add (self->unknown, name);
}

/* Reads the column and the row of @place, which a formula that is filled @by so many cells moves.
 * Each counts from 1, and is 0 if it is not there. */
static void
read_place (const char *place, const gint64 by[2], gint64 at[2])
{
  gboolean is_fixed = *place == '$';

  at[0] = 0;
  for (place += is_fixed; g_ascii_isalpha (*place); place++)
    at[0] = at[0] * 26 + g_ascii_toupper (*place) - 'A' + 1;
  if (at[0] > 0)
    {
      at[0] = MAX (1, at[0] + (is_fixed ? 0 : by[0]));
      is_fixed = *place == '$';
      place += is_fixed;
    }

  at[1] = g_ascii_strtoll (place, NULL, 10);
  if (at[1] > 0 && !is_fixed)
    at[1] = MAX (1, at[1] + by[1]);
}

static Span
span_between (gint64 a, gint64 b)
{
  return a == 0 || b == 0 ? (Span){ 0, G_MAXUINT } : (Span){ MIN (a, b) - 1, MAX (a, b) };
}

static GArray *
find_columns (const Tracer *self, const char *sheet)
{
  g_autofree char *key = g_utf8_strdown (sheet, -1);

  return g_hash_table_lookup (self->sheets, key);
}

static char *
fetch_sheet (const GMatchInfo *match)
{
  g_autofree char *name = fetch (match, GROUP_SHEET);
  GString *bare;

  if (name == NULL || name[0] != '\'')
    return g_steal_pointer (&name);

  bare = g_string_new_len (name + 1, (gssize) strlen (name) - 2);
  g_string_replace (bare, "''", "'", 0);
  return g_string_free (bare, FALSE);
}

static gboolean
is_doubtful_range (const Tracer *self, const GMatchInfo *match, const SbSheet *sheet,
                   const gint64 by[2])
{
  g_autofree char *from = fetch (match, GROUP_FROM), *to = fetch (match, GROUP_TO);
  g_autofree char *name = fetch_sheet (match);
  const GArray *marks = find_columns (self, name ?: sheet->name);
  gint64 first[2], last[2];
  Span columns, rows;

  /* Such as 'May:June', which is several sheets. */
  if (marks == NULL || self->doubts_all_references)
    return self->has_doubts;

  read_place (from, by, first);
  read_place (to ?: from, by, last);
  columns = span_between (first[0], last[0]);
  rows = span_between (first[1], last[1]);
  for (guint i = columns.start; i < MIN (columns.end, marks->len); i++)
    if (g_array_index (marks, Span, i).start < rows.end &&
        g_array_index (marks, Span, i).end > rows.start)
      return TRUE;

  return FALSE;
}

static gboolean
is_doubtful_token (const Tracer *self, const GMatchInfo *match, const SbSheet *sheet,
                   const gint64 by[2])
{
  int last_group = g_match_info_get_match_count (match) - 1;
  g_autofree char *name = NULL;
  g_autofree char *upper = NULL;

  if (last_group == GROUP_OTHER)
    return self->has_doubts;
  if (last_group != GROUP_FUNCTION)
    return last_group > 0 && self->has_doubts && is_doubtful_range (self, match, sheet, by);

  name = fetch (match, GROUP_FUNCTION);
  upper = g_ascii_strup (name, -1);
  return g_hash_table_contains (self->unknown, name) ||
         (self->has_doubts && g_strv_contains (roaming_functions, upper));
}

static gboolean
is_doubtful (const Tracer *self, const SbSheet *sheet, const SbFormula *formula)
{
  const SbFormula *model = formula->model > 0
                               ? &g_array_index (sheet->formulas, SbFormula, formula->model - 1)
                               : formula;
  gint64 by[] = { (gint64) formula->column - model->column, (gint64) formula->row - model->row };
  g_autoptr (GMatchInfo) match = NULL;

  /* A formula that was filled cannot be calculated once its model is frozen. */
  if (model->is_doubtful)
    return TRUE;

  for (g_regex_match (self->token, model->text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    if (is_doubtful_token (self, match, sheet, by))
      return TRUE;

  return FALSE;
}

static void
mark (Tracer *self, const SbSheet *sheet, SbFormula *formula)
{
  GArray *marks = find_columns (self, sheet->name);

  formula->is_doubtful = self->has_doubts = TRUE;
  g_array_set_size (marks, MAX (marks->len, formula->right + 1));
  for (guint i = formula->column; i <= formula->right; i++)
    {
      Span *rows = &g_array_index (marks, Span, i);

      rows->start = rows->end > 0 ? MIN (rows->start, formula->row) : formula->row;
      rows->end = MAX (rows->end, formula->bottom + 1);
    }
}

/* Returns: whether it marked any. */
static gboolean
spread (Tracer *self)
{
  gboolean has_marked = FALSE;

  for (guint i = 0; i < self->book->sheets->len; i++)
    {
      const SbSheet *sheet = self->book->sheets->pdata[i];
      SbFormula *formulas = (SbFormula *) sheet->formulas->data;

      for (guint j = 0; j < sheet->formulas->len; j++)
        if (!formulas[j].is_doubtful && is_doubtful (self, sheet, &formulas[j]))
          {
            mark (self, sheet, &formulas[j]);
            has_marked = TRUE;
          }
    }

  return has_marked;
}

static void
add_sheet (Tracer *self, const SbSheet *sheet)
{
  const SbFormula *formulas = (SbFormula *) sheet->formulas->data;

  g_hash_table_insert (self->sheets, g_utf8_strdown (sheet->name, -1),
                       g_array_new (FALSE, TRUE, sizeof (Span)));
  for (guint i = 0; i < sheet->formulas->len; i++)
    if (formulas[i].model == 0)
      collect_functions (self, formulas[i].text);
}

static gboolean
calls_unknown (const Tracer *self, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (self->token, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *name = fetch_function (match);

      if (name != NULL && g_hash_table_contains (self->unknown, name))
        return TRUE;
    }

  return FALSE;
}

const SbFormula *
sb_sheet_find_doubtful (const SbSheet *sheet)
{
  for (guint i = 0; i < sheet->formulas->len; i++)
    if (g_array_index (sheet->formulas, SbFormula, i).is_doubtful)
      return &g_array_index (sheet->formulas, SbFormula, i);

  return NULL;
}

void
sb_book_mark_doubts (SbBook *book, const SbSource *source)
{
  g_autoptr (GRegex) token =
      g_regex_new (TOKEN, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
  g_autoptr (GHashTable) unknown = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) sheets =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  Tracer self = { book, token, unknown, sheets };

  for (guint i = 0; i < book->sheets->len; i++)
    add_sheet (&self, book->sheets->pdata[i]);
  collect_functions (&self, book->definitions->str);
  sb_remove_known_functions (unknown, source);

  self.has_doubts = calls_unknown (&self, book->definitions->str);
  for (guint pass = 1; g_hash_table_size (unknown) > 0 && spread (&self); pass++)
    self.doubts_all_references = pass >= MAX_PASSES;
}
