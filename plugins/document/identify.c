/* SPDX-License-Identifier: MIT */

/* Tells a file's format by its content. Only among the kinds of text does its name count. */

#include "document/identify.h"

#include "base/bounds.h"
#include "document/office/ole.h"
#include "document/package.h"

/* A PDF's header may come this late, and HTML's first tag. */
#define HEAD_BYTES SB_KIB

/* The names of a mail's headers are looked for in this much. */
#define MAIL_HEAD_BYTES (16 * SB_KIB)

#define ODF_TYPE "application/vnd.oasis.opendocument."
#define OLE_MAGIC "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

#define DOCUMENT(name, target)                                                                     \
  {                                                                                                \
    name, "The user can save a copy as " target ".", TRUE                                          \
  }
#define ARCHIVE(name)                                                                              \
  {                                                                                                \
    name, "Unpack it with archive.extract first."                                                  \
  }

/* By a part of a ZIP, the type of its main part, or a stream of a compound file. */
static const struct
{
  const char *pattern;
  SbForeign foreign;
} containers[] = {
  { "*excel.sheet.binary*.main", DOCUMENT ("an XLSB workbook", "XLSX") },
  { "*visio*.main+xml", DOCUMENT ("a Visio drawing", "PDF") },
  { "*xps*fixeddocumentsequence+xml", DOCUMENT ("an XPS document", "PDF") },
  { ODF_TYPE "*", DOCUMENT ("an OpenDocument drawing, formula or database", "PDF") },
  { "FixedDocumentSequence.fdseq", DOCUMENT ("an XPS document", "PDF") },
  { "FixedDocSeq.fdseq", DOCUMENT ("an XPS document", "PDF") },
  { "Index/Document.iwa", DOCUMENT ("a Pages, Numbers or Keynote file", "DOCX, XLSX or PPTX") },
  { "Contents/content.hpf", DOCUMENT ("a Hangul (HWPX) document", "DOCX") },
  { "__properties_version1.0", DOCUMENT ("an Outlook message (MSG)", "EML") },
  { "VisioDocument", DOCUMENT ("a Visio drawing", "PDF") },
  { "Quill", DOCUMENT ("a Publisher file", "PDF") },
  { "?HwpSummaryInformation", DOCUMENT ("a Hangul (HWP) document", "DOCX") },
  { "DocumentText", DOCUMENT ("an Ichitaro document", "DOCX") },
  { "Book", DOCUMENT ("a workbook of Excel 95 or earlier", "XLSX") },
};

/* By its first bytes. */
static const struct
{
  const char *pattern;
  SbForeign foreign;
} signatures[] = {
  { "\\APK\x03\x04", ARCHIVE ("a ZIP archive") },
  { "\\A(\x1f\x8b\x08|BZh[1-9]1AY|\xfd"
    "7zXZ|\\(\xb5/\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[ \\0])",
    ARCHIVE ("an archive") },
  { "\\AAT&TFORM....DJV", DOCUMENT ("a DjVu document", "PDF") },
  { "\\A.{60}BOOKMOBI", DOCUMENT ("a Kindle book", "EPUB") },
  { "\\A\xffWPC", DOCUMENT ("a WordPerfect document", "DOCX") },
  { "\\A\xe4\x52\x5c\x7b\x8c\xd8", DOCUMENT ("a OneNote section", "PDF") },
  { "\\A!BDN", { "an Outlook mailbox", "The user can save its messages as EML.", TRUE } },
  { "\\A\x78\x9f\x3e\x22",
    { "an Outlook attachment (winmail.dat)", "The sender can send the mail again as HTML.",
      TRUE } },
  { "\\A....Standard (Jet|ACE) DB", DOCUMENT ("an Access database", "XLSX") },
  { "\\ASQLite format 3\\0", { "an SQLite database", "The user can export its tables as CSV." } },
  { "\\APAR1\x15", { "a Parquet table", "The user can export it as CSV." } },
  { "\\A(ID3[\x02-\x04]|fLaC\\0|OggS\\0|RIFF....(WAVE|AVI )|\\0...ftyp|\x1a\x45\xdf\xa3)",
    { "sound or video", "audio.transcribe gives the words that are spoken in it." } },
};

