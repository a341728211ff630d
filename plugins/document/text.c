/* SPDX-License-Identifier: MIT */

#include "document/text.h"

#include "document/model/views.h"

/* Adds each page to the open array @pages, which may be NULL. */
static char *
join_pages (const SbDocument *document, GString *pages)
{
  GString *all = g_string_new (NULL);

  for (guint i = 0; i < sb_document_count_pages (document); i++)
    {
      const SbBlock *page = sb_document_get_page (document, i);
      g_autofree char *text = sb_view_text (page, NULL);

      g_string_append (g_string_append (all, i > 0 ? "\n\n" : ""), text);
      if (pages == NULL)
        continue;

      sb_json_open (pages, NULL, '{');
      sb_json_add_int (pages, "page", MAX (page->number, 1));
      sb_json_add_string (pages, "text", text);
      sb_json_add_boolean (pages, "ocr", page->is_ocr);
      sb_json_close (pages, '}');
    }

  return g_string_free (all, FALSE);
}

static void
write_report (const SbDocument *document, SbJob *job)
{
  if (document->attachments != NULL)
    sb_json_add (job->data, "attachments", sb_json_of_string (document->attachments));
  sb_report_write (document->report, job->data);
}

gboolean
sb_text_convert (const SbSource *source, const char *format, GError **error)
{
  gboolean to_markdown = g_str_equal (format, "markdown");
  g_autoptr (SbDocument) document = NULL;
  g_autofree char *text = NULL;

  /* Written anew, it would lose its front matter and its spelling. */
  if (to_markdown && source->format == SB_FORMAT_MARKDOWN)
    text = sb_source_decode (source, NULL, error);
  else if ((document = sb_document_read (source, to_markdown ? SB_FOR_MARKDOWN : SB_FOR_TEXT,
                                         error)) != NULL)
    {
      text = to_markdown ? sb_view_markdown (document) : join_pages (document, NULL);
      write_report (document, source->job);
    }

  if (text != NULL)
    sb_source_save_as (source, to_markdown ? "md" : "txt", text, strlen (text));
  return text != NULL;
}

gboolean
sb_method_extract_text (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (SbDocument) document =
      source != NULL ? sb_document_read (source, SB_FOR_TEXT, error) : NULL;
  g_autoptr (GString) pages = sb_json_new ('[');
  g_autofree char *text = NULL;

  if (document == NULL)
    return FALSE;

  text = join_pages (document, pages);
  sb_json_add_string (job->data, "text", text);
  sb_json_add (job->data, "pages", sb_json_of_string (g_string_append_c (pages, ']')));
  write_report (document, job);
  return TRUE;
}

gboolean
sb_method_extract_tables (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (SbDocument) document =
      source != NULL ? sb_document_read (source, SB_FOR_TABLES, error) : NULL;

  sb_json_open (job->data, "tables", '[');
  if (document == NULL || !sb_view_tables (document, job->data, error))
    return FALSE;

  sb_json_close (job->data, ']');
  write_report (document, job);
  return TRUE;
}

gboolean
sb_method_info (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (GString) found = sb_json_new ('{');

  if (source == NULL || !sb_document_describe (source, found, error))
    return FALSE;

  /* Of keys that repeat, the last counts. */
  sb_json_add_string (job->data, "format", sb_format_name (source->format));
  sb_json_add_members (
      job->data,
      sb_json_of ("{\"pages\":null,\"title\":null,\"author\":null,\"encrypted\":false}"));
  sb_json_add_members (job->data, sb_json_of_string (g_string_append_c (found, '}')));
  return TRUE;
}
