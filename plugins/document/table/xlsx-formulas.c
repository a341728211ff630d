/* SPDX-License-Identifier: MIT */

/* Writes formulas. Nothing here calculates them, and the 0 that libxlsxwriter would save as their
 * value would be read as the result. */

#include "document/package.h"
#include "document/table/archive.h"
#include "document/table/formats.h"
#include "document/table/writer.h"

/* Those that may give several cells. */
static const char *const array_functions[] = {
  "ANCHORARRAY", "BYCOL",     "BYROW",     "CHOOSECOLS", "CHOOSEROWS", "DROP",    "EXPAND",
  "FILTER",      "FREQUENCY", "GROUPBY",   "GROWTH",     "HSTACK",     "LINEST",  "LOGEST",
  "MAKEARRAY",   "MAP",       "MINVERSE",  "MMULT",      "MUNIT",      "PIVOTBY", "RANDARRAY",
  "REDUCE",      "SCAN",      "SEQUENCE",  "SORT",       "SORTBY",     "TAKE",    "TEXTSPLIT",
  "TOCOL",       "TOROW",     "TRANSPOSE", "TREND",      "UNIQUE",     "VSTACK",  "WRAPCOLS",
  "WRAPROWS",    NULL,
};

/* Those that take a range as it is. Any other works on each of its cells, as LEN(A1:A9) does. */
static const char *const range_functions[] = {
  "AGGREGATE", "AND",    "AVERAGE",    "AVERAGEIF",  "AVERAGEIFS", "COLUMNS", "CONCAT",  "CORREL",
  "COUNT",     "COUNTA", "COUNTBLANK", "COUNTIF",    "COUNTIFS",   "HLOOKUP", "INDEX",   "IRR",
  "LARGE",     "LOOKUP", "MATCH",      "MAX",        "MAXIFS",     "MEDIAN",  "MIN",     "MINIFS",
  "NPV",       "OR",     "PRODUCT",    "RANK",       "ROWS",       "SMALL",   "STDEV",   "SUBTOTAL",
  "SUM",       "SUMIF",  "SUMIFS",     "SUMPRODUCT", "TEXTJOIN",   "VLOOKUP", "XLOOKUP", NULL,
};

static gboolean
is_among (const char *const *functions, const SbLexeme *lexeme)
{
  g_autofree char *name = lexeme->kind == SB_LEXEME_FUNCTION ? sb_lexeme_dup_name (lexeme) : NULL;
  const char *dot = name != NULL ? strrchr (name, '.') : NULL;

  return name != NULL && g_strv_contains (functions, dot != NULL ? dot + 1 : name);
}

static gboolean
is_whole_argument (const SbLexeme *lexeme, char before)
{
  char after = lexeme->end[strspn (lexeme->end, " \r\n")];

  return (before == '(' || before == ',') && (after == ',' || after == ')');
}

/* In an ordinary formula, SUM(A1:A9*B1:B9) would take only the cells in the formula's own row. An
 * array formula is right in any case, but some programs cannot edit it. */
static gboolean
needs_array (const char *formula)
{
  g_autoptr (GByteArray) takes_ranges = g_byte_array_new (); /* of each open bracket */
  char before = '=';

  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    {
      gboolean is_taken = takes_ranges->len > 0 && takes_ranges->data[takes_ranges->len - 1];

      if (is_among (array_functions, &lexeme) ||
          (lexeme.kind == SB_LEXEME_REFERENCE && lexeme.is_range &&
           !(is_taken && is_whole_argument (&lexeme, before))))
        return TRUE;

      if (lexeme.kind != SB_LEXEME_SPACE)
        before = lexeme.end[-1];
      if (lexeme.end[-1] == '(')
        g_byte_array_append (takes_ranges, &(guint8){ is_among (range_functions, &lexeme) }, 1);
      else if (lexeme.end[-1] == ')' && takes_ranges->len > 0)
        g_byte_array_set_size (takes_ranges, takes_ranges->len - 1);
    }

  return FALSE;
}

static gboolean
check_lexeme (const SbBook *book, const SbLexeme *lexeme, GError **error)
{
  g_autofree char *sheets = sb_lexeme_dup_sheet (lexeme);
  g_auto (GStrv) names = sheets != NULL ? g_strsplit (sheets, ":", 2) : NULL;

  if (lexeme->kind == SB_LEXEME_COLUMNS)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The formula names a table's column, and a new workbook has no tables. Give a "
                    "range, such as B2:B9.");

  for (char **name = names; name != NULL && *name != NULL; name++)
    if (sb_book_find_sheet (book, *name, error) == NULL)
      return FALSE;

  return TRUE;
}

gboolean
sb_xlsx_write_formula (const SbBook *book, const SbCell *cell, lxw_worksheet *worksheet,
                       lxw_format *format, gboolean *is_array, GError **error)
{
  /* libxlsxwriter takes the braces off a formula that has them at its ends. */
  gboolean has_braces = cell->text[0] == '{' || g_str_has_suffix (cell->text, "}");
  g_autofree char *wrapped = has_braces ? g_strdup_printf ("(%s)", cell->text) : NULL;

  for (SbLexeme lexeme = { .end = cell->text }; sb_formula_next (&lexeme);)
    if (!check_lexeme (book, &lexeme, error))
      return FALSE;

  if (!has_braces && !needs_array (cell->text))
    return sb_xlsx_check_status (
        worksheet_write_formula_str (worksheet, cell->row, cell->column, cell->text, format, ""),
        error);

  *is_array = TRUE;
  return sb_xlsx_check_status (worksheet_write_dynamic_formula (worksheet, cell->row, cell->column,
                                                                wrapped ?: cell->text, format),
                               error);
}

/* Adds the name of the sheet's part to @parts, and its new text. */
static gboolean
add_without_zeros (SbPackage *package, guint number, GPtrArray *parts, GError **error)
{
  char *part = g_strdup_printf ("xl/worksheets/sheet%u.xml", number);
  g_autoptr (GBytes) old = sb_package_load (package, part, error);
  g_autoptr (GRegex) zero = g_regex_new ("(?<=</f>)<v>0</v>", G_REGEX_RAW, 0, NULL);
  char *text = old != NULL
                   ? g_regex_replace_literal (zero, g_bytes_get_data (old, NULL),
                                              (gssize) g_bytes_get_size (old), 0, "", 0, error)
                   : NULL;

  g_ptr_array_add (parts, part);
  g_ptr_array_add (parts, text);
  return text != NULL;
}

GBytes *
sb_xlsx_drop_zeros (GBytes *workbook, const GArray *numbers, GError **error)
{
  SbSource source = { .path = (char *) "The workbook", .fd = -1, .bytes = workbook };
  g_autoptr (SbPackage) package = sb_package_open (&source, error);
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  gboolean ok = package != NULL;
  GBytes *bytes = NULL;

  for (guint i = 0; ok && i < numbers->len; i++)
    ok = add_without_zeros (package, g_array_index (numbers, guint, i), parts, error);

  g_ptr_array_add (parts, NULL);
  if (ok && (bytes = sb_archive_write (workbook, (const char *const *) parts->pdata)) == NULL)
    sb_xlsx_check_status (LXW_ERROR_ZIP_FILE_OPERATION, error);
  return bytes;
}
