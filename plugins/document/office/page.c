/* SPDX-License-Identifier: MIT */

#include "document/office/page.h"

#include "document/markup/read.h"

#define DECLARATION "<meta\\s[^<>]*?charset\\s*=\\s*[\"']?\\K[\\w.:-]+"

static const struct
{
  const char *name;
  int width_mm;
  int height_mm;
} papers[] = {
  { "A4", 210, 297 }, { "A3", 297, 420 },     { "A5", 148, 210 },    { "B4", 257, 364 },
  { "B5", 182, 257 }, { "Letter", 216, 279 }, { "Legal", 216, 356 },
};

/* It comes first, so that a page's own rule prevails. */
static char *
build_page_rule (const SbSource *source)
{
  SbJson name = sb_json_get (source->job->options, "paper");
  gboolean is_landscape = sb_json_is_true (sb_json_get (source->job->options, "landscape"));
  gsize i = G_N_ELEMENTS (papers) - 1;

  while (i > 0 && !sb_json_equals (name, papers[i].name))
    i--;

  return g_strdup_printf ("<style>@page { size: %dmm %dmm; margin: 20mm }</style>",
                          is_landscape ? papers[i].height_mm : papers[i].width_mm,
                          is_landscape ? papers[i].width_mm : papers[i].height_mm);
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
