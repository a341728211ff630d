/* SPDX-License-Identifier: MIT */

/* The parts around a DOCX's body, and the ZIP that holds them. */

#include <zip.h>

#include "document/markup/docx.h"
#include "document/markup/write.h"

#define SCHEMAS "http://schemas.openxmlformats.org/"
#define WORD SCHEMAS "wordprocessingml/2006/main"
#define RELATIONS SCHEMAS "officeDocument/2006/relationships"
#define WORD_TYPE "application/vnd.openxmlformats-officedocument.wordprocessingml."

static const char *
get_extension (const SbPicture *picture)
{
  return picture->is_jpeg ? "jpeg" : "png";
}

static void
write_types (SbDocx *docx)
{
  static const char *const types[][2] = {
    { "rels", "application/vnd.openxmlformats-package.relationships+xml" },
    { "xml", "application/xml" },
    { "png", "image/png" },
    { "jpeg", "image/jpeg" },
    { "/word/document.xml", WORD_TYPE "document.main+xml" },
    { "/word/styles.xml", WORD_TYPE "styles+xml" },
    { "/word/numbering.xml", WORD_TYPE "numbering+xml" },
    { "/word/settings.xml", WORD_TYPE "settings+xml" },
    { "/word/footer.xml", WORD_TYPE "footer+xml" },
    { "/docProps/core.xml", "application/vnd.openxmlformats-package.core-properties+xml" },
  };

  sb_docx_open (docx, "Types", "xmlns", SCHEMAS "package/2006/content-types", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      gboolean is_part = types[i][0][0] == '/';

      sb_docx_add (docx, is_part ? "Override" : "Default", is_part ? "PartName" : "Extension",
                   types[i][0], "ContentType", types[i][1], NULL);
    }
}

static void
relate (SbDocx *docx, const char *id, const char *type, const char *target)
{
  sb_docx_add (docx, "Relationship", "Id", id, "Type", type, "Target", target, NULL);
}

static void
write_package_relations (SbDocx *docx)
{
  sb_docx_open (docx, "Relationships", "xmlns", SCHEMAS "package/2006/relationships", NULL);
  relate (docx, "document", RELATIONS "/officeDocument", "word/document.xml");
  relate (docx, "core", SCHEMAS "package/2006/relationships/metadata/core-properties",
          "docProps/core.xml");
}

static void
write_relations (SbDocx *docx)
{
  GHashTableIter iter;

  sb_docx_open (docx, "Relationships", "xmlns", SCHEMAS "package/2006/relationships", NULL);
  relate (docx, "styles", RELATIONS "/styles", "styles.xml");
  relate (docx, "numbering", RELATIONS "/numbering", "numbering.xml");
  relate (docx, "settings", RELATIONS "/settings", "settings.xml");
  relate (docx, "footer", RELATIONS "/footer", "footer.xml");

  for (guint i = 0; i < docx->links->len; i++)
    {
      g_autofree char *id = g_strdup_printf ("link%u", i);

      sb_docx_add (docx, "Relationship", "Id", id, "Type", RELATIONS "/hyperlink", "Target",
                   docx->links->pdata[i], "TargetMode", "External", NULL);
    }

  g_hash_table_iter_init (&iter, docx->document->pictures);
  for (SbPicture *picture; g_hash_table_iter_next (&iter, NULL, (gpointer *) &picture);)
    if (picture != NULL)
      {
        g_autofree char *id = g_strdup_printf ("image%u", picture->number);
        g_autofree char *target = g_strdup_printf ("media/%s.%s", id, get_extension (picture));

        relate (docx, id, RELATIONS "/image", target);
      }
}

static void
add_fact (SbDocx *docx, const char *name, const char *value)
{
  g_autoptr (GRegex) controls = g_regex_new ("[\\x00-\\x1f\\x{fffe}\\x{ffff}]", 0, 0, NULL);
  g_autofree char *clean =
      value != NULL ? g_regex_replace_literal (controls, value, -1, 0, " ", 0, NULL) : NULL;

  if (clean != NULL)
    xmlTextWriterWriteElement (docx->xml, (const xmlChar *) name, (const xmlChar *) clean);
}

static void
write_properties (SbDocx *docx)
{
  sb_docx_open (docx, "cp:coreProperties", "xmlns:cp",
                SCHEMAS "package/2006/metadata/core-properties", "xmlns:dc",
                "http://purl.org/dc/elements/1.1/", NULL);
  add_fact (docx, "dc:title", docx->document->title);
  add_fact (docx, "dc:creator", docx->document->author);
}

