/* SPDX-License-Identifier: MIT */

/* writeTable, and conversion from one kind of table to another. */

#include "document/table/formats.h"
#include "document/table/table.h"
#include "document/table/values.h"

static gboolean
save (SbBook *book, SbJob *job, const char *named_after, const char *format, GError **error)
{
  g_autofree char *name = sb_name_after (named_after, format);
  sunaba_output *output = sb_host->create_output (job->call, name);
  gboolean is_saved =
      g_str_equal (format, "xlsx")
          ? sb_xlsx_write (book, output, error)
          : sb_csv_write (book, g_str_equal (format, "tsv") ? '\t' : ',', output, error);

  sb_book_report (book, job);
  return is_saved;
}

static gboolean
add_value (SbBook *book, SbCell cell, SbJson value, guint index, GError **error)
{
  SbJsonType type = sb_json_type (value);
  g_autofree char *text = sb_json_to_string (value);

  if (type == SB_JSON_NULL)
    return TRUE;
  if (type == SB_JSON_ARRAY || type == SB_JSON_OBJECT)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "rows[%u] has a list or an object in column %u. A cell is text, a number, a "
                    "boolean, a Date or null.",
                    index, cell.column + 1U);

  if (type == SB_JSON_STRING)
    {
      cell.type = sb_date_is_iso (text) ? SB_CELL_DATE : SB_CELL_TEXT;
      cell.text = sb_book_keep (book, text);
    }
  else
    {
      cell.type = type == SB_JSON_NUMBER ? SB_CELL_NUMBER : SB_CELL_BOOLEAN;
      cell.number = sb_json_to_double (value, sb_json_is_true (value));
    }
  return sb_book_add_cell (book, book->chosen, cell, error);
}

/* A key that is new gets the next column, and a cell in the header. */
static gboolean
find_column (SbBook *book, GHashTable *columns, SbJson key, guint *column, GError **error)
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
  return sb_book_add_cell (book, book->chosen, cell, error);
}

static gboolean
add_row (SbBook *book, GHashTable *columns, SbJson row, guint index, GError **error)
{
  gboolean has_keys = sb_json_type (row) == SB_JSON_OBJECT;
  SbJsonIter iter = sb_json_iter (row);
  SbJson key, value;

  for (guint column = 0; sb_json_next (&iter, &key, &value); column++)
    if ((has_keys && !find_column (book, columns, key, &column, error)) ||
        !add_value (book, (SbCell){ .row = index + has_keys, .column = column }, value, index,
                    error))
      return FALSE;

  return TRUE;
}

static gboolean
add_rows (SbBook *book, SbJson rows, GError **error)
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
      if (!add_row (book, columns, row, index, error))
        return FALSE;
    }

  sb_book_sort (book);
  return TRUE;
}

gboolean
sb_method_write_table (SbJob *job, GError **error)
{
  g_autoptr (SbBook) book = sb_book_new ("The table");

  sb_book_add_sheet (book, sb_host->get_string (job->call, "sheet"), FALSE);
  return add_rows (book, sb_json_get (job->options, "rows"), error) &&
         save (book, job, "table", sb_host->get_string (job->call, "format") ?: "xlsx", error);
}

static void
note_other_sheets (SbBook *book)
{
  g_autoptr (GString) others = g_string_new (NULL);

  for (guint i = 0; i < book->sheets->len; i++)
    if (book->sheets->pdata[i] != book->chosen)
      sb_json_add_string (others, NULL, ((SbSheet *) book->sheets->pdata[i])->name);

  if (others->len > 0)
    sb_book_note (book,
                  "Only the sheet \"%s\" was converted. Left out: %s. Give sheet for another.",
                  book->chosen->name, others->str);
}

gboolean
sb_table_convert (const SbSource *source, const char *format, GError **error)
{
  gboolean is_workbook = source->format == SB_FORMAT_XLSX || source->format == SB_FORMAT_ODS;
  gboolean stays_workbook = is_workbook && g_str_equal (format, "xlsx");
  gboolean wants_all = stays_workbook && sb_json_get (source->job->options, "sheet").text == NULL;
  g_autoptr (SbBook) book = sb_book_read (source, wants_all ? SB_BOOK_ALL_SHEETS : 0, error);

  if (book == NULL)
    return FALSE;

  if (!wants_all)
    note_other_sheets (book);
  if (stays_workbook)
    sb_book_note (book, "The values were copied, without formulas, formatting or charts.");
  return save (book, source->job, source->path, format, error);
}
