/* SPDX-License-Identifier: MIT */

/* writeTable, and conversion from one kind of table to another. */

#include "document/table/formats.h"
#include "document/table/replace.h"
#include "document/table/rows.h"
#include "document/table/table.h"
#include "document/table/writer.h"

static gboolean
save (SbBook *book, SbJob *job, const char *named_after, const char *format, GError **error)
{
  g_autofree char *name = sb_name_after (named_after, format);
  g_autoptr (GBytes) workbook = NULL;
  gboolean is_saved = g_str_equal (format, "xlsx")
                          ? (workbook = sb_xlsx_write (book, error)) != NULL &&
                                sb_workbook_save (job, name, workbook, book, error)
                          : sb_csv_write (book, g_str_equal (format, "tsv") ? '\t' : ',',
                                          sb_host->create_output (job->call, name), error);

  sb_book_report (book, job);
  return is_saved;
}

/* Takes the options of the call, or of one of its sheets. */
static SbLayout
read_layout (SbJson options)
{
  SbLayout layout;

  sb_json_unpack (options, "rows", &layout.rows, "formats", &layout.formats, "widths",
                  &layout.widths, "charts", &layout.charts, "freezeHeader", &layout.freezes_header,
                  NULL);
  return layout;
}

static gboolean
has_layout (const SbLayout *layout)
{
  return layout->formats.text != NULL || layout->widths.text != NULL ||
         layout->charts.text != NULL || layout->freezes_header.text != NULL;
}

static gboolean
add_sheet (SbBook *book, SbJson options, GError **error)
{
  guint index = book->sheets->len;
  g_autofree char *name =
      sb_json_get_string (options, "name") ?: g_strdup_printf ("Sheet%u", index + 1);
  SbSheet *sheet;

  if (sb_book_find_sheet (book, name, NULL) != NULL)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "Two sheets are called \"%s\". Give each a name of its own: case does not count.", name);

  sheet = sb_book_add_sheet (book, name, FALSE);
  sheet->layout = read_layout (options);
  if (sb_sheet_add_rows (book, sheet, sheet->layout.rows, error))
    return TRUE;

  g_prefix_error (error, "sheets[%u].", index);
  return FALSE;
}

static gboolean
add_sheets (SbBook *book, SbJob *job, GError **error)
{
  const char *name = sb_host->get_string (job->call, "sheet");
  SbJson sheets = sb_json_get (job->options, "sheets"), options;
  SbLayout layout = read_layout (job->options);

  if ((layout.rows.text == NULL) == (sheets.text == NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "Give either rows, or for several sheets, sheets.");
  if (sheets.text == NULL)
    {
      sb_book_add_sheet (book, name ?: "Sheet1", FALSE)->layout = layout;
      return sb_sheet_add_rows (book, book->chosen, layout.rows, error);
    }
  if (name != NULL || has_layout (&layout))
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "With sheets, each one has its own name, formats, widths, freezeHeader and charts. Move them there.");

  for (SbJsonIter iter = sb_json_iter (sheets); sb_json_next (&iter, NULL, &options);)
    if (!add_sheet (book, options, error))
      return FALSE;

  return TRUE;
}

/* Returns: (nullable): something in the call that only a workbook can hold. */
static const char *
find_excess (const SbBook *book, SbJob *job)
{
  const SbSheet *sheet = book->chosen;

  if (sb_json_get (job->options, "sheets").text != NULL)
    return "sheets";
  if (sheet->layout.charts.text != NULL)
    return "charts";
  if (has_layout (&sheet->layout) || sb_sheet_has_formats (sheet))
    return "formats, widths or a frozen header";
  return sb_sheet_has_formulas (sheet) ? "formulas" : NULL;
}

gboolean
sb_method_write_table (SbJob *job, GError **error)
{
  const char *format = sb_host->get_string (job->call, "format") ?: "xlsx";
  g_autoptr (SbBook) book = sb_book_new ("The workbook");
  const char *excess;

  book->flags = SB_BOOK_ALL_SHEETS;
  if (!add_sheets (book, job, error))
    return FALSE;
  if (!g_str_equal (format, "xlsx") && (excess = find_excess (book, job)) != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A CSV or TSV cannot have %s. Write XLSX, or give only rows of values.",
                    excess);

  return save (book, job, "table", format, error);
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
