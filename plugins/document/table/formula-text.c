/* SPDX-License-Identifier: MIT */

#include "document/table/formula-text.h"

#include "document/table/sheet.h"
#include "document/table/values.h"

#define SPACES " \t\r\n"

static const char *const errors[] = {
  "#NULL!",  "#DIV/0!", "#VALUE!", "#REF!",     "#NAME?",    "#NUM!",     "#N/A",   "#GETTING_DATA",
  "#SPILL!", "#CALC!",  "#FIELD!", "#BLOCKED!", "#CONNECT!", "#UNKNOWN!", "#BUSY!",
};

/* Each skip_…() and read_…() returns the end of what starts at @p, or NULL if that is not there. */

static gboolean
is_in_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '.' || c == '\\' || c == '?' || (guchar) c >= 0x80;
}

static const char *
skip_word (const char *p)
{
  const char *start = p;

  while (is_in_word (*p))
    p++;
  return p > start ? p : NULL;
}

static const char *
skip_quoted (const char *p)
{
  const char quote = *p;

  while (p != NULL && *p == quote)
    if ((p = strchr (p + 1, quote)) != NULL)
      p++;
  return p;
}

/* In a column's name, an apostrophe escapes the next character. */
static const char *
skip_brackets (const char *p)
{
  for (guint depth = 0; *p != '\0'; p++)
    if (*p == '\'' && p[1] != '\0')
      p++;
    else if (*p == '[')
      depth++;
    else if (*p == ']' && --depth == 0)
      return p + 1;

  return NULL;
}

static const char *
skip_number (const char *p)
{
  const char *end = p + strspn (p, SB_DIGITS);

  if (*end == '.' && (end > p || g_ascii_isdigit (end[1])))
    end += 1 + strspn (end + 1, SB_DIGITS);
  if (end > p && g_ascii_toupper (*end) == 'E')
    {
      const char *digits = end + 1 + (end[1] == '+' || end[1] == '-');

      if (g_ascii_isdigit (*digits))
        end = digits + strspn (digits, SB_DIGITS);
    }
  return end > p ? end : NULL;
}

static const char *
skip_error (const char *p)
{
  for (gsize i = 0; *p == '#' && i < G_N_ELEMENTS (errors); i++)
    if (g_ascii_strncasecmp (p, errors[i], strlen (errors[i])) == 0)
      return p + strlen (errors[i]);

  return NULL;
}

static const char *
read_corner (const char *p, SbCorner *corner)
{
  const char *digits;

  *corner = (SbCorner){ 0 };
  corner->is_column_fixed = *p == '$' && g_ascii_isalpha (p[1]);
  for (p += corner->is_column_fixed; g_ascii_isalpha (*p); p++)
    if ((corner->column = corner->column * 26 + g_ascii_toupper (*p) - 'A' + 1) >
        SB_SHEET_MAX_COLUMNS)
      return NULL;

  corner->is_row_fixed = *p == '$' && g_ascii_isdigit (p[1]);
  for (digits = p += corner->is_row_fixed; g_ascii_isdigit (*p); p++)
    if ((corner->row = corner->row * 10 + *p - '0') > SB_SHEET_MAX_ROWS)
      return NULL;

  /* LOG10( is a function, and A1! a sheet. */
  if (is_in_word (*p) || *p == '(' || *p == '!' || *p == '[')
    return NULL;
  return (p > digits ? corner->row : corner->column) > 0 ? p : NULL;
}

static const char *
read_reference (const char *p, SbLexeme *lexeme)
{
  const SbCorner *from = &lexeme->from, *to = &lexeme->to;
  const char *middle = read_corner (p, &lexeme->from);
  const char *end = middle != NULL && *middle == ':' ? read_corner (middle + 1, &lexeme->to) : NULL;

  lexeme->is_range =
      end != NULL && (from->row > 0) == (to->row > 0) && (from->column > 0) == (to->column > 0);
  if (lexeme->is_range)
    return end;

  lexeme->to = *from;
  return from->row > 0 && from->column > 0 ? middle : NULL;
}

