/* SPDX-License-Identifier: MIT */

/* Builds cmark's tree, whose renderer escapes text that would read as Markdown. */

#include <cmark-gfm-core-extensions.h>

#include "document/model/views.h"

/* Some spans of a block, and the format that their parents already give them. */
typedef struct
{
  const SbBlock *block;
  guint first, end;
  guint style;
  gboolean is_linked;
} Range;

static void add_blocks (cmark_node *parent, const SbBlock *block);
static void add_spans (cmark_node *parent, Range range);

static cmark_node *
add (cmark_node *parent, cmark_node_type type, const char *literal)
{
  cmark_node *node = cmark_node_new (type);

  if (literal != NULL)
    cmark_node_set_literal (node, literal);
  cmark_node_append_child (parent, node);
  return node;
}

/* For what is written as it stands. A table's cell accepts no custom node. */
static void
add_raw (cmark_node *parent, const char *text)
{
  add (parent, CMARK_NODE_HTML_INLINE, text);
}

static char *
format_note_mark (const char *marker)
{
  g_autofree char *name = g_uri_escape_string (marker, NULL, TRUE);

  return g_strconcat ("[^", name, "]", NULL);
}

static void
add_leaf (cmark_node *parent, const SbBlock *block, const SbSpan *span)
{
  g_autofree char *text = g_strndup (block->text->str + span->start, span->end - span->start);

  if (span->style & SB_STYLE_WRAP)
    {
      add (parent, CMARK_NODE_TEXT, sb_view_join (block, span));
      return;
    }

  if (span->style & SB_STYLE_NOTE_MARK)
    {
      g_autofree char *mark = format_note_mark (text);

      add_raw (parent, mark);
      return;
    }

  if (span->figure != NULL)
    {
      cmark_node *image = add (parent, CMARK_NODE_IMAGE, NULL);
      g_autofree char *alt = g_strdelimit (g_strdup (span->figure->alt), "\n", ' ');

      cmark_node_set_url (image, span->figure->url != NULL ? span->figure->url : "");
      add (image, CMARK_NODE_TEXT, alt);
      return;
    }

  for (char *rest = text, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      /* Markdown's own line break fits neither in a cell or heading, nor on an empty line. */
      if (line != text && block->kind == SB_BLOCK_PARAGRAPH && (*line != '\0' || rest == NULL))
        add (parent, CMARK_NODE_LINEBREAK, NULL);
      else if (line != text)
        add_raw (parent, "<br>");
      if (*line != '\0')
        add (parent, span->style & SB_STYLE_CODE ? CMARK_NODE_CODE : CMARK_NODE_TEXT, line);
    }

  if (span->style & SB_STYLE_DOUBTFUL)
    add (parent, CMARK_NODE_TEXT, SB_DOUBT_MARK);
}

/* Whether a delimiter at one end of @range counts as one: CommonMark wants a letter inside it, or
 * else a space outside. */
static gboolean
can_delimit (Range range, gboolean at_end)
{
  const SbSpan *span = sb_block_span (range.block, at_end ? range.end - 1 : range.first);
  const char *text = range.block->text->str;
  const char *edge = text + (at_end ? span->end : span->start);
  gunichar before = edge > text ? g_utf8_get_char (g_utf8_prev_char (edge)) : ' ';
  gunichar after = *edge != '\0' ? g_utf8_get_char (edge) : ' ';
  gunichar inside = at_end ? before : after, outside = at_end ? after : before;

  if (outside == ' ' || outside == '\n')
    return !g_unichar_isspace (inside);

  return g_unichar_isalnum (inside) && span->style == range.style &&
         (span->link == NULL || range.is_linked) && (range.style & (range.style - 1)) == 0 &&
         (span[at_end ? 1 : -1].style & ~SB_STYLE_WRAP) == 0;
}

static void
add_styled (cmark_node *parent, Range range, SbStyle style)
{
  const char *delimiter = style == SB_STYLE_BOLD ? "**" : style == SB_STYLE_ITALIC ? "*" : "~~";
  g_autofree char *open = g_strdup_printf ("<%s>", sb_style_get_tag (style));
  g_autofree char *close = g_strdup_printf ("</%s>", sb_style_get_tag (style));
  gboolean is_delimited;

  range.style |= style;
  is_delimited =
      style <= SB_STYLE_STRUCK && can_delimit (range, FALSE) && can_delimit (range, TRUE);
  add_raw (parent, is_delimited ? delimiter : open);
  add_spans (parent, range);
  add_raw (parent, is_delimited ? delimiter : close);
}

