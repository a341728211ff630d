/* SPDX-License-Identifier: MIT */

#include "document/text.h"

#include "document/input.h"
#include "document/model/views.h"

/* A text may be hundreds of megabytes, so it is copied only where pages are joined. */
typedef struct
{
  GPtrArray *pages; /* their texts, borrowed */
  GPtrArray *owned;
  const char *all;
} Texts;

static void
texts_clear (Texts *texts)
{
  g_clear_pointer (&texts->pages, g_ptr_array_unref);
  g_clear_pointer (&texts->owned, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Texts, texts_clear)

static const char *
keep (Texts *texts, char *text)
{
  g_ptr_array_add (texts->owned, text);
  return text;
}

static void
view_pages (const SbDocument *document, Texts *texts)
{
  guint count = sb_document_count_pages (document);

  texts->pages = g_ptr_array_new ();
  texts->owned = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < count; i++)
    {
      const SbBlock *page = sb_document_get_page (document, i);
      const char *text = sb_view_peek_text (page);

      g_ptr_array_add (texts->pages,
                       (gpointer) (text != NULL ? text : keep (texts, sb_view_text (page, NULL))));
    }

  g_ptr_array_add (texts->pages, NULL);
  texts->all = count == 1 ? texts->pages->pdata[0]
                          : keep (texts, g_strjoinv ("\n\n", (char **) texts->pages->pdata));
}

static void
write_pages (const SbDocument *document, const Texts *texts, GString *out)
{
  sb_json_open (out, "pages", '[');
  for (guint i = 0; i < sb_document_count_pages (document); i++)
    {
      const SbBlock *page = sb_document_get_page (document, i);

      sb_json_open (out, NULL, '{');
      sb_json_add_int (out, "page", MAX (page->number, 1));
      sb_json_add_string (out, "text", texts->pages->pdata[i]);
      sb_json_add_boolean (out, "ocr", page->is_ocr);
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
}

static void
write_report (const SbDocument *document, SbJob *job)
{
  if (document->attachments != NULL)
    sb_json_add (job->data, "attachments", sb_json_of_string (document->attachments));
  sb_report_write (document->report, job->data);
}

static void
save (const SbSource *source, const char *extension, const char *text)
{
  sb_source_save_as (source, extension, text, strlen (text));
}

static gboolean
convert_to_text (const SbSource *source, GError **error)
{
  g_autoptr (SbDocument) document = sb_document_read (source, SB_FOR_TEXT, error);
  g_auto (Texts) texts = { NULL };

  if (document == NULL)
    return FALSE;

  view_pages (document, &texts);
  write_report (document, source->job);
  save (source, "txt", texts.all);
  return TRUE;
}

gboolean
sb_text_convert (const SbSource *source, const char *format, GError **error)
{
  g_autoptr (SbDocument) document = NULL;
  g_autofree char *text = NULL;

  if (!g_str_equal (format, "markdown"))
    return convert_to_text (source, error);

  /* Written anew, it would lose its front matter and its spelling. */
  if (source->format == SB_FORMAT_MARKDOWN)
    text = sb_source_decode (source, NULL, error);
  else if ((document = sb_document_read (source, SB_FOR_MARKDOWN, error)) != NULL)
    {
      text = sb_view_markdown (document);
      write_report (document, source->job);
    }

  if (text != NULL)
    save (source, "md", text);
  return text != NULL;
}

gboolean
sb_method_extract_text (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (SbDocument) document =
      source != NULL ? sb_document_read (source, SB_FOR_TEXT, error) : NULL;
  g_auto (Texts) texts = { NULL };

  if (document == NULL)
    return FALSE;

  view_pages (document, &texts);
  sb_json_add_string (job->data, "text", texts.all);
  write_pages (document, &texts, job->data);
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