/* Sales!, 'My sheet'!, May:June!, [1]Sales! or [1]! */
static const char *
skip_sheet (const char *p)
{
  const char *name = *p == '[' ? skip_brackets (p) : p;
  const char *end = *p == '\'' ? skip_quoted (p) : name != NULL ? skip_word (name) ?: name : NULL;
  SbCorner corner;

  if (end != NULL && end > p && *end == ':' && *p != '\'' &&
      (read_corner (p, &corner) == NULL || corner.row == 0))
    end = skip_word (end + 1);
  return end != NULL && end > p && *end == '!' ? end + 1 : NULL;
}

static SbLexemeKind
read_body (SbLexeme *lexeme)
{
  const char *p = lexeme->body, *word = skip_word (p) ?: p;

  if ((lexeme->end = read_reference (p, lexeme)) != NULL)
    return SB_LEXEME_REFERENCE;
  if ((lexeme->end = *p == '"' ? skip_quoted (p) : skip_number (p) ?: skip_error (p)) != NULL)
    return SB_LEXEME_CONSTANT;
  if (*word == '[' && (lexeme->end = skip_brackets (word)) != NULL)
    return SB_LEXEME_COLUMNS;
  if (*word == '[' || *p == '"' || (*p == '\'' && skip_quoted (p) == NULL))
    {
      lexeme->end = p + strlen (p);
      return SB_LEXEME_UNCLOSED;
    }

  lexeme->end = word + (*word == '(');
  if (word > p)
    return *word == '(' ? SB_LEXEME_FUNCTION : SB_LEXEME_NAME;
  if ((lexeme->end = p + strspn (p, SPACES)) > p)
    return SB_LEXEME_SPACE;

  lexeme->end = p + (*p != '\0');
  lexeme->end += (*p == '<' && p[1] == '>') || ((*p == '<' || *p == '>') && p[1] == '=');
  return SB_LEXEME_SIGN;
}

gboolean
sb_formula_next (SbLexeme *lexeme)
{
  if (*lexeme->end == '\0')
    return FALSE;

  lexeme->start = lexeme->end;
  lexeme->body = skip_sheet (lexeme->start) ?: lexeme->start;
  lexeme->kind = read_body (lexeme);
  return TRUE;
}

static char *
unquote (const char *start, const char *end)
{
  GString *bare;

  if (end - start < 2 || *start != '\'' || end[-1] != '\'')
    return g_strndup (start, end - start);

  bare = g_string_new_len (start + 1, end - start - 2);
  g_string_replace (bare, "''", "'", 0);
  return g_string_free (bare, FALSE);
}

char *
sb_lexeme_dup_sheet (const SbLexeme *lexeme)
{
  return lexeme->body > lexeme->start ? unquote (lexeme->start, lexeme->body - 1) : NULL;
}

char *
sb_lexeme_dup_name (const SbLexeme *lexeme)
{
  return g_strndup (lexeme->body, (skip_word (lexeme->body) ?: lexeme->body) - lexeme->body);
}

static void
append_corner (GString *out, SbCorner corner)
{
  char text[sizeof "$XFD$1048576" * 2], *end = text + sizeof text, *p = end;

  for (guint rest = corner.row; rest > 0; rest /= 10)
    *--p = (char) ('0' + rest % 10);
  if (corner.is_row_fixed)
    *--p = '$';
  for (guint rest = corner.column; rest > 0; rest = (rest - 1) / 26)
    *--p = (char) ('A' + (rest - 1) % 26);
  if (corner.is_column_fixed)
    *--p = '$';
  g_string_append_len (out, p, end - p);
}

static gboolean
is_same_place (SbCorner a, SbCorner b)
{
  return a.row == b.row && a.column == b.column;
}

