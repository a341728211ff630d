/* SPDX-License-Identifier: MIT */

#include "document/markup/markup.h"

#include <gio/gio.h>

#include "document/markup/read.h"
#include "document/markup/write.h"
#include "document/paper.h"
#include "document/selection.h"

#define POINTS_PER_MM (72 / 25.4)

const char *
sb_markup_get_resource_text (const char *name)
{
  g_autofree char *path = g_strconcat ("/sunaba/markup/", name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  /* An uncompressed resource lies in the module itself, with a NUL after it. */
  return g_bytes_get_data (bytes, NULL);
}

/* A form feed starts a page. */
static gboolean
read_plain (SbMarkup *markup, GError **error)
{
  g_autofree char *text = sb_source_decode (markup->source, NULL, error);

  if (text == NULL)
    return FALSE;

  for (char *p = strchr (text, '\r'); p != NULL; p = strchr (p + 1, '\r'))
    if (p[1] != '\n')
      *p = '\n';

  for (const char *page = g_strchomp (text); *page != '\0'; page += *page == '\f')
    {
      gsize length = strcspn (page, "\f");

      sb_block_append (sb_block_add (markup->body, SB_BLOCK_PLAIN), page,
                       length - (length > 0 && page[length - 1] == '\n'), (SbSpan){ 0 });
      sb_block_add (markup->body, SB_BLOCK_PAGE_BREAK);
      page += length;
    }

  return TRUE;
}

static SbMarkup *
read_source (const SbSource *source, SbImageUse images, GError **error)
{
  g_autoptr (SbMarkup) markup = sb_markup_new (source);
  g_autofree char *html = NULL;
  gboolean is_read;

  if (source->format == SB_FORMAT_MARKDOWN)
    is_read = sb_markup_read_markdown (markup, images, error);
  else if (source->format == SB_FORMAT_HTML)
    is_read = (html = sb_markup_decode_html (source, error)) != NULL &&
              sb_markup_read_html (markup, html, images, error);
  else
    is_read = read_plain (markup, error);

  return is_read ? g_steal_pointer (&markup) : NULL;
}

gboolean
sb_markup_read_text (const SbSource *source, GPtrArray *pages, GError **error)
{
  SbImageUse images = source->format == SB_FORMAT_HTML ? SB_IMAGES_DROP : SB_IMAGES_AS_TEXT;
  g_autoptr (GArray) only = sb_select_pages (source, 1, error);
  g_autoptr (SbMarkup) markup = only != NULL ? read_source (source, images, error) : NULL;

  if (markup != NULL)
    sb_pages_add (pages, 1, sb_markup_write_text (markup), FALSE);
  return markup != NULL;
}

gboolean
sb_markup_describe (const SbSource *source, GString *out, GError **error)
{
  g_autoptr (SbMarkup) markup = read_source (source, SB_IMAGES_DROP, error);

  if (markup == NULL)
    return FALSE;

  sb_json_add_string (out, "title", markup->title);
  sb_json_add_string (out, "author", markup->author);
  return TRUE;
}

/* The language decides the shapes of Han characters. Without a word on it, they are Japanese. */
static void
settle_language (SbMarkup *markup)
{
  g_autofree char *text = sb_markup_write_text (markup);
  gsize n_japanese = 0, n_korean = 0;

  if (markup->language != NULL &&
      g_regex_match_simple ("\\A[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}\\z", markup->language, 0, 0))
    return;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      GUnicodeScript script = g_unichar_get_script (g_utf8_get_char (p));

      n_korean += script == G_UNICODE_SCRIPT_HANGUL;
      n_japanese += script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA ||
                    script == G_UNICODE_SCRIPT_KATAKANA;
    }

  g_clear_pointer (&markup->language, g_free);
  if (n_japanese + n_korean > 0)
    markup->language = g_strdup (n_korean > n_japanese ? "ko" : "ja");
}

static SbPaper
choose_paper (const SbJob *job)
{
  SbPaperSize size = sb_get_paper_size (job, FALSE);

  return (SbPaper){ size.width_mm * POINTS_PER_MM, size.height_mm * POINTS_PER_MM,
                    size.margin_mm * POINTS_PER_MM };
}

static void
report_missing_images (const SbMarkup *markup)
{
  g_autoptr (GString) message = g_string_new (NULL);

  if (markup->n_remote > 0)
    g_string_append_printf (message,
                            "Remote images are never fetched, so alt text stands for %u. To show "
                            "one, save it and give it in assets. ",
                            markup->n_remote);
  if (markup->n_withheld > 0)
    g_string_append_printf (message, "Local images left out, as assets is empty: %u.",
                            markup->n_withheld);
  if (message->len > 0)
    sb_json_add_string (markup->source->job->data, "message", g_strchomp (message->str));
}

static gboolean
save_docx (const SbMarkup *markup, const SbPaper *paper, GError **error)
{
  g_autoptr (GBytes) docx = sb_markup_write_docx (markup, paper, error);

  if (docx != NULL)
    sb_source_save_as (markup->source, "docx", g_bytes_get_data (docx, NULL),
                       g_bytes_get_size (docx));
  return docx != NULL;
}

gboolean
sb_markup_convert (const SbSource *source, const char *format, GError **error)
{
  gboolean to_markdown = g_str_equal (format, "markdown");
  g_autoptr (SbMarkup) markup =
      read_source (source, to_markdown ? SB_IMAGES_REFER : SB_IMAGES_LOAD, error);
  SbPaper paper = choose_paper (source->job);
  g_autofree char *text = NULL;

  if (markup == NULL)
    return FALSE;

  settle_language (markup);
  report_missing_images (markup);
  if (g_str_equal (format, "pdf"))
    return sb_markup_save_pdf (markup, &paper, error);
  if (g_str_equal (format, "docx"))
    return save_docx (markup, &paper, error);

  text = to_markdown ? sb_markup_write_markdown (markup) : sb_markup_write_html (markup);
  sb_source_save_as (source, to_markdown ? "md" : "html", text, strlen (text));
  return TRUE;
}
