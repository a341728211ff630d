/* SPDX-License-Identifier: MIT */

#include "document/table/rows.h"

#include "document/table/values.h"
#include "document/table/writer.h"

static gboolean
fail_shape (GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "A cell is text, a number, a boolean, a Date, null, or one of {formula}, {date} "
                  "and {value}, which may have a format too.");
}

static gboolean
read_plain (SbBook *book, SbJson value, SbCell *cell)
{
  SbJsonType type = sb_json_type (value);
  g_autofree char *text = sb_json_to_string (value);

  if (type == SB_JSON_NUMBER || type == SB_JSON_BOOLEAN)
    {
      cell->type = type == SB_JSON_NUMBER ? SB_CELL_NUMBER : SB_CELL_BOOLEAN;
      cell->number = sb_json_to_double (value, sb_json_is_true (value));
      return TRUE;
    }

  cell->type = text != NULL && sb_date_is_iso (text) ? SB_CELL_DATE : SB_CELL_TEXT;
  cell->text = text != NULL ? sb_book_keep (book, text) : "";
  return type == SB_JSON_STRING || type == SB_JSON_NULL;
}

static gboolean
read_formula (SbBook *book, SbJson value, SbCell *cell, GError **error)
{
  g_autofree char *typed = sb_json_to_string (value);
  g_autofree char *stored = NULL;

  if (typed == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "A formula is text, such as \"B2*2\".");
  if ((stored = sb_formula_to_stored (typed, error)) == NULL)
    return FALSE;

  cell->type = SB_CELL_FORMULA;
  cell->text = sb_book_keep (book, stored);
  return TRUE;
}

static gboolean
read_date (SbBook *book, SbJson value, SbCell *cell, GError **error)
{
  g_autofree char *text = sb_json_to_string (value) ?: g_strdup ("");
  g_autofree char *iso = NULL;
  SbMoment readings[2];

  if (sb_date_parse (text, readings) == SB_READING_CERTAIN)
    iso = sb_date_format (&readings[0]);
  else if (g_regex_match_simple ("\\A\\d{1,6}:[0-5]\\d(:[0-5]\\d(\\.\\d{1,3})?)?\\z", text,
                                 G_REGEX_RAW, 0))
    iso = g_strconcat (text, strchr (text, ':') == strrchr (text, ':') ? ":00" : "", NULL);
  if (iso == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A date is a Date, or text such as \"2024-01-05\", \"2024-01-05T10:30:00\" or "
                    "\"10:30\".");

  cell->type = SB_CELL_DATE;
  cell->text = sb_book_keep (book, iso);
  return TRUE;
}

static gboolean
read_object (SbBook *book, SbSheet *sheet, SbJson object, SbCell *cell, GError **error)
{
  g_autofree char *code = NULL;
  SbJson formula, date, value, format;

  sb_json_unpack (object, "formula", &formula, "date", &date, "value", &value, "format", &format,
                  NULL);
  if ((formula.text != NULL) + (date.text != NULL) + (value.text != NULL) != 1 ||
      sb_json_count (object) != 1U + (format.text != NULL))
    return fail_shape (error);
  if (format.text != NULL && (code = sb_format_code_read (format, error)) == NULL)
    return FALSE;
  if (code != NULL)
    sb_sheet_set_display (sheet, cell, g_string_chunk_insert_const (book->strings, code));

  if (formula.text != NULL)
    return read_formula (book, formula, cell, error);
  return date.text != NULL ? read_date (book, date, cell, error)
                           : read_plain (book, value, cell) || fail_shape (error);
}

static gboolean
add_value (SbBook *book, SbSheet *sheet, SbCell cell, SbJson value, guint index, GError **error)
{
  if (sb_json_type (value) == SB_JSON_OBJECT
          ? read_object (book, sheet, value, &cell, error)
          : read_plain (book, value, &cell) || fail_shape (error))
    return sb_book_add_cell (book, sheet, cell, error);

  g_prefix_error (error, "rows[%u], column %u: ", index, cell.column + 1U);
  return FALSE;
}

/* A key that is new gets the next column, and a cell in the header. */
static gboolean
find_column (SbBook *book, SbSheet *sheet, GHashTable *columns, SbJson key, guint *column,
             GError **error)
{
  g_autofree char *name = sb_json_to_string (key);
  SbCell cell = { .column = g_hash_table_size (columns), .type = SB_CELL_TEXT };
  gpointer found;

  if (g_hash_table_lookup_extended (columns, name, NULL, &found))
    {
      *column = GPOINTER_TO_UINT (found);
      return TRUE;
    }

  *column = cell.column;
  cell.text = sb_book_keep (book, name);
  g_hash_table_insert (columns, (gpointer) cell.text, GUINT_TO_POINTER (*column));
  return sb_book_add_cell (book, sheet, cell, error);
}

static gboolean
add_row (SbBook *book, SbSheet *sheet, GHashTable *columns, SbJson row, guint index, GError **error)
{
  gboolean has_keys = sb_json_type (row) == SB_JSON_OBJECT;
  SbJsonIter iter = sb_json_iter (row);
  SbJson key, value;

  for (guint column = 0; sb_json_next (&iter, &key, &value); column++)
    if ((has_keys && !find_column (book, sheet, columns, key, &column, error)) ||
        !add_value (book, sheet, (SbCell){ .row = index + has_keys, .column = column }, value,
                    index, error))
      return FALSE;

  return TRUE;
}

gboolean
sb_sheet_add_rows (SbBook *book, SbSheet *sheet, SbJson rows, GError **error)
{
  g_autoptr (GHashTable) columns = g_hash_table_new (g_str_hash, g_str_equal);
  SbJsonIter iter = sb_json_iter (rows);
  SbJsonType kind = SB_JSON_ARRAY;
  SbJson row;

  for (guint index = 0; sb_json_next (&iter, NULL, &row); index++)
    {
      if (index == 0 && sb_json_type (row) == SB_JSON_OBJECT)
        kind = SB_JSON_OBJECT;
      if (sb_json_type (row) != kind)
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "rows[%u] is not %s. Give every row as a list of cells, or every row as "
                        "an object.",
                        index, kind == SB_JSON_ARRAY ? "a list" : "an object");
      if (!add_row (book, sheet, columns, row, index, error))
        return FALSE;
    }

  sb_book_sort (book);
  return TRUE;
}

gboolean
sb_sheet_has_formulas (const SbSheet *sheet)
{
  for (guint i = 0; i < sheet->cells->len; i++)
    if (g_array_index (sheet->cells, SbCell, i).type == SB_CELL_FORMULA)
      return TRUE;

  return FALSE;
}
