/* SPDX-License-Identifier: MIT */

#include "document/table/rows.h"

#include "document/table/given.h"
#include "document/table/values.h"

static gboolean
add_value (SbBook *book, SbSheet *sheet, SbCell cell, SbJson value, guint index, GError **error)
{
  g_auto (SbGivenCell) given = { 0 };

  if (!sb_given_cell_read (&given, value, "", error))
    {
      g_prefix_error (error, "rows[%u], column %u: ", index, cell.column + 1U);
      return FALSE;
    }

  cell.type = given.type == SB_CELL_TEXT && sb_date_is_iso (given.text) ? SB_CELL_DATE : given.type;
  if (given.text != NULL)
    cell.text = sb_book_keep (book, given.text);
  else
    cell.number = given.number;
  if (given.format != NULL)
    sb_sheet_set_display (sheet, &cell, g_string_chunk_insert_const (book->strings, given.format));

  return sb_book_add_cell (book, sheet, cell, error);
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
