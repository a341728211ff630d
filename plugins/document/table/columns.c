/* SPDX-License-Identifier: MIT */

/* Finds the columns that a call names, and reads their formats and widths. */

#include "document/table/date-format.h"
#include "document/table/writer.h"

#define MAX_WIDTH 255 /* Excel's */
#define MAX_LISTED_HEADERS 30

SbRow
sb_sheet_get_header (const SbSheet *sheet)
{
  guint index = sb_sheet_find_header (sheet);
  SbRow row = { 0 };

  while (sb_sheet_next_row (sheet, &row) && row.index < index)
    continue;
  for (guint i = 0; i < row.count; i++)
    if (row.cells[i].type == SB_CELL_TEXT)
      return row;

  return (SbRow){ .index = index };
}

gboolean
sb_sheet_lacks_rows (const SbSheet *sheet)
{
  SbRow header = sb_sheet_get_header (sheet);

  return sheet->layout.rows.text != NULL && sheet->height <= header.index + (header.count > 0);
}

gboolean
sb_sheet_has_formats (const SbSheet *sheet)
{
  return sb_json_count (sheet->layout.formats) > 0 || g_hash_table_size (sheet->displays) > 0;
}

static gboolean
fail_column (const SbSheet *sheet, const char *key, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL), text = g_string_new (NULL);
  g_autofree char *shown = sb_excerpt (key);
  g_autofree char *last = sb_cell_name (&(SbCell){ .column = MAX (sheet->width, 1) - 1 });
  SbRow header = sb_sheet_get_header (sheet);

  for (guint i = 0; i < MIN (header.count, MAX_LISTED_HEADERS); i++)
    {
      sb_cell_append_text (&header.cells[i], g_string_truncate (text, 0));
      sb_json_add_string (known, NULL, text->str);
    }

  return sb_fail (
      error, SB_ERROR_INVALID_ARGUMENTS,
      "The sheet \"%s\" has no column \"%s\". Give a letter up to %.*s, where its cells end, or one of "
      "its headers: %s.",
      sheet->name, shown, (int) strlen (last) - 1, last,
      known->len > 0 ? known->str : "it has none");
}

static guint
count_headers (const SbSheet *sheet, const char *key, guint *column)
{
  g_autoptr (GString) text = g_string_new (NULL);
  SbRow header = sb_sheet_get_header (sheet);
  guint count = 0;

  for (guint i = 0; i < header.count; i++)
    {
      sb_cell_append_text (&header.cells[i], g_string_truncate (text, 0));
      if (g_str_equal (text->str, key) && count++ == 0)
        *column = header.cells[i].column;
    }

  return count;
}

gboolean
sb_sheet_find_column (const SbSheet *sheet, const char *key, guint *column, GError **error)
{
  g_autofree char *address = g_strconcat (key, "1", NULL);
  guint count = count_headers (sheet, key, column);
  SbArea area;

  if (count > 0)
    return count == 1 ||
           sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The sheet \"%s\" has %u columns called \"%s\". Give a column's letter.",
                    sheet->name, count, key);

  /* A misspelt header such as QTY is the letter of a column too, but of a far one. */
  if (key[strspn (key, G_CSET_A_2_Z)] != '\0' || !sb_address_parse (address, NULL, &area) ||
      area.left > sheet->width)
    return fail_column (sheet, key, error);

  *column = area.left - 1;
  return TRUE;
}

char *
sb_format_code_read (SbJson value, GError **error)
{
  g_autofree char *code = sb_json_to_string (value);

  /* libxlsxwriter would cut it short. */
  if (code != NULL && strlen (code) >= LXW_FORMAT_FIELD_LEN)
    sb_fail (error, SB_ERROR_TOO_LARGE, "A number format has at most %d bytes.",
             LXW_FORMAT_FIELD_LEN - 1);
  else if (code != NULL && sb_format_code_is_valid (code))
    return g_steal_pointer (&code);
  else
    sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "%.*s is no number format. Give one of Excel's codes, such as \"#,##0.00\", \"0%%\" or "
        "\"yyyy-mm-dd\", with any words in it between double quotes.",
        value.length <= 300 ? (int) value.length : 0, value.text);
  return NULL;
}

static gboolean
set_format (SbColumn *column, SbJson value, GError **error)
{
  g_free (column->code);
  column->code = sb_format_code_read (value, error);
  return column->code != NULL;
}

static gboolean
set_width (SbColumn *column, SbJson value, GError **error)
{
  column->width = sb_json_to_double (value, 0);
  return (column->width >= 1 && column->width <= MAX_WIDTH) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "A width is a number of characters from 1 to %d.", MAX_WIDTH);
}

static gboolean
set_each (const SbSheet *sheet, GArray *columns, const char *option, SbJson values,
          gboolean (*set) (SbColumn *column, SbJson value, GError **error), GError **error)
{
  SbJson quoted_key, value;

  for (SbJsonIter iter = sb_json_iter (values); sb_json_next (&iter, &quoted_key, &value);)
    {
      g_autofree char *key = sb_json_to_string (quoted_key);
      guint index = 0;

      /* A report may have no rows today, and objects then make no header. */
      if (sheet->height > 0 && !(sb_sheet_find_column (sheet, key, &index, error) &&
                                 set (&g_array_index (columns, SbColumn, index), value, error)))
        {
          g_prefix_error (error, "%s: ", option);
          return FALSE;
        }
      if (set == set_format && count_headers (sheet, key, &index) > 0)
        g_array_index (columns, SbColumn, index).is_by_header = TRUE;
    }

  return TRUE;
}

static void
column_clear (gpointer column)
{
  g_free (((SbColumn *) column)->code);
}

GArray *
sb_sheet_list_columns (const SbSheet *sheet, GError **error)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, TRUE, sizeof (SbColumn));

  g_array_set_clear_func (columns, column_clear);
  g_array_set_size (columns, sheet->width);
  return set_each (sheet, columns, "formats", sheet->layout.formats, set_format, error) &&
                 set_each (sheet, columns, "widths", sheet->layout.widths, set_width, error)
             ? g_steal_pointer (&columns)
             : NULL;
}