static void
add_spans (cmark_node *parent, Range range)
{
  while (range.first < range.end)
    {
      const SbSpan *span = sb_block_span (range.block, range.first);
      const char *link = range.is_linked ? NULL : span->link;
      guint missing =
          span->style & SB_STYLE_NOTE_MARK ? 0 : span->style & ~range.style & (SB_STYLE_CODE - 1);
      guint style = missing & -missing;
      Range part = range;

      for (part.end = range.first + 1; part.end < range.end; part.end++)
        {
          const SbSpan *next = sb_block_span (range.block, part.end);

          if (next->link != span->link ||
              (link == NULL && (!(next->style & style) || next->style & SB_STYLE_NOTE_MARK)))
            break;
        }

      if (link != NULL)
        {
          cmark_node *node = add (parent, CMARK_NODE_LINK, NULL);

          cmark_node_set_url (node, link);
          part.is_linked = TRUE;
          add_spans (node, part);
        }
      else if (style != 0)
        add_styled (parent, part, style);
      else
        add_leaf (parent, range.block, span);
      range.first = part.end;
    }
}

static gboolean
is_all_bold (const SbBlock *block)
{
  for (guint i = 0; i < block->spans->len; i++)
    if (!(sb_block_span (block, i)->style & (SB_STYLE_BOLD | SB_STYLE_WRAP | SB_STYLE_NOTE_MARK)))
      return FALSE;

  return TRUE;
}

static void
add_text (cmark_node *node, const SbBlock *block)
{
  /* A heading is bold by itself. */
  guint given = block->kind == SB_BLOCK_HEADING && is_all_bold (block) ? SB_STYLE_BOLD : 0;

  add_spans (node, (Range){ block, 0, block->spans->len, given });
}

/* Returns -1 unless the item's marker is one that Markdown numbers with, such as "3.". */
static int
read_number (const SbBlock *item)
{
  gsize n_digits = item->marker != NULL ? strspn (item->marker, "0123456789") : 0;

  return n_digits > 0 && n_digits < 10 && g_str_equal (item->marker + n_digits, ".")
             ? (int) g_ascii_strtoll (item->marker, NULL, 10)
             : -1;
}

static gboolean
is_one_of (const char *marker, const char *characters)
{
  return g_utf8_strlen (marker, -1) == 1 &&
         g_utf8_strchr (characters, -1, g_utf8_get_char (marker)) != NULL;
}

/* What Markdown's own bullet or number does not say goes before the item's text. */
static void
add_marker (cmark_node *node, const SbBlock *item)
{
  const char *marker = item->marker != NULL && read_number (item) < 0 ? item->marker : "";
  gboolean is_done = item->is_done || is_one_of (marker, "☑☒🗹🗷");
  gboolean is_task = item->is_task || is_done || is_one_of (marker, "☐");
  g_autofree char *text = g_strconcat (marker, " ", NULL);
  cmark_node *first = cmark_node_first_child (node);

  if (!is_task && (*marker == '\0' || is_one_of (marker, "•◦▪■●○‣⁃∙·*-–・")))
    return;

  if (cmark_node_get_type (first) != CMARK_NODE_PARAGRAPH)
    cmark_node_prepend_child (node, first = cmark_node_new (CMARK_NODE_PARAGRAPH));
  cmark_node_prepend_child (first,
                            is_task ? add (first, CMARK_NODE_HTML_INLINE, is_done ? "[x] " : "[ ] ")
                                    : add (first, CMARK_NODE_TEXT, text));
}

/* Markdown counts on from a list's first number, so a number that does not follow starts a list. */
static void
add_list (cmark_node *parent, const SbBlock *list)
{
  gboolean is_tight = sb_block_is_tight (list);
  cmark_node *node = NULL;
  int last = -1;

  for (guint i = 0; i < list->children->len; i++)
    {
      const SbBlock *item = sb_block_child (list, i);
      int number =
          list->is_ordered && item->marker == NULL ? list->number + (int) i : read_number (item);
      cmark_node *child;

      if (node == NULL || (number < 0 ? last >= 0 : last < 0 || number != last + 1))
        {
          node = add (parent, CMARK_NODE_LIST, NULL);
          cmark_node_set_list_type (node, number >= 0 ? CMARK_ORDERED_LIST : CMARK_BULLET_LIST);
          cmark_node_set_list_start (node, MAX (number, 0));
          cmark_node_set_list_tight (node, is_tight);
        }

      child = add (node, CMARK_NODE_ITEM, NULL);
      add_blocks (child, item);
      add_marker (child, item);
      last = number;
    }
}

typedef enum
{
  PART_TABLE,
  PART_ROW,
  PART_CELL,
} TablePart;

