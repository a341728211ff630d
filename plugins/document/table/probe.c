/* SPDX-License-Identifier: MIT */

/* Asks LibreOffice which functions it knows, with a workbook that calls each in a row of its own.
 * Called without arguments, one that it knows gives a value or another error than #NAME?. */

#include "document/office/soffice.h"
#include "document/table/archive.h"
#include "document/table/doubts.h"
#include "document/table/formats.h"

#define OOXML "http://schemas.openxmlformats.org/"
#define MAIN "xmlns='" OOXML "spreadsheetml/2006/main'"
#define RELATIONS OOXML "officeDocument/2006/relationships"
#define RELATE(type, target)                                                                       \
  "<Relationships xmlns='" OOXML                                                                   \
  "package/2006/relationships'><Relationship Id='r' Type='" RELATIONS "/" type "' Target='" target \
  "'/></Relationships>"
#define ODF "urn:oasis:names:tc:opendocument:xmlns:"
#define ODS_TYPE "application/vnd.oasis.opendocument.spreadsheet"

typedef struct
{
  const char *sheet; /* its part */
  const char *head, *before_name, *after_name, *tail;
  const char *parts[4][2]; /* the others' names and texts */
} Template;

static const Template xlsx = {
  "xl/sheet.xml",
  "<worksheet " MAIN "><sheetData>",
  "<row><c><f>",
  "()</f></c></row>",
  "</sheetData></worksheet>",
  {
      { "[Content_Types].xml",
        "<Types xmlns='" OOXML "package/2006/content-types'><Override PartName='/xl/workbook.xml' "
        "ContentType='application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml'/>"
        "</Types>" },
      { "_rels/.rels", RELATE ("officeDocument", "xl/workbook.xml") },
      { "xl/_rels/workbook.xml.rels", RELATE ("worksheet", "sheet.xml") },
      { "xl/workbook.xml", "<workbook " MAIN " xmlns:r='" RELATIONS "'><sheets>"
                           "<sheet name='A' sheetId='1' r:id='r'/></sheets></workbook>" },
  },
};

static const Template ods = {
  "content.xml",
  "<office:document-content xmlns:office='" ODF "office:1.0' xmlns:table='" ODF "table:1.0' "
  "xmlns:of='" ODF "of:1.2'><office:body><office:spreadsheet><table:table table:name='A'>",
  "<table:table-row><table:table-cell table:formula='of:=",
  "()'/></table:table-row>",
  "</table:table></office:spreadsheet></office:body></office:document-content>",
  {
      { "mimetype", ODS_TYPE },
      { "META-INF/manifest.xml",
        "<m:manifest xmlns:m='" ODF "manifest:1.0'><m:file-entry m:full-path='/' "
        "m:media-type='" ODS_TYPE "'/><m:file-entry m:full-path='content.xml' "
        "m:media-type='text/xml'/></m:manifest>" },
  },
};

/* A name has no character that XML would need escaped. */
static GBytes *
build_workbook (const Template *template, const char *const *names)
{
  g_autoptr (GString) sheet = g_string_new (template->head);
  const char *parts[2 * G_N_ELEMENTS (template->parts) + 3] = { template->sheet };

  for (; *names != NULL; names++)
    g_string_append_printf (sheet, "%s%s%s", template->before_name, *names, template->after_name);
  parts[1] = g_string_append (sheet, template->tail)->str;
  memcpy (parts + 2, template->parts, sizeof template->parts);
  return sb_archive_write (NULL, parts);
}

static SbBook *
call_each (const char *const *names, const SbSource *source)
{
  g_autoptr (GBytes) calls = build_workbook (source->format == SB_FORMAT_ODS ? &ods : &xlsx, names);
  g_autoptr (GBytes) results = NULL;
  SbSource probe = *source;

  probe.fd = -1;
  probe.bytes = calls;
  probe.bytes = results = calls != NULL ? sb_soffice_recalculate (&probe, NULL) : NULL;
  return results != NULL ? sb_book_read_saved (&probe, SB_BOOK_ALL_SHEETS, NULL) : NULL;
}

void
sb_remove_known_functions (GHashTable *names, const SbSource *source)
{
  guint count;
  g_autofree const char **list = (const char **) g_hash_table_get_keys_as_array (names, &count);
  g_autoptr (SbBook) book = count > 0 ? call_each (list, source) : NULL;
  const SbSheet *sheet = book != NULL && book->sheets->len > 0 ? book->sheets->pdata[0] : NULL;

  for (guint row = 0; sheet != NULL && row < MIN (count, SB_SHEET_MAX_ROWS); row++)
    {
      guint index = sb_sheet_seek (sheet, row, 0);
      const SbCell *cell =
          index < sheet->cells->len ? &g_array_index (sheet->cells, SbCell, index) : NULL;

      if (cell == NULL || cell->row != row || cell->type != SB_CELL_TEXT ||
          !g_str_equal (cell->text, SB_UNKNOWN_NAME))
        g_hash_table_remove (names, list[row]);
    }
}
