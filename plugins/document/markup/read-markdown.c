/* SPDX-License-Identifier: MIT */

/* Markdown as HTML for the HTML reader, and the facts of its front matter. */

#include <cmark-gfm-core-extensions.h>

#include "document/markup/read.h"

#define OPTIONS (CMARK_OPT_UNSAFE | CMARK_OPT_FOOTNOTES | CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE)

/* A noncharacter, which CommonMark takes for a letter. */
#define SHIM "\xef\xb7\x90"

/* Another, which hides a closing bracket from the parser. */
#define MASK "\xef\xb7\x91"

/* For each link, cmark-gfm goes through all the emphases before it in the paragraph. */
#define MAX_BRACKETS 5000

/* Any other tag is shown as it was typed: it is more likely List<String> than document. */
#define KNOWN_TAGS                                                                                 \
  "a|abbr|article|aside|b|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|del|details|" \
  "dfn|div|dl|dt|em|figcaption|figure|font|footer|h[1-6]|header|hr|i|img|ins|kbd|li|mark|nav|ol|"  \
  "p|picture|pre|rb|rp|rt|ruby|s|samp|section|small|source|span|strike|strong|sub|summary|sup|"    \
  "table|tbody|td|tfoot|th|thead|tr|tt|u|ul|var|wbr"

static char *
unquote (char *value)
{
  gsize length = strlen (g_strstrip (value));
  g_autofree char *inner = NULL;
  g_auto (GStrv) parts = NULL;
  SbJson json;

  if (value[0] == '"' && sb_json_parse (value, length, 1, &json, NULL))
    return sb_json_to_string (json);
  if (length < 2 || strchr ("'\"", value[0]) == NULL || value[length - 1] != value[0])
    return g_strdup (value);

  inner = g_strndup (value + 1, length - 2);
  parts = g_strsplit (inner, "''", -1);
  return g_strjoinv ("'", parts);
}

/* Reads a scalar or a list of them, which is as much YAML as these facts are written in. */
static char *
get_fact (const char *yaml, const char *key)
{
  g_autofree char *pattern = g_strdup_printf (
      "(?im)^%s:[ \\t]*+(?:[>|][+-]?(?=\\r?$))?([^\\n]*(?:\\n-?[ \\t][^\\n]*){0,100})", key);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autofree char *value = sb_regex_capture (regex, yaml);
  g_autoptr (GString) fact = g_string_new (NULL);
  gboolean is_list = value != NULL && *value == '[' && g_str_has_suffix (g_strchomp (value), "]");
  g_auto (GStrv) items = NULL;

  if (value == NULL)
    return NULL;
  if (is_list)
    value[0] = value[strlen (value) - 1] = ' ';

  items = g_strsplit (value, is_list ? "," : "\n", -1);
  for (char **item = items; *item != NULL; item++)
    {
      gboolean has_dash = g_str_has_prefix (g_strchug (*item), "- ");
      g_autofree char *text = unquote (*item + has_dash);

      if (fact->len > 0 && *text != '\0')
        g_string_append (fact, is_list || has_dash ? ", " : " ");
      g_string_append (fact, text);
    }

  return fact->len > 0 ? g_strdup (fact->str) : NULL;
}

/* Returns where the body starts. Prose between two rules is no front matter. */
static const char *
read_front_matter (SbDocument *document, const char *text)
{
  static GRegex *regex;
  g_autofree char *yaml = sb_regex_capture (
      sb_regex_once (&regex, "\\A(---[ \\t]*\\r?\\n(?:#[^\\n]*\\n)*+[\\w\"'-][\\w \"'.-]*:(?=\\s)"
                             "(?s:.*?)\\n(?:---|\\.\\.\\.)[ \\t]*(?:\\r?\\n|\\z))"),
      g_str_has_prefix (text, "---") ? text : NULL);

  if (yaml == NULL)
    return text;

  document->title = get_fact (yaml, "title");
  document->author = get_fact (yaml, "authors?");
  document->language = get_fact (yaml, "lang(?:uage)?");
  return text + strlen (yaml);
}

static gboolean
is_wide_punctuation (const char *character)
{
  gunichar c = g_utf8_get_char (character);

  return g_unichar_ispunct (c) && g_unichar_iswide (c);
}

