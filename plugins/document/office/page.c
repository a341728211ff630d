/* SPDX-License-Identifier: MIT */

#include "document/office/page.h"

#include "base/bounds.h"

#define HEAD_BYTES (4 * SB_KIB)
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

/* Pages that name these use Windows' extensions of them. */
static const char *
widen (const char *encoding)
{
  if (g_regex_match_simple ("^(shift.jis|(x-)?sjis)$", encoding, G_REGEX_CASELESS, 0))
    return "CP932";
  if (g_regex_match_simple ("^(iso-8859-1|latin1|us-ascii)$", encoding, G_REGEX_CASELESS, 0))
    return "windows-1252";
  return encoding;
}

static char *
decode (const SbSource *source, GRegex *declaration, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *declared = NULL;

  if (sb_host->get_string (source->job->call, "encoding") == NULL &&
      g_regex_match_full (declaration, data, (gssize) MIN (size, HEAD_BYTES), 0, 0, &match, NULL))
    declared = g_match_info_fetch (match, 0);

  return sb_source_decode (source, declared != NULL ? widen (declared) : NULL, error);
}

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
  g_autofree char *text = decode (source, declaration, error);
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
