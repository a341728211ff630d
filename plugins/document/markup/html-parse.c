/* SPDX-License-Identifier: MIT */

/* From an HTML file's bytes to gumbo's tree. */

#include "document/markup/read.h"

#define MAX_DEPTH 400
#define MAX_UNCLOSED 10000
#define MAX_ELEMENTS 250000
#define CHARSET_WITHIN_BYTES 4096

#define CDATA_START "<![CDATA["
#define CDATA_END "]]>"

/* Browsers read these labels as a larger encoding, and pages rely on it. */
static const struct
{
  const char *labels;
  const char *encoding;
} aliases[] = {
  { "^(shift.jis|(x-)?sjis|windows-31j|ms932|ms_kanji)$", "CP932" },
  { "^iso-2022-jp$", "CP50220" },
  { "^(x-)?euc-jp$", "EUC-JP-MS" },
  { "^(iso.?8859-1|latin1|(us-)?ascii)$", "windows-1252" },
  { "^(gb2312|(x-)?gbk)$", "GB18030" },
  { "^(euc-kr|ks_c_5601-1987)$", "CP949" },
  { "^utf-?16", "UTF-8" },
};

char *
sb_markup_resolve_charset (const char *label)
{
  for (gsize i = 0; label != NULL && i < G_N_ELEMENTS (aliases); i++)
    if (g_regex_match_simple (aliases[i].labels, label, G_REGEX_CASELESS, 0))
      return g_strdup (aliases[i].encoding);

  return g_strdup (label);
}

static char *
find_charset (const char *data, gsize size)
{
  static GRegex *declaration;
  g_autofree char *head = g_utf8_make_valid (data, (gssize) MIN (size, CHARSET_WITHIN_BYTES));
  g_autofree char *label = sb_regex_capture (
      sb_regex_once (&declaration,
                     "(?is)<!--.*?-->(*SKIP)(*FAIL)|(?:<meta\\s[^>]*charset|<\\?xml[^>]*encoding)"
                     "\\s*=\\s*[\"']?\\s*([a-z0-9_.:-]+)"),
      head);

  return sb_markup_resolve_charset (label);
}

char *
sb_markup_decode_html (const SbSource *source, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (source->bytes, &size);
  g_autofree char *declared = NULL;

  /* A page that was saved from a string keeps its old declaration, and no other encoding passes
   * for UTF-8 by chance, except ISO-2022 with its escapes. */
  if (g_utf8_validate_len (data, size, NULL) && memchr (data, '\033', size) == NULL)
    return sb_source_decode (source, "UTF-8", error);

  if (source->encoding == NULL)
    declared = find_charset (data, size);
  return sb_source_decode (source, declared, error);
}

static gboolean
needs_end_tag (GumboTag tag)
{
  static const GumboTag others[] = {
    GUMBO_TAG_P,    GUMBO_TAG_LI,   GUMBO_TAG_DT,  GUMBO_TAG_DD,  GUMBO_TAG_TR,    GUMBO_TAG_TD,
    GUMBO_TAG_TH,   GUMBO_TAG_BR,   GUMBO_TAG_HR,  GUMBO_TAG_IMG, GUMBO_TAG_INPUT, GUMBO_TAG_OPTION,
    GUMBO_TAG_META, GUMBO_TAG_LINK, GUMBO_TAG_WBR, GUMBO_TAG_COL, GUMBO_TAG_AREA,  GUMBO_TAG_SOURCE,
    GUMBO_TAG_RT,   GUMBO_TAG_RP,   GUMBO_TAG_RB,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    if (tag == others[i])
      return FALSE;

  return TRUE;
}

static gboolean
fail_too_deep (const SbSource *source, GError **error)
{
  return sb_fail (
      error, SB_ERROR_TOO_LARGE,
      "%s is nested over %d levels deep. Close its tags, or flatten its lists and quotes.",
      source->path, MAX_DEPTH);
}

/* Gumbo cannot be stopped, takes time by the square of the depth, and frees by recursion. So a
 * rough count of the tags comes first. */
static gboolean
check_tags (const SbSource *source, const char *html, GError **error)
{
  guint open[GUMBO_TAG_LAST] = { 0 };
  guint n_open = 0, n_elements = 0;

  for (const char *p = strchr (html, '<'); p != NULL; p = strchr (p + 1, '<'))
    {
      gboolean is_end = p[1] == '/';
      const char *name = p + 1 + is_end;
      const char *end = name + strcspn (name, "<>");
      GumboTag tag;

      if (!g_ascii_isalpha (*name) || *end != '>')
        continue;

      tag = gumbo_tagn_enum (name, strcspn (name, " \t\r\n/>"));
      n_elements += !is_end;
      if (is_end && open[tag] > 0)
        open[tag]--, n_open--;
      else if (!is_end && needs_end_tag (tag) && (tag != GUMBO_TAG_UNKNOWN || end[-1] != '/'))
        open[tag]++, n_open++;

      if (n_open > MAX_UNCLOSED)
        return fail_too_deep (source, error);
    }

  return n_elements <= MAX_ELEMENTS ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "%s has over %d elements, such as paragraphs and cells. Split it.", source->path,
                  MAX_ELEMENTS);
}