/* CommonMark sees no emphasis in は**「重要」**です, for want of spaces that Japanese never has. */
static char *
add_shims (const char *text)
{
  GString *out = g_string_new (NULL);
  const char *rest = text;

  for (const char *run; (run = strstr (rest, "**")) != NULL;)
    {
      const char *after = run + strspn (run, "*");
      const char *before = run > text ? g_utf8_prev_char (run) : " ";

      g_string_append_len (out, rest, run - rest);
      if (is_wide_punctuation (before) && g_unichar_isalnum (g_utf8_get_char (after)))
        g_string_append (out, SHIM);
      g_string_append_len (out, run, after - run);
      if (is_wide_punctuation (after) && g_unichar_isalnum (g_utf8_get_char (before)))
        g_string_append (out, SHIM);
      rest = after;
    }

  return g_string_free (g_string_append (out, rest), FALSE);
}

static void
remove_shims (char *text)
{
  char *out = text;

  for (const char *p = text; *p != '\0';)
    if (*p == SHIM[0] && strncmp (p, SHIM, strlen (SHIM)) == 0)
      p += strlen (SHIM);
    else
      *out++ = *p++;
  *out = '\0';
}

/* Escapes each < that starts neither a whole, known tag nor something whole that has no text, so
 * that none can swallow what follows it. */
static void
tame_html (cmark_node *node)
{
  static GRegex *regex;
  const char *html = cmark_node_get_literal (node);
  g_autoptr (GString) out = g_string_new (NULL);
  const char *end = html + strlen (html);

  if (regex == NULL)
    regex =
        g_regex_new ("(?is)</?(?:" KNOWN_TAGS ")(?:\\s+[\\w:.-]++(?:\\s*=\\s*(?:\"[^\"]*\"|"
                     "'[^']*'|[^\\s\"'<>]++))?){0,50}\\s*/?>|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|"
                     "<(script|style)\\b[^<>]*>(?:[^<]++|<(?!/?\\1))*+</\\1>",
                     G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);

  while (html < end)
    {
      g_autoptr (GMatchInfo) match = NULL;
      int length = (int) strcspn (html, "<");

      if (length == 0 && g_regex_match_full (regex, html, end - html, 0, 0, &match, NULL))
        g_match_info_fetch_pos (match, 0, NULL, &length);
      g_string_append_len (out, length > 0 ? html : "&lt;", length > 0 ? length : -1);
      html += MAX (length, 1);
    }

  cmark_node_set_literal (node, out->str);
}

static gboolean
is_page_break (cmark_node *node)
{
  const char *text = cmark_node_get_literal (node);

  return cmark_node_get_type (node) == CMARK_NODE_TEXT && cmark_node_previous (node) == NULL &&
         cmark_node_next (node) == NULL &&
         cmark_node_get_type (cmark_node_parent (node)) == CMARK_NODE_PARAGRAPH &&
         (g_str_equal (text, "\\newpage") || g_str_equal (text, "\\pagebreak"));
}

static void
prepare (cmark_node *root)
{
  cmark_iter *iter = cmark_iter_new (root);

  while (cmark_iter_next (iter) != CMARK_EVENT_DONE)
    {
      cmark_node *node = cmark_iter_get_node (iter);
      cmark_node_type type = cmark_node_get_type (node);

      if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE)
        tame_html (node);
      else if (is_page_break (node))
        {
          cmark_node *html = cmark_node_new (CMARK_NODE_HTML_INLINE);

          cmark_node_set_literal (html, "<span style='break-after: page'></span>");
          cmark_node_replace (node, html);
          cmark_node_free (node);
        }
    }

  cmark_iter_free (iter);
}

static cmark_node *
parse (const char *text)
{
  static const char *const extensions[] = { "table", "strikethrough", "autolink", "tasklist" };
  cmark_parser *parser = cmark_parser_new (OPTIONS);
  cmark_node *root;

  cmark_gfm_core_extensions_ensure_registered ();
  for (gsize i = 0; i < G_N_ELEMENTS (extensions); i++)
    cmark_parser_attach_syntax_extension (parser, cmark_find_syntax_extension (extensions[i]));

  cmark_parser_feed (parser, text, strlen (text));
  root = cmark_parser_finish (parser);
  cmark_parser_free (parser);
  return root;
}

