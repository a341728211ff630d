/* SPDX-License-Identifier: MIT */

/* Writes formulas. Nothing here calculates them, and the 0 that libxlsxwriter would save as their
 * value would be read as the result. */

#include "document/package.h"
#include "document/table/archive.h"
#include "document/table/formats.h"
#include "document/table/writer.h"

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

  if (!has_braces && !sb_formula_needs_array (cell->text, NULL))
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