static void
append_changed (GString *out, SbLexeme old, SbReferenceFunc *change, gpointer user_data)
{
  SbLexeme new = old;

  g_string_append_len (out, old.start, old.body - old.start);
  if (!change (&new, user_data))
    g_string_append (out, "#REF!");
  else if (is_same_place (new.from, old.from) && is_same_place (new.to, old.to))
    g_string_append_len (out, old.body, old.end - old.body);
  else
    {
      append_corner (out, new.from);
      if (new.is_range || !is_same_place (new.from, new.to))
        append_corner (g_string_append_c (out, ':'), new.to);
    }
}

char *
sb_formula_map (const char *formula, SbReferenceFunc *change, gpointer user_data)
{
  GString *out = g_string_new (NULL);

  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    if (lexeme.kind == SB_LEXEME_REFERENCE)
      append_changed (out, lexeme, change, user_data);
    else
      g_string_append_len (out, lexeme.start, lexeme.end - lexeme.start);

  return g_string_free (out, FALSE);
}

/* Both counts are powers of two, so that a step back wraps as it should. */
static void
shift_corner (SbCorner *corner, const int by[2])
{
  if (corner->row > 0 && !corner->is_row_fixed)
    corner->row = (corner->row - 1 + (guint) by[0]) % SB_SHEET_MAX_ROWS + 1;
  if (corner->column > 0 && !corner->is_column_fixed)
    corner->column = (corner->column - 1 + (guint) by[1]) % SB_SHEET_MAX_COLUMNS + 1;
}

static gboolean
shift_reference (SbLexeme *reference, gpointer by)
{
  shift_corner (&reference->from, by);
  shift_corner (&reference->to, by);
  return TRUE;
}

char *
sb_formula_shift (const char *formula, int rows, int columns)
{
  return sb_formula_map (formula, shift_reference, (int[]){ rows, columns });
}

SbArea
sb_lexeme_get_area (const SbLexeme *reference)
{
  SbCorner from = reference->from, to = reference->to;

  return (SbArea){ MIN (from.row, to.row) ?: 1, MIN (from.column, to.column) ?: 1,
                   MAX (from.row, to.row) ?: SB_SHEET_MAX_ROWS,
                   MAX (from.column, to.column) ?: SB_SHEET_MAX_COLUMNS };
}

gboolean
sb_address_parse (const char *text, char **sheet, SbArea *area)
{
  const char *mark = strrchr (text, '!');
  SbLexeme reference = { 0 };
  const char *end = read_reference (mark != NULL ? mark + 1 : text, &reference);

  if (end == NULL || *end != '\0' || (mark != NULL && (sheet == NULL || mark == text)))
    return FALSE;

  if (sheet != NULL)
    *sheet = mark != NULL ? unquote (text, mark) : NULL;
  *area = sb_lexeme_get_area (&reference);
  return TRUE;
}

void
sb_address_append_cell (GString *out, guint row, guint column)
{
  append_corner (out, (SbCorner){ row, column });
}

/* A name that could be read as an address, in either style, needs quotes too. */
static void
append_sheet (GString *out, const char *sheet)
{
  g_autoptr (GString) escaped = g_string_new (sheet);

  g_string_replace (escaped, "'", "''", 0);
  if (g_regex_match_simple ("\\A(?!([A-Z]{1,3}\\d+|(R\\d*)?(C\\d*)?)\\z)[\\pL_][\\pL\\d_.]*\\z",
                            sheet, G_REGEX_CASELESS, 0))
    g_string_append_printf (out, "%s!", sheet);
  else
    g_string_append_printf (out, "'%s'!", escaped->str);
}

char *
sb_address_format (const char *sheet, SbArea area)
{
  GString *out = g_string_new (NULL);

  if (sheet != NULL)
    append_sheet (out, sheet);
  sb_address_append_cell (out, area.top, area.left);
  if (area.bottom != area.top || area.right != area.left)
    sb_address_append_cell (g_string_append_c (out, ':'), area.bottom, area.right);
  return g_string_free (out, FALSE);
}