static guint
count (const char *text, const char *part)
{
  guint n = 0;

  for (const char *p = strstr (text, part); p != NULL; p = strstr (p + 1, part))
    n++;
  return n;
}

/* Without closing brackets there are no links, and the same blocks are found quickly. A
 * definition keeps its bracket, or a list of them would be a paragraph. */
static cmark_node *
parse_without_links (const char *text)
{
  g_autoptr (GString) masked = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p++)
    if (p[0] == ']' && p[1] != ':')
      g_string_append (masked, MASK);
    else
      g_string_append_c (masked, *p);

  return parse (masked->str);
}

static gboolean
check_brackets (const SbSource *source, const char *text, GError **error)
{
  cmark_node *root;
  cmark_iter *iter;
  guint n = 0;

  if (count (text, "]") <= MAX_BRACKETS)
    return TRUE;

  root = parse_without_links (text);
  iter = cmark_iter_new (root);
  while (n <= MAX_BRACKETS && cmark_iter_next (iter) != CMARK_EVENT_DONE)
    {
      cmark_node *node = cmark_iter_get_node (iter);

      if (cmark_node_get_type (node) == CMARK_NODE_TEXT)
        n += count (cmark_node_get_literal (node), MASK);
      else if ((cmark_node_get_type (node) & CMARK_NODE_TYPE_MASK) == CMARK_NODE_TYPE_BLOCK)
        n = 0;
    }

  cmark_iter_free (iter);
  cmark_node_free (root);
  return n <= MAX_BRACKETS ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "%s has over %d links or brackets in one paragraph. Divide it with empty lines, "
                  "or give from: \"text\".",
                  source->path, MAX_BRACKETS);
}

static void
report_row (SbReport *report, const char *line, guint n_columns)
{
  const char *p = line + strspn (line, " \t>");
  guint column = 0;
  gboolean is_reported = FALSE;

  for (p += *p == '|'; *p != '\0' && *p != '\r' && *p != '\n'; p++)
    if (*p == '|' && p[-1] != '\\')
      {
        column++;
        is_reported = FALSE;
      }
    else if (column >= n_columns && !is_reported && !g_ascii_isspace (*p))
      {
        sb_report_omit (report, 0, "surplus table cell");
        is_reported = TRUE;
      }
}

static const char *
skip_line (const char *line)
{
  line += strcspn (line, "\r\n");
  return line + (line[0] == '\r' && line[1] == '\n' ? 2 : line[0] != '\0');
}

/* The parser drops the cells that a row has beyond its header's, so they are sought in @text. */
static void
report_surplus_cells (SbReport *report, cmark_node *root, const char *text)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new ();
  cmark_iter *iter = cmark_iter_new (root);

  for (cmark_event_type event; (event = cmark_iter_next (iter)) != CMARK_EVENT_DONE;)
    {
      cmark_node *node = cmark_iter_get_node (iter);
      guint number = cmark_node_get_start_line (node);

      if (event != CMARK_EVENT_ENTER || number == 0 ||
          !g_str_equal (cmark_node_get_type_string (node), "table_row"))
        continue;

      for (; lines->len < number; text = skip_line (text))
        g_ptr_array_add (lines, (gpointer) text);
      report_row (report, lines->pdata[number - 1],
                  cmark_gfm_extensions_get_table_columns (cmark_node_parent (node)));
    }

  cmark_iter_free (iter);
}

static char *
render (const char *markdown, SbReport *report)
{
  g_autofree char *text = add_shims (markdown);
  cmark_node *root = parse (text);
  char *html;

  report_surplus_cells (report, root, text);
  prepare (root);
  html = cmark_render_html (root, OPTIONS, NULL);
  cmark_node_free (root);

  remove_shims (html);
  return html;
}

gboolean
sb_markup_read_markdown (SbDocument *document, GError **error)
{
  g_autofree char *text = sb_source_decode (document->source, NULL, error);
  const char *body = text != NULL ? read_front_matter (document, text) : NULL;
  g_autofree char *html = NULL;

  if (body == NULL || !check_brackets (document->source, body, error))
    return FALSE;

  html = render (body, document->report);
  return sb_markup_read_html (document, html, NULL, error);
}