static void
write_document (SbDocx *docx)
{
  const SbPaper *paper = docx->paper;
  const char *margin = SB_DIGITS (paper->margin * SB_DOCX_TWIPS_PER_POINT);
  const char *half = SB_DIGITS (paper->margin * SB_DOCX_TWIPS_PER_POINT / 2);

  sb_docx_open (docx, "w:document", "xmlns:w", WORD, "xmlns:r", RELATIONS, "xmlns:wp",
                SCHEMAS "drawingml/2006/wordprocessingDrawing", "xmlns:a",
                SCHEMAS "drawingml/2006/main", NULL);
  sb_docx_open (docx, "w:body", NULL);
  sb_docx_write_body (docx);

  sb_docx_open (docx, "w:sectPr", NULL);
  sb_docx_add (docx, "w:footerReference", "w:type", "default", "r:id", "footer", NULL);
  sb_docx_add (docx, "w:pgSz", "w:w", SB_DIGITS (paper->width * SB_DOCX_TWIPS_PER_POINT + 0.5),
               "w:h", SB_DIGITS (paper->height * SB_DOCX_TWIPS_PER_POINT + 0.5), "w:orient",
               paper->width > paper->height ? "landscape" : "portrait", NULL);
  sb_docx_add (docx, "w:pgMar", "w:top", margin, "w:right", margin, "w:bottom", margin, "w:left",
               margin, "w:header", half, "w:footer", half, "w:gutter", "0", NULL);
}

static const char *
name_numbering (const SbBlock *list)
{
  switch (list->numbering)
    {
    case 'a':
      return "lowerLetter";
    case 'A':
      return "upperLetter";
    case 'i':
      return "lowerRoman";
    case 'I':
      return "upperRoman";
    default:
      return list->is_ordered ? "decimal" : "bullet";
    }
}

static void
write_list_format (SbDocx *docx, const SbDocxList *entry, guint number)
{
  static const char *const bullets[] = { "•", "◦", "–" };
  const SbBlock *list = entry->list;
  g_autofree char *pattern = g_strdup_printf ("%%%d.", entry->level + 1);

  sb_docx_open (docx, "w:abstractNum", "w:abstractNumId", SB_DIGITS (number), NULL);
  sb_docx_open (docx, "w:lvl", "w:ilvl", SB_DIGITS (entry->level), NULL);
  sb_docx_add (docx, "w:start", "w:val", SB_DIGITS (MAX (entry->start, 0)), NULL);
  sb_docx_add (docx, "w:numFmt", "w:val", name_numbering (list), NULL);
  sb_docx_add (docx, "w:lvlText", "w:val", list->is_ordered ? pattern : bullets[entry->level % 3],
               NULL);
  sb_docx_open (docx, "w:pPr", NULL);
  sb_docx_add (docx, "w:ind", "w:left", SB_DIGITS (entry->indent_twips), "w:hanging", "360", NULL);
  sb_docx_close (docx, 3);
}

static void
write_numbering (SbDocx *docx)
{
  sb_docx_open (docx, "w:numbering", "xmlns:w", WORD, NULL);
  for (guint i = 0; i < docx->lists->len; i++)
    write_list_format (docx, &g_array_index (docx->lists, SbDocxList, i), i + 1);

  for (guint i = 0; i < docx->lists->len; i++)
    {
      sb_docx_open (docx, "w:num", "w:numId", SB_DIGITS (i + 1), NULL);
      sb_docx_add (docx, "w:abstractNumId", "w:val", SB_DIGITS (i + 1), NULL);
      sb_docx_close (docx, 1);
    }
}

static void
write_styles (SbDocx *docx)
{
  const char *language = docx->document->language != NULL ? docx->document->language : "en-US";
  gboolean is_chinese = g_str_has_prefix (language, "zh"),
           is_korean = g_str_has_prefix (language, "ko");
  gboolean is_asian = is_chinese || is_korean || g_str_has_prefix (language, "ja");

  sb_docx_open (docx, "w:styles", "xmlns:w", WORD, NULL);
  sb_docx_open (docx, "w:docDefaults", NULL);
  sb_docx_open (docx, "w:rPrDefault", NULL);
  sb_docx_open (docx, "w:rPr", NULL);
  sb_docx_add (docx, "w:rFonts", "w:ascii", "Arial", "w:hAnsi", "Arial", "w:cs", "Arial",
               "w:eastAsia",
               is_chinese  ? "Microsoft YaHei"
               : is_korean ? "Malgun Gothic"
                           : "Yu Gothic",
               NULL);
  sb_docx_add (docx, "w:sz", "w:val", "21", NULL);
  sb_docx_add (docx, "w:lang", "w:val", is_asian ? "en-US" : language, "w:eastAsia",
               is_chinese || is_korean ? language : "ja-JP", NULL);
  sb_docx_close (docx, 3);
  xmlTextWriterWriteRaw (docx->xml, (const xmlChar *) sb_markup_get_resource_text ("styles.xml"));
}

