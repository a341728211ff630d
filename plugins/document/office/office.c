/* SPDX-License-Identifier: MIT */

#include "document/office/office.h"

#include "document/office/ooxml.h"
#include "document/office/page.h"
#include "document/office/readers.h"
#include "document/office/soffice.h"
#include "document/table/replace.h"
#include "document/table/table.h"

gboolean
sb_office_read (SbDocument *document, GError **error)
{
  const SbSource *source = document->source;
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  SbPackageReader *read = source->format == SB_FORMAT_DOCX   ? sb_docx_read
                          : source->format == SB_FORMAT_PPTX ? sb_pptx_read
                                                             : sb_odf_read;

  return package != NULL && read (document, package, error);
}

/* A binary part may hold braces of its own. */
static gboolean
check_rtf (const SbSource *source, GError **error)
{
  gsize size, depth = 0;
  const char *data = g_bytes_get_data (source->bytes, &size);

  for (gsize i = 0; i < size; i++)
    if (size - i > 4 && memcmp (data + i, "\\bin", 4) == 0 && g_ascii_isdigit (data[i + 4]))
      {
        gsize length = 0;

        for (i += 4; i < size && g_ascii_isdigit (data[i]); i++)
          length = MIN (length * 10 + data[i] - '0', size);
        i += length;
      }
    else if (data[i] == '\\')
      i++;
    else if (data[i] == '{')
      depth++;
    else if (data[i] == '}' && --depth == 0)
      return TRUE;

  return sb_source_fail (source, error, "damaged or cut short: its end is missing. Get it again.");
}

/* LibreOffice passes over damage in silence, and converts the rest. */
static GBytes *
prepare (const SbSource *source, GError **error)
{
  gboolean is_package = source->format >= SB_FORMAT_DOCX && source->format <= SB_FORMAT_ODP;

  if (source->format == SB_FORMAT_HTML)
    return sb_page_prepare (source, error);
  if ((is_package && !sb_package_check (source, error)) ||
      (source->format == SB_FORMAT_RTF && !check_rtf (source, error)))
    return NULL;

  return g_bytes_ref (source->bytes);
}

static GBytes *
convert (const SbSource *source, const char *extension, SbReport *report, GError **error)
{
  g_autoptr (GBytes) content = prepare (source, error);
  gboolean recalculates = content != NULL && sb_workbook_prepare (source, &content, report);

  return content != NULL ? sb_soffice_convert (source, content, extension, recalculates, error)
                         : NULL;
}

static guint
count_matches (GBytes *bytes, const char *word)
{
  gsize size, length = strlen (word);
  const char *data = g_bytes_get_data (bytes, &size);
  guint count = 0;

  for (const char *p = data; size > 0 && (p = memmem (p, data + size - p, word, length)) != NULL;
       p += length)
    count++;

  return count;
}

static guint
count_equations (const SbSource *source)
{
  g_autoptr (SbPackage) package =
      source->format == SB_FORMAT_DOCX ? sb_package_open (source, NULL) : NULL;
  g_autofree char *part = package != NULL ? sb_ooxml_find_main_part (source, package, NULL) : NULL;
  g_autoptr (GBytes) xml = part != NULL ? sb_package_load (package, part, NULL) : NULL;

  if (source->format == SB_FORMAT_RTF)
    return count_matches (source->bytes, "\\moMath") -
           count_matches (source->bytes, "\\moMathPara");

  return xml != NULL ? count_matches (xml, "</m:oMath>") : 0;
}

/* Without its equation editor, LibreOffice drops Word's equations and leaves no trace. */
static void
report_lost_equations (const SbSource *source, SbReport *report)
{
  guint count = sb_soffice_has_equations (source) ? 0 : count_equations (source);

  if (count > 0)
    sb_report_remark (
        report, "To keep equations, the user can run: sudo apt install libreoffice-math-nogui.");
  while (count-- > 0)
    sb_report_omit (report, 0, "equation");
}

static gboolean
save (const SbSource *source, const char *format, GBytes *result, GError **error)
{
  g_autofree char *name = sb_name_after (source->path, format);

  if (g_str_equal (format, "xlsx"))
    return sb_workbook_save (source->job, name, result, NULL, error);

  sb_source_save_as (source, format, g_bytes_get_data (result, NULL), g_bytes_get_size (result));
  return TRUE;
}

gboolean
sb_office_convert (const SbSource *source, const char *format, GError **error)
{
  SbReport *report = sb_report_new ();
  g_autoptr (GBytes) result = convert (source, format, report, error);
  gboolean is_saved = result != NULL && save (source, format, result, error);

  if (is_saved)
    {
      if (source->format == SB_FORMAT_DOCX || source->format == SB_FORMAT_RTF)
        report_lost_equations (source, report);
      if (source->format == SB_FORMAT_DOCX || source->format == SB_FORMAT_RTF ||
          source->format == SB_FORMAT_XLSX || source->format == SB_FORMAT_ODS)
        sb_report_write (report, source->job->data);
    }

  sb_report_free (report);
  return is_saved;
}

/* By way of a package, so that the text is laid out as that of a newer file is. */
gboolean
sb_legacy_read (SbDocument *document, GError **error)
{
  const SbSource *source = document->source;
  SbFormat format = source->format == SB_FORMAT_XLS   ? SB_FORMAT_XLSX
                    : source->format == SB_FORMAT_PPT ? SB_FORMAT_ODP
                                                      : SB_FORMAT_ODT;
  g_autoptr (GBytes) bytes = convert (source, sb_format_name (format), document->report, error);
  SbSource package = { source->job, source->path, -1, bytes, format, .depth = source->depth };
  gboolean ok;

  document->source = &package;
  ok = bytes != NULL &&
       (format == SB_FORMAT_XLSX ? sb_sheets_read : sb_office_read) (document, error);
  if (ok && source->format == SB_FORMAT_RTF)
    report_lost_equations (source, document->report);
  document->source = source;
  return ok;
}
