/* SPDX-License-Identifier: MIT */

#include "document/text.h"

#include "base/json-writer.h"
#include "document/markup/markup.h"
#include "document/office/office.h"
#include "document/pdf/pdf.h"
#include "document/selection.h"
#include "document/table/table.h"

static gboolean
read_plain (const SbSource *source, GPtrArray *pages, GError **error)
{
  g_autoptr (GArray) only = sb_select_pages (source, 1, error);
  char *text = only != NULL ? sb_source_decode (source, NULL, error) : NULL;

  if (text != NULL)
    sb_pages_add (pages, 1, text, FALSE);
  return text != NULL;
}

static const struct
{
  SbTextReader *read;
  SbDescriber *describe;
} formats[] = {
  [SB_FORMAT_PDF] = { sb_pdf_read_text, sb_pdf_describe },
  [SB_FORMAT_IMAGE] = { sb_image_read_text, sb_image_describe },
  [SB_FORMAT_DOCX] = { sb_office_read_text, sb_office_describe },
  [SB_FORMAT_XLSX] = { sb_sheets_read_text, sb_office_describe },
  [SB_FORMAT_PPTX] = { sb_office_read_text, sb_office_describe },
  [SB_FORMAT_ODT] = { sb_office_read_text, sb_office_describe },
  [SB_FORMAT_ODS] = { sb_sheets_read_text, sb_office_describe },
  [SB_FORMAT_ODP] = { sb_office_read_text, sb_office_describe },
  [SB_FORMAT_DOC] = { sb_legacy_read_text },
  [SB_FORMAT_XLS] = { sb_legacy_read_text },
  [SB_FORMAT_PPT] = { sb_legacy_read_text },
  [SB_FORMAT_RTF] = { sb_legacy_read_text },
  [SB_FORMAT_HTML] = { sb_markup_read_text, sb_markup_describe },
  [SB_FORMAT_MARKDOWN] = { sb_markup_read_text, sb_markup_describe },
  [SB_FORMAT_CSV] = { read_plain },
  [SB_FORMAT_TEXT] = { read_plain },
};

static void
page_free (gpointer data)
{
  g_free (((SbPage *) data)->text);
  g_free (data);
}

void
sb_pages_add (GPtrArray *pages, guint number, char *text, gboolean is_ocr)
{
  g_ptr_array_add (pages, g_memdup2 (&(SbPage){ number, text, is_ocr }, sizeof (SbPage)));
}

GPtrArray *
sb_text_read (const SbSource *source, GError **error)
{
  g_autoptr (GPtrArray) pages = g_ptr_array_new_with_free_func (page_free);

  return sb_source_check_readable (source, error) &&
                 formats[source->format].read (source, pages, error)
             ? g_steal_pointer (&pages)
             : NULL;
}

char *
sb_text_join (GPtrArray *pages)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < pages->len; i++)
    g_string_append (g_string_append (text, i > 0 ? "\n\n" : ""),
                     ((SbPage *) pages->pdata[i])->text);

  return g_string_free (text, FALSE);
}

gboolean
sb_method_extract_text (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (GPtrArray) pages = source != NULL ? sb_text_read (source, error) : NULL;
  g_autofree char *text = pages != NULL ? sb_text_join (pages) : NULL;

  if (pages == NULL)
    return FALSE;

  sb_json_add_string (job->data, "text", text);
  sb_json_open (job->data, "pages", '[');
  for (guint i = 0; i < pages->len; i++)
    {
      const SbPage *page = pages->pdata[i];

      sb_json_open (job->data, NULL, '{');
      sb_json_add_int (job->data, "page", page->number);
      sb_json_add_string (job->data, "text", page->text);
      sb_json_add_boolean (job->data, "ocr", page->is_ocr);
      sb_json_close (job->data, '}');
    }
  sb_json_close (job->data, ']');
  return TRUE;
}

gboolean
sb_method_info (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (GString) found = sb_json_new ('{');
  SbDescriber *describe = source != NULL ? formats[source->format].describe : NULL;

  if (source == NULL || (describe != NULL && !describe (source, found, error)))
    return FALSE;

  /* Of keys that repeat, the last counts. */
  sb_json_add_string (job->data, "format", sb_format_name (source->format));
  sb_json_add_members (
      job->data,
      sb_json_of ("{\"pages\":null,\"title\":null,\"author\":null,\"encrypted\":false}"));
  sb_json_add_members (job->data, sb_json_of_string (g_string_append_c (found, '}')));
  return TRUE;
}