/* Without this, Word opens the file in its compatibility mode. */
static void
write_settings (SbDocx *docx)
{
  sb_docx_open (docx, "w:settings", "xmlns:w", WORD, NULL);
  sb_docx_open (docx, "w:compat", NULL);
  sb_docx_add (docx, "w:compatSetting", "w:name", "compatibilityMode", "w:uri",
               "http://schemas.microsoft.com/office/word", "w:val", "15", NULL);
}

static void
write_footer (SbDocx *docx)
{
  sb_docx_open (docx, "w:ftr", "xmlns:w", WORD, NULL);
  sb_docx_open (docx, "w:p", NULL);
  sb_docx_open (docx, "w:pPr", NULL);
  sb_docx_add (docx, "w:pStyle", "w:val", "Footer", NULL);
  sb_docx_close (docx, 1);
  sb_docx_add (docx, "w:fldSimple", "w:instr", "PAGE", NULL);
}

/* The document comes before the parts that list what it uses. */
static const struct
{
  const char *name;
  void (*write) (SbDocx *docx);
} parts[] = {
  { "[Content_Types].xml", write_types },    { "_rels/.rels", write_package_relations },
  { "word/document.xml", write_document },   { "word/_rels/document.xml.rels", write_relations },
  { "word/numbering.xml", write_numbering }, { "word/styles.xml", write_styles },
  { "word/settings.xml", write_settings },   { "word/footer.xml", write_footer },
  { "docProps/core.xml", write_properties },
};

static gboolean
add_file (zip_t *zip, const char *name, gconstpointer data, gsize size, gboolean takes_data)
{
  zip_source_t *source = zip_source_buffer (zip, data, size, takes_data);
  zip_int64_t index = source != NULL ? zip_file_add (zip, name, source, 0) : -1;

  if (index < 0)
    zip_source_free (source);
  return index >= 0 && zip_set_file_compression (zip, index, ZIP_CM_DEFLATE, 6) == 0;
}

static int
append_xml (void *text, const char *data, int length)
{
  g_string_append_len (text, data, length);
  return length;
}

static gboolean
add_parts (SbDocx *docx, zip_t *zip)
{
  gboolean is_added = TRUE;
  GHashTableIter iter;

  for (gsize i = 0; i < G_N_ELEMENTS (parts) && is_added; i++)
    {
      GString *text = g_string_new (NULL);
      gsize size;

      docx->xml = xmlNewTextWriter (xmlOutputBufferCreateIO (append_xml, NULL, text, NULL));
      xmlTextWriterStartDocument (docx->xml, NULL, "UTF-8", "yes");
      parts[i].write (docx);
      xmlTextWriterEndDocument (docx->xml);
      xmlFreeTextWriter (docx->xml);

      size = text->len;
      is_added = add_file (zip, parts[i].name, g_string_free (text, FALSE), size, TRUE);
    }

  g_hash_table_iter_init (&iter, docx->document->pictures);
  for (SbPicture *picture; is_added && g_hash_table_iter_next (&iter, NULL, (gpointer *) &picture);)
    if (picture != NULL)
      {
        g_autofree char *name =
            g_strdup_printf ("word/media/image%u.%s", picture->number, get_extension (picture));

        is_added = add_file (zip, name, g_bytes_get_data (picture->bytes, NULL),
                             g_bytes_get_size (picture->bytes), FALSE);
      }

  return is_added;
}

static GBytes *
read_back (zip_source_t *memory)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint8 chunk[16384];
  zip_int64_t count;

  if (zip_source_open (memory) < 0)
    return NULL;
  while ((count = zip_source_read (memory, chunk, sizeof chunk)) > 0)
    g_byte_array_append (bytes, chunk, count);
  zip_source_close (memory);
  return count == 0 ? g_byte_array_free_to_bytes (g_steal_pointer (&bytes)) : NULL;
}

GBytes *
sb_markup_write_docx (const SbDocument *document, const SbPaper *paper, GError **error)
{
  g_autoptr (GPtrArray) links = g_ptr_array_new ();
  g_autoptr (GArray) lists = g_array_new (FALSE, FALSE, sizeof (SbDocxList));
  SbDocx docx = { document, paper, NULL, links, lists };
  zip_source_t *memory = zip_source_buffer_create (NULL, 0, 0, NULL);
  zip_t *zip = zip_open_from_source (memory, ZIP_TRUNCATE, NULL);
  GBytes *bytes = NULL;

  if (zip != NULL)
    {
      zip_source_keep (memory);
      if (add_parts (&docx, zip) && zip_close (zip) == 0)
        bytes = read_back (memory);
      else
        zip_discard (zip);
    }

  zip_source_free (memory);
  if (bytes == NULL)
    sb_fail (error, SB_ERROR_MEMORY_LIMIT, "%s is too large to pack as a DOCX. Split it.",
             document->source->path);
  return bytes;
}