#define FLAT(name, target)                                                                         \
  {                                                                                                \
    name, "The user can save a copy as " target ". For its XML, give from: \"text\".", TRUE        \
  }

/* By the start tag of an XML file's root. */
static const struct
{
  const char *pattern;
  SbForeign foreign;
} roots[] = {
  { "\\A(\\w+:)?Workbook\\s.*urn:schemas-microsoft-com:office:",
    FLAT ("an Excel 2003 XML workbook", "XLSX") },
  { "\\A\\w+:wordDocument\\s", FLAT ("a Word 2003 XML document", "DOCX") },
  { "\\Apkg:package\\s", FLAT ("an Office file saved as one XML file", "DOCX or PPTX") },
  { "\\Aoffice:document\\s", FLAT ("a flat OpenDocument file", "ODT, ODS or ODP") },
};

static gboolean
matches (const char *pattern, const char *data, gsize length)
{
  static GHashTable
      *compiled; /* by the pattern's address, since a search opens thousands of files */
  GRegex *regex;

  if (compiled == NULL)
    compiled = g_hash_table_new (NULL, NULL);
  if ((regex = g_hash_table_lookup (compiled, pattern)) == NULL)
    {
      regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
      g_hash_table_insert (compiled, (gpointer) pattern, regex);
    }

  return g_regex_match_full (regex, data, (gssize) length, 0, 0, NULL, NULL);
}

static gboolean
is_for_text (const SbJob *job)
{
  return g_str_equal (job->method, "extractText") ||
         sb_json_equals (sb_json_get (job->options, "format"), "text");
}

/* A letter may start with "From:" too, so it takes a header that only programs write. */
static gboolean
is_mail (const SbSource *source)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);

  return matches ("(?i)\\.(eml|mht|mhtml)\\z", source->path, strlen (source->path)) ||
         (matches (
              "(?i)\\A([a-z][\\w-]*:[^\n]*\n([ \t][^\n]*\n)*+)*?(Received|Return-Path|Message-ID|MIME-Version):",
              data, MIN (size, MAIL_HEAD_BYTES)) &&
          !matches ("(?i)\\.(txt|md|markdown|log)\\z", source->path, strlen (source->path)));
}

static SbFormat
identify_text (const SbSource *source, const char *head, gsize length)
{
  static const char *const by_name[] = {
    [SB_FORMAT_HTML] = "(?i)\\.x?html?\\z",
    [SB_FORMAT_MARKDOWN] = "(?i)\\.(md|markdown|mdx)\\z",
    [SB_FORMAT_CSV] = "(?i)\\.(csv|tsv|tab)\\z",
  };
  SbJson from = source->depth == 0 ? sb_json_get (source->job->options, "from") : SB_JSON_NONE;

  for (SbFormat format = SB_FORMAT_HTML; format <= SB_FORMAT_TEXT; format++)
    if (sb_json_equals (from, sb_format_name (format)))
      return format;
  if (sb_json_equals (from, "eml") || is_mail (source))
    return SB_FORMAT_EML;
  if (matches (
          "(?i)\\A(\xef\xbb\xbf)?\\s*(<\\?xml[^>]*>\\s*)?(<!--.*?-->\\s*)*<(!doctype html|html|head|body)\\b",
          head, length))
    return SB_FORMAT_HTML;
  for (SbFormat format = SB_FORMAT_HTML; format < SB_FORMAT_TEXT; format++)
    if (matches (by_name[format], source->path, strlen (source->path)))
      return format;

  /* Bytes have no name. As Markdown, a CSV's or a letter's lines would be run together. */
  if (source->path[0] == '/' || source->depth > 0)
    return SB_FORMAT_TEXT;
  if (matches ("\\A\\s*<[a-zA-Z][^>]*>.*</", head, length))
    return SB_FORMAT_HTML;
  return is_for_text (source->job) ? SB_FORMAT_TEXT : SB_FORMAT_MARKDOWN;
}

/* Returns: (nullable): the name of the first element, if only declarations and comments come before
 * it. */
