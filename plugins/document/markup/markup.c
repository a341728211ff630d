/* SPDX-License-Identifier: MIT */

#include "document/markup/markup.h"

#include "document/markup/read.h"
#include "document/markup/write.h"
#include "document/model/views.h"
#include "document/paper.h"

#define POINTS_PER_MM (72 / 25.4)

/* A form feed starts a page. */
static gboolean
read_plain (SbDocument *document, GError **error)
{
  g_autofree char *text = sb_source_decode (document->source, NULL, error);

  if (text == NULL)
    return FALSE;

  for (char *p = strchr (text, '\r'); p != NULL; p = strchr (p + 1, '\r'))
    if (p[1] != '\n')
      *p = '\n';

  for (const char *page = g_strchomp (text); *page != '\0'; page += *page == '\f')
    {
      gsize length = strcspn (page, "\f");

      sb_block_append (sb_block_add (document->body, SB_BLOCK_PLAIN), page,
                       length - (length > 0 && page[length - 1] == '\n'), (SbSpan){ 0 });
      sb_block_add (document->body, SB_BLOCK_PAGE_BREAK);
      page += length;
    }

  return TRUE;
}

gboolean
sb_markup_read (SbDocument *document, GError **error)
{
  g_autofree char *html = NULL;

  if (document->source->format == SB_FORMAT_MARKDOWN)
    return sb_markup_read_markdown (document, error);
  if (document->source->format != SB_FORMAT_HTML)
    return read_plain (document, error);

  html = sb_markup_decode_html (document->source, error);
  return html != NULL && sb_markup_read_html (document, html, NULL, error);
}

static SbDocument *
read_source (const SbSource *source, SbPurpose purpose, GError **error)
{
  g_autoptr (SbDocument) document = sb_document_new (source, purpose);

  return sb_markup_read (document, error) ? g_steal_pointer (&document) : NULL;
}

gboolean
sb_markup_describe (const SbSource *source, GString *out, GError **error)
{
  g_autoptr (SbDocument) document = read_source (source, SB_FOR_TEXT, error);

  if (document == NULL)
    return FALSE;

  sb_json_add_string (out, "title", document->title);
  sb_json_add_string (out, "author", document->author);
  return TRUE;
}

/* The language decides the shapes of Han characters. Without a word on it, they are Japanese. */
static void
settle_language (SbDocument *document)
{
  g_autofree char *text = sb_view_text (document->body, NULL);
  gsize n_japanese = 0, n_korean = 0;

  if (document->language != NULL &&
      g_regex_match_simple ("\\A[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}\\z", document->language, 0, 0))
    return;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      GUnicodeScript script = g_unichar_get_script (g_utf8_get_char (p));

      n_korean += script == G_UNICODE_SCRIPT_HANGUL;
      n_japanese += script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA ||
                    script == G_UNICODE_SCRIPT_KATAKANA;
    }

  g_clear_pointer (&document->language, g_free);
  if (n_japanese + n_korean > 0)
    document->language = g_strdup (n_korean > n_japanese ? "ko" : "ja");
}

static SbPaper
choose_paper (const SbJob *job)
{
  SbPaperSize size = sb_get_paper_size (job, FALSE);

  return (SbPaper){ size.width_mm * POINTS_PER_MM, size.height_mm * POINTS_PER_MM,
                    size.margin_mm * POINTS_PER_MM };
}

static void
report_missing_images (const SbDocument *document)
{
  if (document->n_remote > 0)
    sb_report_remark (document->report,
                      "Remote images are never fetched, so alt text stands for %u. To show "
                      "one, save it and give it in assets.",
                      document->n_remote);
  if (document->n_withheld > 0)
    sb_report_remark (document->report, "Local images left out, as assets is empty: %u.",
                      document->n_withheld);
  sb_report_write (document->report, document->source->job->data);
}

static gboolean
save_docx (const SbDocument *document, const SbPaper *paper, GError **error)
{
  g_autoptr (GBytes) docx = sb_markup_write_docx (document, paper, error);

  if (docx != NULL)
    sb_source_save_as (document->source, "docx", g_bytes_get_data (docx, NULL),
                       g_bytes_get_size (docx));
  return docx != NULL;
}

gboolean
sb_markup_convert (const SbSource *source, const char *format, GError **error)
{
  g_autoptr (SbDocument) document = read_source (source, SB_FOR_LAYOUT, error);
  SbPaper paper = choose_paper (source->job);
  g_autofree char *text = NULL;

  if (document == NULL)
    return FALSE;

  settle_language (document);
  report_missing_images (document);
  if (g_str_equal (format, "pdf"))
    return sb_markup_save_pdf (document, &paper, error);
  if (g_str_equal (format, "docx"))
    return save_docx (document, &paper, error);

  text = sb_markup_write_html (document);
  sb_source_save_as (source, "html", text, strlen (text));
  return TRUE;
}