/* No installed header names the types of a table's nodes, so a parsed table tells them. */
static cmark_node_type
get_table_type (TablePart part)
{
  static cmark_node_type types[PART_CELL + 1];
  static const char sample[] = "|a|\n|-|\n";

  if (types[part] == CMARK_NODE_NONE)
    {
      cmark_parser *parser = cmark_parser_new (CMARK_OPT_DEFAULT);
      cmark_node *root, *node;

      cmark_parser_attach_syntax_extension (parser, cmark_find_syntax_extension ("table"));
      cmark_parser_feed (parser, sample, strlen (sample));
      node = root = cmark_parser_finish (parser);
      for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
        {
          node = cmark_node_first_child (node);
          types[i] = cmark_node_get_type (node);
        }
      cmark_node_free (root);
      cmark_parser_free (parser);
    }

  return types[part];
}

static cmark_node *
add_table_part (cmark_node *parent, TablePart part)
{
  cmark_syntax_extension *extension = cmark_find_syntax_extension ("table");

  /* A cell that is made with its extension gets data that nothing reads or frees. */
  cmark_node *node =
      cmark_node_new_with_ext (get_table_type (part), part == PART_CELL ? NULL : extension);

  cmark_node_set_syntax_extension (node, extension);
  cmark_node_append_child (parent, node);
  return node;
}

/* Markdown has no table without a header, so the first row always is one. */
static void
add_table (cmark_node *parent, const SbBlock *table)
{
  const SbBlock *last =
      table->children->len > 0 ? sb_block_child (table, table->children->len - 1) : NULL;
  guint n_columns = last != NULL ? last->children->len : 0;
  g_autofree guint8 *alignments = g_new (guint8, n_columns);
  cmark_node *node;

  if (n_columns == 0)
    return;

  node = add_table_part (parent, PART_TABLE);
  for (guint i = 0; i < n_columns; i++)
    alignments[i] = "\0cr"[sb_block_child (last, i)->align];
  cmark_gfm_extensions_set_table_columns (node, n_columns);
  cmark_gfm_extensions_set_table_alignments (node, n_columns, alignments);

  for (guint i = 0; i < table->children->len; i++)
    {
      cmark_node *row = add_table_part (node, PART_ROW);

      cmark_gfm_extensions_set_table_row_is_header (row, i == 0);
      for (guint j = 0; j < n_columns; j++)
        add_text (add_table_part (row, PART_CELL), sb_block_child (sb_block_child (table, i), j));
    }
}

/* A node for each of a sheet's cells would take a hundred times the text's memory. */
static void
add_grid (cmark_node *parent, const SbBlock *grid)
{
  guint n_columns = sb_grid_count_columns (grid), column = 1;
  g_autoptr (GString) out = g_string_new ("| ");
  gboolean is_header = TRUE;

  for (const char *p = grid->text->str;; p++)
    if (*p == '\t')
      {
        g_string_append (out, " | ");
        column++;
      }
    else if (*p == '\n' || *p == '\0')
      {
        for (; is_header && column < n_columns; column++)
          g_string_append (out, " | ");
        g_string_append (out, " |");
        for (guint i = 0; is_header && i < n_columns; i++)
          g_string_append (out, i == 0 ? "\n| --- |" : " --- |");
        if (*p == '\0')
          break;
        g_string_append (out, "\n| ");
        is_header = FALSE;
      }
    else if (*p == SB_GRID_BREAK)
      g_string_append (out, "<br>");
    else
      g_string_append_c (strchr ("\\`*_[]<>|~&", *p) != NULL ? g_string_append_c (out, '\\') : out,
                         *p);

  add (parent, CMARK_NODE_HTML_BLOCK, out->str);
}

/* An empty line ends a paragraph, and other lines stay lines. */
static void
add_plain (cmark_node *parent, const SbBlock *block)
{
  g_autofree char *text = g_strdup (block->text->str);
  cmark_node *paragraph = NULL;

  for (char *rest = text, *line; (line = strsep (&rest, "\n\f")) != NULL;)
    if (*g_strstrip (line) == '\0')
      paragraph = NULL;
    else
      {
        if (paragraph == NULL)
          paragraph = add (parent, CMARK_NODE_PARAGRAPH, NULL);
        else
          add (paragraph, CMARK_NODE_LINEBREAK, NULL);
        add (paragraph, CMARK_NODE_TEXT, line);
      }
}

static char *
render_blocks (const SbBlock *block)
{
  cmark_node *root = cmark_node_new (CMARK_NODE_DOCUMENT);
  char *text;

  add_blocks (root, block);
  text = cmark_render_commonmark (root, CMARK_OPT_DEFAULT, 0);
  cmark_node_free (root);
  return text;
}