static const char *
find_root (const char *head, const char *end)
{
  const char *p = head + (end - head >= 3 && memcmp (head, "\uFEFF", 3) == 0 ? 3 : 0);

  while (p != NULL && end - p > 2)
    if (g_ascii_isspace (*p))
      p++;
    else if (*p != '<')
      return NULL;
    else if (p[1] != '?' && p[1] != '!')
      return p + 1;
    else
      {
        const char *close = p[2] == '-' ? "-->" : ">";

        p = memmem (p, end - p, close, strlen (close));
        p = p != NULL ? p + strlen (close) : NULL;
      }

  return NULL;
}

/* Such a file is text, but its words are lost among its markup. */
static const SbForeign *
find_flat_document (const SbSource *source, const char *head, gsize length)
{
  const char *root = find_root (head, head + length);

  if (source->depth == 0 && sb_json_get (source->job->options, "from").text != NULL)
    return NULL;

  for (gsize i = 0; root != NULL && i < G_N_ELEMENTS (roots); i++)
    if (matches (roots[i].pattern, root, head + length - root))
      return &roots[i].foreign;

  return NULL;
}

static void
note_foreign (const char *name, gpointer user_data)
{
  SbSource *source = user_data;

  for (gsize i = 0; source->foreign == NULL && i < G_N_ELEMENTS (containers); i++)
    if (g_pattern_match_simple (containers[i].pattern, name))
      source->foreign = &containers[i].foreign;
}

static void
note_type (SbSource *source, const char *type)
{
  static const struct
  {
    const char *pattern;
    SbFormat format;
    const char *extension;
  } types[] = {
    { "*word*template.macroEnabled*.main+xml", SB_FORMAT_DOCX, "dotm" },
    { "*word*macroEnabled.main+xml", SB_FORMAT_DOCX, "docm" },
    { "*word*template.main+xml", SB_FORMAT_DOCX, "dotx" },
    { "*word*.main+xml", SB_FORMAT_DOCX, "docx" },
    { "*spreadsheetml.template.main+xml", SB_FORMAT_XLSX, "xltx" },
    { "*spreadsheetml*.main+xml", SB_FORMAT_XLSX, "xlsx" },
    { "*excel.template*.main+xml", SB_FORMAT_XLSX, "xltm" },
    { "*excel.addin*.main+xml", SB_FORMAT_XLSX, "xlam" },
    { "*excel*.main+xml", SB_FORMAT_XLSX, "xlsm" },
    { "*presentationml.template.main+xml", SB_FORMAT_PPTX, "potx" },
    { "*presentationml.slideshow.main+xml", SB_FORMAT_PPTX, "ppsx" },
    { "*presentationml*.main+xml", SB_FORMAT_PPTX, "pptx" },
    { "*powerpoint.template*.main+xml", SB_FORMAT_PPTX, "potm" },
    { "*powerpoint.slideshow*.main+xml", SB_FORMAT_PPTX, "ppsm" },
    { "*powerpoint*.main+xml", SB_FORMAT_PPTX, "pptm" },
    { ODF_TYPE "text-template*", SB_FORMAT_ODT, "ott" },
    { ODF_TYPE "text*", SB_FORMAT_ODT, "odt" },
    { ODF_TYPE "spreadsheet*", SB_FORMAT_ODS, "ods" },
    { ODF_TYPE "presentation-template*", SB_FORMAT_ODP, "otp" },
    { ODF_TYPE "presentation*", SB_FORMAT_ODP, "odp" },
  };

  for (gsize i = 0; source->format == SB_FORMAT_OTHER && i < G_N_ELEMENTS (types); i++)
    if (g_pattern_match_simple (types[i].pattern, type))
      {
        source->format = types[i].format;
        source->extension = types[i].extension;
      }
  note_foreign (type, source);
}

/* From [Content_Types].xml, or from ODF's manifest. */
static gboolean
find_main_type (xmlTextReader *reader, gpointer user_data, GError **error)
{
  SbSource *source = user_data;
  g_autofree char *type = NULL;
  g_autofree char *path = NULL;

  if (sb_xml_is_start (reader, "encryption-data"))
    source->format = SB_FORMAT_LOCKED;
  else if (sb_xml_is_start (reader, "Override") || sb_xml_is_start (reader, "Default"))
    type = sb_xml_get_attribute (reader, "ContentType");
  else if (sb_xml_is_start (reader, "file-entry"))
    path = sb_xml_get_attribute (reader, "full-path");

  if (g_strcmp0 (path, "/") == 0)
    type = sb_xml_get_attribute (reader, "media-type");

  if (type != NULL)
    note_type (source, type);

  return TRUE;
}