static gboolean
is_within (const GumboNode *node, guint depth)
{
  if (node->type != GUMBO_NODE_ELEMENT)
    return TRUE;

  for (guint i = 0; depth > 0 && i < node->v.element.children.length; i++)
    if (!is_within (node->v.element.children.data[i], depth - 1))
      return FALSE;

  return depth > 0;
}

static void
append_escaped (GString *out, const char *text, const char *end)
{
  for (; text < end; text++)
    if (*text == '<' || *text == '&')
      g_string_append (out, *text == '<' ? "&lt;" : "&amp;");
    else
      g_string_append_c (out, *text);
}

/* To an HTML parser, a CDATA section is a comment. */
static char *
escape_cdata (const char *html)
{
  GString *out = g_string_new (NULL);

  for (const char *start; (start = strstr (html, "<!")) != NULL;)
    {
      gboolean is_cdata = strncmp (start, CDATA_START, strlen (CDATA_START)) == 0;
      const char *end = strstr (start, is_cdata                          ? CDATA_END
                                       : strncmp (start, "<!--", 4) == 0 ? "-->"
                                                                         : ">");

      if (end == NULL)
        break;

      g_string_append_len (out, html, (is_cdata ? start : end) - html);
      if (is_cdata)
        append_escaped (out, start + strlen (CDATA_START), end);
      html = end + (is_cdata ? strlen (CDATA_END) : 0);
    }

  return g_string_free (g_string_append (out, html), FALSE);
}

/* To an HTML parser, XHTML's <title/> or <script/> is a start tag, and swallows the page. */
static char *
close_empty_elements (const char *html)
{
  static GRegex *empty;

  return g_regex_replace (sb_regex_once (&empty, "<(?!br\\b)([a-z][\\w:]*+)([^<>]*)/>"), html, -1,
                          0, "<\\1\\2></\\1>", 0, NULL);
}

/* Returns: (nullable): NULL unless @html is XHTML. */
static char *
adapt_xhtml (const char *html)
{
  g_autofree char *escaped = NULL;

  if (g_strstr_len (html, CHARSET_WITHIN_BYTES, "http://www.w3.org/1999/xhtml") == NULL)
    return NULL;

  escaped = escape_cdata (html);
  return close_empty_elements (escaped);
}

/* An HTML parser knows MathML only without a prefix. Returns: (nullable): NULL if it has none. */
static char *
remove_math_prefixes (const char *html)
{
  static GRegex *prefix;

  if (strstr (html, ":math") == NULL)
    return NULL;

  return g_regex_replace (
      sb_regex_once (&prefix, "(</?)\\w++:(?=(m[a-z]++|semantics|annotation(-xml)?|none)[\\s/>])"),
      html, -1, 0, "\\1", 0, NULL);
}

/* Returns: (nullable): NULL if @html can be parsed as it is. */
static char *
adapt (const char *html)
{
  g_autofree char *adapted = adapt_xhtml (html);
  char *unprefixed = remove_math_prefixes (adapted != NULL ? adapted : html);

  return unprefixed != NULL ? unprefixed : g_steal_pointer (&adapted);
}

GumboOutput *
sb_markup_parse_html (const SbSource *source, const char *html, GError **error)
{
  GumboOptions options = kGumboDefaultOptions;
  g_autofree char *adapted = adapt (html);
  g_autoptr (GumboOutput) output = NULL;

  if (adapted != NULL)
    html = adapted;
  if (!check_tags (source, html, error))
    return NULL;

  /* Each error would keep a copy of the open elements. */
  options.max_errors = 0;
  output = gumbo_parse_with_options (&options, html, strlen (html));

  /* The tree points into its text. */
  if (adapted != NULL)
    g_dataset_set_data_full (output, "text", g_steal_pointer (&adapted), g_free);
  return is_within (output->root, MAX_DEPTH) || fail_too_deep (source, error)
             ? g_steal_pointer (&output)
             : NULL;
}

void
sb_markup_free_html (GumboOutput *output)
{
  g_dataset_destroy (output);
  gumbo_destroy_output (&kGumboDefaultOptions, output);
}
