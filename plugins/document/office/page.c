/* SPDX-License-Identifier: MIT */

#include "document/office/page.h"

#include "document/markup/read.h"
#include "document/paper.h"

#define DECLARATION "<meta\\s[^<>]*?charset\\s*=\\s*[\"']?\\K[\\w.:-]+"

/* It comes first, so that a page's own rule prevails. */
static char *
build_page_rule (const SbSource *source)
{
  SbPaperSize size = sb_get_paper_size (source->job, FALSE);

  return g_strdup_printf ("<style>@page { size: %.0fmm %.0fmm; margin: 20mm }</style>",
                          size.width_mm, size.height_mm);
}

GBytes *
sb_page_prepare (const SbSource *source, GError **error)
{
  g_autoptr (GRegex) declaration =
      g_regex_new (DECLARATION, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  g_autofree char *text = sb_markup_decode_html (source, error);
  g_autofree char *rule = build_page_rule (source);
  g_autofree char *page = NULL;
  char *whole;

  /* LibreOffice believes a declaration over the byte order mark. */
  if (text == NULL ||
      (page = g_regex_replace_literal (declaration, text, -1, 0, "utf-8", 0, error)) == NULL)
    return NULL;

  whole = g_strconcat ("\uFEFF", rule, page, NULL);
  return g_bytes_new_take (whole, strlen (whole));
}
