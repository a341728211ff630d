/* SPDX-License-Identifier: MIT */

/* Builds cmark's tree, whose renderer escapes text that would read as Markdown. */

#include <cmark-gfm-core-extensions.h>

#include "document/markup/write.h"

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

static void
add_leaf (cmark_node *parent, const SbBlock *block, const SbSpan *span)
{
  g_autofree char *text = g_strndup (block->text->str + span->start, span->end - span->start);

  if (span->figure != NULL)
    {
      cmark_node *image = add (parent, CMARK_NODE_IMAGE, NULL);
      g_autofree char *alt = g_strdelimit (g_strdup (span->figure->alt), "\n", ' ');

      cmark_node_set_url (image, span->figure->url);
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
         span[at_end ? 1 : -1].style == 0;
}

static void
add_styled (cmark_node *parent, Range range, SbStyle style)
{
  const char *delimiter = style == SB_STYLE_BOLD ? "**" : style == SB_STYLE_ITALIC ? "*" : "~~";
  g_autofree char *open = g_strdup_printf ("<%s>", sb_markup_style_tag (style));
  g_autofree char *close = g_strdup_printf ("</%s>", sb_markup_style_tag (style));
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
      guint missing = span->style & ~range.style & ~SB_STYLE_CODE;
      guint style = missing & -missing;
      Range part = range;

      for (part.end = range.first + 1; part.end < range.end; part.end++)
        {
          const SbSpan *next = sb_block_span (range.block, part.end);

          if (next->link != span->link || (link == NULL && !(next->style & style)))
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

static void
add_text (cmark_node *node, const SbBlock *block)
{
  add_spans (node, (Range){ block, 0, block->spans->len });
}

static void
add_list (cmark_node *parent, const SbBlock *list)
{
  cmark_node *node = add (parent, CMARK_NODE_LIST, NULL);

  cmark_node_set_list_type (node, list->is_ordered ? CMARK_ORDERED_LIST : CMARK_BULLET_LIST);
  cmark_node_set_list_start (node, list->number);
  cmark_node_set_list_tight (node, sb_block_is_tight (list));

  for (guint i = 0; i < list->children->len; i++)
    {
      const SbBlock *item = sb_block_child (list, i);
      cmark_node *child = add (node, CMARK_NODE_ITEM, NULL);

      add_blocks (child, item);
      child = cmark_node_first_child (child);
      if (item->is_task && cmark_node_get_type (child) == CMARK_NODE_PARAGRAPH)
        cmark_node_prepend_child (
            child, add (child, CMARK_NODE_HTML_INLINE, item->is_done ? "[x] " : "[ ] "));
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
  cmark_node *node =
      cmark_node_new_with_ext (get_table_type (part), cmark_find_syntax_extension ("table"));

  cmark_node_append_child (parent, node);
  return node;
}

/* Markdown has no table without a header, so the first row always is one. */
static void
add_table (cmark_node *parent, const SbBlock *table)
{
  const SbBlock *last = sb_block_child (table, table->children->len - 1);
  guint n_columns = last->children->len;
  g_autofree guint8 *alignments = g_new (guint8, n_columns);
  cmark_node *node = add_table_part (parent, PART_TABLE);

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

static void
add_block (cmark_node *parent, const SbBlock *block)
{
  cmark_node *node;

  switch (block->kind)
    {
    case SB_BLOCK_HEADING:
      node = add (parent, CMARK_NODE_HEADING, NULL);
      cmark_node_set_heading_level (node, block->number);
      add_text (node, block);
      break;
    case SB_BLOCK_CODE:
      node = add (parent, CMARK_NODE_CODE_BLOCK, block->text->str);
      /* Without a word after the fence, cmark indents the code instead. */
      cmark_node_set_fence_info (node, *block->syntax != '\0' ? block->syntax : "text");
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
    case SB_BLOCK_RULE:
      add (parent, CMARK_NODE_THEMATIC_BREAK, NULL);
      break;
    case SB_BLOCK_PAGE_BREAK:
      add (parent, CMARK_NODE_HTML_BLOCK, "<div style=\"break-after: page\"></div>");
      break;
    default:
      add_text (add (parent, CMARK_NODE_PARAGRAPH, NULL), block);
    }
}

static void
add_blocks (cmark_node *parent, const SbBlock *block)
{
  for (guint i = 0; i < block->children->len; i++)
    add_block (parent, sb_block_child (block, i));
}

char *
sb_markup_write_markdown (const SbMarkup *markup)
{
  cmark_node *root = cmark_node_new (CMARK_NODE_DOCUMENT);
  char *text;

  cmark_gfm_core_extensions_ensure_registered ();
  add_blocks (root, markup->body);
  text = cmark_render_commonmark (root, CMARK_OPT_DEFAULT, 0);
  cmark_node_free (root);
  return text;
}
