/* SPDX-License-Identifier: MIT */

#include "document/source.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "common/encoding.h"
#include "document/office/ole.h"
#include "document/package.h"

/* A PDF's header may come this late, and HTML's first tag. */
#define HEAD_BYTES SB_KIB

#define MAX_DEPTH 8

#define ODF_TYPE "application/vnd.oasis.opendocument."
#define OLE_MAGIC "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

static const char *const names[] = {
  "other", "pdf", "image", "docx", "xlsx",   "pptx", "odt",      "ods", "odp",
  "doc",   "xls", "ppt",   "rtf",  "locked", "html", "markdown", "csv", "text",
};
G_STATIC_ASSERT (G_N_ELEMENTS (names) == SB_FORMAT_TEXT + 1);

const char *
sb_format_name (SbFormat format)
{
  return names[format];
}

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
    if (sb_json_equals (from, names[format]))
      return format;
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

/* From [Content_Types].xml, or from ODF's manifest. */
static gboolean
find_main_type (xmlTextReader *reader, gpointer user_data, GError **error)
{
  static const struct
  {
    const char *pattern;
    SbFormat format;
  } types[] = {
    { "*word*.main+xml", SB_FORMAT_DOCX },       { "*spreadsheetml*.main+xml", SB_FORMAT_XLSX },
    { "*excel*.main+xml", SB_FORMAT_XLSX },      { "*presentationml*.main+xml", SB_FORMAT_PPTX },
    { "*powerpoint*.main+xml", SB_FORMAT_PPTX }, { ODF_TYPE "text*", SB_FORMAT_ODT },
    { ODF_TYPE "spreadsheet*", SB_FORMAT_ODS },  { ODF_TYPE "presentation*", SB_FORMAT_ODP },
  };
  SbFormat *format = user_data;
  g_autofree char *type = NULL;
  g_autofree char *path = NULL;

  if (sb_xml_is_start (reader, "encryption-data"))
    *format = SB_FORMAT_LOCKED;
  else if (sb_xml_is_start (reader, "Override") || sb_xml_is_start (reader, "Default"))
    type = sb_xml_get_attribute (reader, "ContentType");
  else if (sb_xml_is_start (reader, "file-entry"))
    path = sb_xml_get_attribute (reader, "full-path");

  if (g_strcmp0 (path, "/") == 0)
    type = sb_xml_get_attribute (reader, "media-type");

  for (gsize i = 0; type != NULL && *format == SB_FORMAT_OTHER && i < G_N_ELEMENTS (types); i++)
    if (g_pattern_match_simple (types[i].pattern, type))
      *format = types[i].format;

  return TRUE;
}

static gboolean
identify_package (const SbSource *source, SbFormat *format, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  const char *index = "[Content_Types].xml";

  if (package == NULL)
    return FALSE;
  if (!sb_package_has (package, index))
    index = "META-INF/manifest.xml";

  *format = SB_FORMAT_OTHER;
  return !sb_package_has (package, index) ||
         sb_package_walk (package, index, find_main_type, format, error);
}

static gboolean
identify (SbSource *source, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);
  gsize length = MIN (size, HEAD_BYTES);
  gboolean may_be_wide =
      (source->encoding != NULL &&
       g_regex_match_simple ("^(UTF.?(16|32)|UCS)", source->encoding, G_REGEX_CASELESS, 0)) ||
      matches ("\\A(\xff\xfe|\xfe\xff)", data, length);

  if (matches ("\\APK\x03\x04", data, length))
    return identify_package (source, &source->format, error);

  if (matches ("\\A" OLE_MAGIC, data, length))
    return sb_ole_identify (source, &source->format, error);

  if (matches (
          "\\A(\x89PNG|\xff\xd8\xff|GIF8[79]a|II\\*\\0|MM\\0\\*|RIFF....WEBP|BM....\\0\\0\\0\\0|"
          "....ftyp(avif|hei[cx]|mif1))",
          data, length))
    source->format = SB_FORMAT_IMAGE;
  else if (matches ("(\\A(\xef\xbb\xbf)?\\s*%PDF-|%PDF-\\d\\.\\d[\r\n]+(%|\\d+ 0 obj))", data,
                    length))
    source->format = SB_FORMAT_PDF;
  else if (matches ("\\A\\{\\\\rtf", data, length))
    source->format = SB_FORMAT_RTF;
  else if (may_be_wide || !matches ("[\\0-\x08]", data, length))
    source->format = identify_text (source, data, length);

  return TRUE;
}

SbSource *
sb_source_open (SbJob *job, const char *path, GError **error)
{
  g_autoptr (SbSource) source = g_new (SbSource, 1);
  g_autoptr (GMappedFile) file = NULL;

  *source = (SbSource){ job, g_strdup (path), sb_job_open (job, path, error),
                        .encoding = sb_host->get_string (job->call, "encoding") };
  if (source->fd < 0 || (file = g_mapped_file_new_from_fd (source->fd, FALSE, error)) == NULL)
    return NULL;

  source->bytes = g_mapped_file_get_bytes (file);
  if (g_bytes_get_size (source->bytes) == 0)
    {
      sb_source_fail (source, error, "empty.");
      return NULL;
    }

  return identify (source, error) ? g_steal_pointer (&source) : NULL;
}

SbSource *
sb_source_open_part (const SbSource *outer, const char *name, GBytes *bytes, const char *encoding,
                     GError **error)
{
  g_autoptr (SbSource) source = g_new (SbSource, 1);

  *source = (SbSource){ outer->job,          g_strdup (name),      -1,
                        g_bytes_ref (bytes), .encoding = encoding, .depth = outer->depth + 1 };
  if (source->depth > MAX_DEPTH)
    sb_source_fail (source, error, "inside more than %d other files.", MAX_DEPTH);
  else if (g_bytes_get_size (bytes) == 0)
    sb_source_fail (source, error, "empty.");
  else if (identify (source, error))
    return g_steal_pointer (&source);

  return NULL;
}

gboolean
sb_source_check_readable (const SbSource *source, GError **error)
{
  if (source->format == SB_FORMAT_LOCKED)
    return sb_source_fail (source, error,
                           "protected with a password, which only a PDF's can be given for. The "
                           "user can save a copy without one.");

  return source->format != SB_FORMAT_OTHER ||
         sb_source_fail (
             source, error,
             "damaged, or no document that can be read: not PDF, Office, ODF, an image or text. "
             "If it is text in UTF-16, give its encoding.");
}

SbSource *
sb_source_open_input (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source =
      sb_source_open (job, sb_host->get_string (job->call, "input"), error);

  return source != NULL && sb_source_check_readable (source, error) ? g_steal_pointer (&source)
                                                                    : NULL;
}

void
sb_source_free (SbSource *source)
{
  g_clear_pointer (&source->bytes, g_bytes_unref);
  sb_clear_fd (&source->fd);
  g_free (source->path);
  g_free (source);
}

char *
sb_source_decode (const SbSource *source, const char *encoding, GError **error)
{
  return sb_decode_text (source->bytes, source->path,
                         encoding != NULL ? encoding : source->encoding, error);
}

gboolean
sb_source_fail (const SbSource *source, GError **error, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is %s", source->path, text);
}

void
sb_source_save_as (const SbSource *source, const char *extension, gconstpointer data, gsize length)
{
  g_autofree char *name = sb_name_after (source->path, extension);

  sb_host->write_output (sb_host->create_output (source->job->call, name), data, length, -1);
}