/* cmark numbers footnotes anew, and cannot be given one by a program. */
static void
add_footnote (cmark_node *parent, const SbBlock *note)
{
  g_autofree char *mark = format_note_mark (note->marker);
  g_autofree char *content = render_blocks (note);
  g_auto (GStrv) lines = g_strsplit (g_strchomp (content), "\n", -1);
  g_autofree char *indented = g_strjoinv ("\n    ", lines);
  g_autofree char *text = g_strconcat (mark, ": ", indented, NULL);

  add (parent, CMARK_NODE_HTML_BLOCK, text);
}

static void
add_note (cmark_node *parent, const SbBlock *note)
{
  g_autofree char *label =
      note->number == SB_NOTE_SPEAKER ? g_strdup ("Notes") : sb_view_note_label (note);

  if (note->number == SB_NOTE_FOOTNOTE)
    {
      add_footnote (parent, note);
      return;
    }

  if (label != NULL && note->number != SB_NOTE_CHART)
    parent = add (parent, CMARK_NODE_BLOCK_QUOTE, NULL);
  if (label != NULL)
    add (add (add (parent, CMARK_NODE_PARAGRAPH, NULL), CMARK_NODE_STRONG, NULL), CMARK_NODE_TEXT,
         g_strstrip (g_strdelimit (label, "\n", ' ')));
  add_blocks (parent, note);
}

static void
add_page (cmark_node *parent, const SbBlock *page)
{
  g_autofree char *comment = g_strdup_printf ("<!-- page %d -->", page->number);

  add (parent, CMARK_NODE_HTML_BLOCK, comment);
  add_blocks (parent, page);
}

static void
add_block (cmark_node *parent, const SbBlock *block)
{
  cmark_node *node;

  switch (block->kind)
    {
    case SB_BLOCK_HEADING:
      node = add (parent, CMARK_NODE_HEADING, NULL);
      cmark_node_set_heading_level (node, CLAMP (block->number, 1, 6));
      add_text (node, block);
      break;
    case SB_BLOCK_CODE:
      node = add (parent, CMARK_NODE_CODE_BLOCK, block->text->str);
      /* Without a word after the fence, cmark indents the code instead. */
      cmark_node_set_fence_info (
          node, block->syntax != NULL && *block->syntax != '\0' ? block->syntax : "text");
      break;
    case SB_BLOCK_QUOTE:
      add_blocks (add (parent, CMARK_NODE_BLOCK_QUOTE, NULL), block);
      break;
    case SB_BLOCK_LIST:
      add_list (parent, block);
      break;
    case SB_BLOCK_TABLE:
      add_table (parent, block);
      break;
    case SB_BLOCK_GRID:
      if (block->text->len > 0)
        add_grid (parent, block);
      break;
    case SB_BLOCK_PLAIN:
      add_plain (parent, block);
      break;
    case SB_BLOCK_NOTE:
      add_note (parent, block);
      break;
    case SB_BLOCK_PAGE:
      add_page (parent, block);
      break;
    case SB_BLOCK_BODY:
      add_blocks (parent, block);
      break;
    case SB_BLOCK_RULE:
      add (parent, CMARK_NODE_THEMATIC_BREAK, NULL);
      break;
    case SB_BLOCK_PAGE_BREAK:
      add (parent, CMARK_NODE_HTML_BLOCK, "<div style=\"break-after: page\"></div>");
      break;
    default:
      if (block->text->len > 0)
        add_text (add (parent, CMARK_NODE_PARAGRAPH, NULL), block);
    }
}

static void
add_blocks (cmark_node *parent, const SbBlock *block)
{
  for (guint i = 0; i < block->children->len; i++)
    add_block (parent, sb_block_child (block, i));
}

static void
report_pictures (SbReport *report, const SbBlock *block, guint page)
{
  for (guint i = 0; block->children != NULL && i < block->children->len; i++)
    report_pictures (report, sb_block_child (block, i),
                     block->kind == SB_BLOCK_PAGE ? (guint) block->number : page);
  for (guint i = 0; block->spans != NULL && i < block->spans->len; i++)
    if (sb_block_span (block, i)->figure != NULL && sb_block_span (block, i)->figure->url == NULL)
      sb_report_omit (report, page, "picture");
}

char *
sb_view_markdown (SbDocument *document)
{
  cmark_gfm_core_extensions_ensure_registered ();
  report_pictures (document->report, document->body, 0);
  return render_blocks (document->body);
}
