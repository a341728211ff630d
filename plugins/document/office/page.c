/* SPDX-License-Identifier: MIT */

#include "document/office/page.h"

#include "document/markup/read.h"
#include "document/paper.h"
#include "document/picture/web-page.h"

#define MARGIN_MM 20
#define PIXELS_PER_MM (96 / 25.4)

#define DECLARATION "<meta\\s[^<>]*?charset\\s*=\\s*[\"']?\\K[\\w.:-]+"

/* It comes first, so that a page's own rule prevails. */
static char *
build_page_rule (const SbPaperSize *size)
{
  return g_strdup_printf ("<style>@page { size: %.0fmm %.0fmm; margin: %dmm }</style>",
                          size->width_mm, size->height_mm, MARGIN_MM);
}

static GString *
embed_pictures (const SbSource *source, const char *html, const SbPaperSize *size)
{
  g_autoptr (SbDocument) document = sb_document_new (source, SB_FOR_LAYOUT);
  GString *page =
      sb_web_page_embed (document, html, (size->width_mm - 2 * MARGIN_MM) * PIXELS_PER_MM,
                         (size->height_mm - 2 * MARGIN_MM) * PIXELS_PER_MM);

  sb_report_write (document->report, source->job->data);
  return page;
}

GBytes *
sb_page_prepare (const SbSource *source, GError **error)
{
  g_autoptr (GRegex) declaration =
      g_regex_new (DECLARATION, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  g_autofree char *text = sb_markup_decode_html (source, error);
  SbPaperSize size = sb_get_paper_size (source->job, FALSE);
  g_autofree char *rule = build_page_rule (&size);
  g_autofree char *page = NULL;
  GString *whole;

  /* LibreOffice believes a declaration over the byte order mark. */
  if (text == NULL ||
      (page = g_regex_replace_literal (declaration, text, -1, 0, "utf-8", 0, error)) == NULL)
    return NULL;

  whole = g_string_prepend (embed_pictures (source, page, &size), rule);
  return g_string_free_to_bytes (g_string_prepend (whole, "\uFEFF"));
}