/* An ODF file says its type here too, and not every manifest does. */
static gboolean
read_mimetype (SbSource *source, SbPackage *package, GError **error)
{
  g_autoptr (GBytes) bytes = sb_package_load (package, "mimetype", error);
  g_autofree char *type = NULL;

  if (bytes != NULL && g_bytes_get_size (bytes) > 0)
    {
      type = g_utf8_make_valid (g_bytes_get_data (bytes, NULL),
                                (gssize) MIN (g_bytes_get_size (bytes), HEAD_BYTES));
      note_type (source, type);
    }

  return bytes != NULL;
}

static gboolean
identify_package (SbSource *source, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  const char *index = "[Content_Types].xml";

  if (package == NULL)
    return FALSE;
  if (!sb_package_has (package, index))
    index = "META-INF/manifest.xml";
  if (sb_package_has (package, index) &&
      !sb_package_walk (package, index, find_main_type, source, error))
    return FALSE;
  if (source->format == SB_FORMAT_OTHER && sb_package_has (package, "mimetype") &&
      !read_mimetype (source, package, error))
    return FALSE;

  for (gsize i = 0; source->format == SB_FORMAT_OTHER && i < G_N_ELEMENTS (containers); i++)
    if (sb_package_has (package, containers[i].pattern))
      source->foreign = &containers[i].foreign;
  if (source->format == SB_FORMAT_OTHER && source->foreign == NULL &&
      sb_package_has (package, "META-INF/container.xml"))
    source->format = SB_FORMAT_EPUB;

  return TRUE;
}

static const SbForeign *
find_signature (const char *head, gsize length)
{
  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (matches (signatures[i].pattern, head, length))
      return &signatures[i].foreign;

  return NULL;
}

static gboolean
find_format (SbSource *source, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);
  gsize length = MIN (size, HEAD_BYTES);
  gboolean may_be_wide =
      (source->encoding != NULL &&
       g_regex_match_simple ("^(UTF.?(16|32)|UCS)", source->encoding, G_REGEX_CASELESS, 0)) ||
      matches ("\\A(\xff\xfe|\xfe\xff)", data, length);

  if (matches ("\\APK\x03\x04", data, length))
    return identify_package (source, error);

  if (matches ("\\A" OLE_MAGIC, data, length))
    return sb_ole_identify (source, &source->format, note_foreign, source, error);

  if (matches (
          "\\A(\x89PNG|\xff\xd8\xff|GIF8[79]a|II\\*\\0|MM\\0\\*|RIFF....WEBP|BM....\\0\\0\\0\\0|"
          "....ftyp(avi[fs]|hei[cmsx]|hev[cx]|m[is]f1))",
          data, length))
    source->format = SB_FORMAT_IMAGE;
  else if (matches ("(\\A(\xef\xbb\xbf)?\\s*%PDF-|%PDF-\\d\\.\\d[\r\n]+(%|\\d+ 0 obj))", data,
                    length))
    source->format = SB_FORMAT_PDF;
  else if (matches ("\\A\\{\\\\rtf", data, length))
    source->format = SB_FORMAT_RTF;
  else if ((source->foreign = find_signature (data, length)) != NULL ||
           (source->foreign = find_flat_document (source, data, length)) != NULL)
    source->format = SB_FORMAT_OTHER;
  else if (may_be_wide || !matches ("[\\0-\x08]", data, length))
    source->format = identify_text (source, data, length);

  return TRUE;
}

gboolean
sb_source_identify (SbSource *source, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);

  source->format = SB_FORMAT_OTHER;
  source->foreign = NULL;
  if (!find_format (source, error))
    return FALSE;

  /* A document may embed a foreign one. */
  if (source->format != SB_FORMAT_OTHER)
    source->foreign = NULL;
  else if (source->foreign == NULL)
    source->foreign = find_signature (data, MIN (size, HEAD_BYTES));
  return TRUE;
}
