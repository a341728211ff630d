/* SPDX-License-Identifier: MIT */

/* One whole page, with its style and images inside it. */

#include "document/markup/write.h"

typedef struct
{
  const SbDocument *document;
  GString *out;
} Writer;

static void write_block (Writer *writer, const SbBlock *block);

static void
add_text (Writer *writer, const char *text, gssize length, const char *newline)
{
  for (const char *p = text; length < 0 ? *p != '\0' : p < text + length; p++)
    if (*p == '\n')
      g_string_append (writer->out, newline);
    else if (*p == '<' || *p == '>')
      g_string_append (writer->out, *p == '<' ? "&lt;" : "&gt;");
    else if (*p == '&' || *p == '"')
      g_string_append (writer->out, *p == '&' ? "&amp;" : "&quot;");
    else
      g_string_append_c (writer->out, *p);
}

static void
add_attribute (Writer *writer, const char *name, const char *value)
{
  if (value == NULL)
    return;

  g_string_append_printf (writer->out, " %s=\"", name);
  add_text (writer, value, -1, " ");
  g_string_append_c (writer->out, '"');
}

static void
write_figure (Writer *writer, const SbFigure *figure)
{
  gsize size;
  const guchar *data = g_bytes_get_data (figure->picture->bytes, &size);
  g_autofree char *base64 = g_base64_encode (data, size);

  g_string_append (writer->out, "<img");
  add_attribute (writer, "alt", figure->alt);
  g_string_append_printf (writer->out, " width=\"%.0f\" src=\"data:image/%s;base64,%s\">",
                          figure->width / 0.75, figure->picture->is_jpeg ? "jpeg" : "png", base64);
}

static void
write_span (Writer *writer, const SbBlock *block, const SbSpan *span)
{
  for (guint style = 1; style <= SB_STYLE_CODE; style <<= 1)
    if (span->style & style)
      g_string_append_printf (writer->out, "<%s>", sb_style_get_tag (style));

  if (span->figure != NULL)
    write_figure (writer, span->figure);
  else
    add_text (writer, block->text->str + span->start, span->end - span->start, "<br>");

  for (guint style = SB_STYLE_CODE; style > 0; style >>= 1)
    if (span->style & style)
      g_string_append_printf (writer->out, "</%s>", sb_style_get_tag (style));
}

static void
open_link (Writer *writer, const char *link)
{
  const SbBlock *target = sb_document_find_target (writer->document, link);
  g_autofree char *inner = target != NULL ? g_strconcat ("#", target->id, NULL) : NULL;

  g_string_append (writer->out, "<a");
  add_attribute (writer, "href", inner != NULL ? inner : link);
  g_string_append_c (writer->out, '>');
}

static void
write_spans (Writer *writer, const SbBlock *block)
{
  for (guint i = 0; i < block->spans->len; i++)
    {
      const SbSpan *span = sb_block_span (block, i);

      if (span->link != NULL && (i == 0 || span[-1].link != span->link))
        open_link (writer, span->link);
      write_span (writer, block, span);
      if (span->link != NULL && (i + 1 == block->spans->len || span[1].link != span->link))
        g_string_append (writer->out, "</a>");
    }
}

static void
write_content (Writer *writer, const SbBlock *block)
{
  if (block->text != NULL)
    write_spans (writer, block);
  else
    for (guint i = 0; i < block->children->len; i++)
      write_block (writer, sb_block_child (block, i));
}

static void
write_element (Writer *writer, const char *tag, const SbBlock *block)
{
  static const char *const styles[] = { NULL, "text-align: center", "text-align: right" };

  g_string_append_printf (writer->out, "<%s", tag);
  add_attribute (writer, "id", block->id);
  add_attribute (writer, "style", styles[block->align]);
  g_string_append (writer->out, block->text != NULL ? ">" : ">\n");
  write_content (writer, block);
  g_string_append_printf (writer->out, "</%s>\n", tag);
}

static void
write_item (Writer *writer, const SbBlock *list, guint index, gboolean is_tight)
{
  const SbBlock *item = sb_block_child (list, index);
  int next = index > 0 ? sb_list_get_number (list, index - 1) + 1 : list->number;
  const SbBlock *first = item->children->len > 0 ? sb_block_child (item, 0) : NULL;
  gboolean is_bare =
      first != NULL && first->kind == SB_BLOCK_PARAGRAPH && (is_tight || item->is_task);

  g_string_append (writer->out, "<li");
  if (list->is_ordered && sb_list_get_number (list, index) != next)
    g_string_append_printf (writer->out, " value=\"%d\"", sb_list_get_number (list, index));
  add_attribute (writer, "id", is_bare ? first->id : NULL);
  if (item->is_task)
    g_string_append_printf (writer->out, " class=\"task\"><input type=\"checkbox\" disabled%s> ",
                            item->is_done ? " checked" : "");
  else
    g_string_append_c (writer->out, '>');

  if (is_bare)
    write_spans (writer, first);
  for (guint i = is_bare; i < item->children->len; i++)
    write_block (writer, sb_block_child (item, i));
  g_string_append (writer->out, "</li>\n");
}

static void
write_list (Writer *writer, const SbBlock *list)
{
  gboolean is_tight = sb_block_is_tight (list);

  g_string_append (writer->out, list->is_ordered ? "<ol" : "<ul");
  if (list->is_ordered && list->number != 1)
    g_string_append_printf (writer->out, " start=\"%d\"", list->number);
  if (list->numbering != '\0')
    g_string_append_printf (writer->out, " type=\"%c\"", list->numbering);
  g_string_append (writer->out, ">\n");
  for (guint i = 0; i < list->children->len; i++)
    write_item (writer, list, i, is_tight);
  g_string_append (writer->out, list->is_ordered ? "</ol>\n" : "</ul>\n");
}

static void
write_row (Writer *writer, const SbBlock *row)
{
  g_string_append (writer->out, row->is_header ? "<thead><tr>\n" : "<tr>\n");
  for (guint i = 0; i < row->children->len; i++)
    write_element (writer, row->is_header ? "th" : "td", sb_block_child (row, i));
  g_string_append (writer->out, row->is_header ? "</tr></thead>\n" : "</tr>\n");
}

static void
write_code (Writer *writer, const SbBlock *code)
{
  g_autofree char *class = g_strconcat ("language-", code->syntax, NULL);

  g_string_append (writer->out, "<pre><code");
  add_attribute (writer, "class", *code->syntax != '\0' ? class : NULL);
  g_string_append_c (writer->out, '>');
  add_text (writer, code->text->str, -1, "\n");
  g_string_append (writer->out, "\n</code></pre>\n");
}

static void
write_block (Writer *writer, const SbBlock *block)
{
  switch (block->kind)
    {
    case SB_BLOCK_HEADING:
      write_element (writer, (char[]){ 'h', '0' + block->number, '\0' }, block);
      break;
    case SB_BLOCK_CODE:
      write_code (writer, block);
      break;
    case SB_BLOCK_QUOTE:
      write_element (writer, "blockquote", block);
      break;
    case SB_BLOCK_LIST:
      write_list (writer, block);
      break;
    case SB_BLOCK_TABLE:
      write_element (writer, "table", block);
      break;
    case SB_BLOCK_ROW:
      write_row (writer, block);
      break;
    case SB_BLOCK_RULE:
      g_string_append (writer->out, "<hr>\n");
      break;
    case SB_BLOCK_PAGE_BREAK:
      g_string_append (writer->out, "<div style=\"break-after: page\"></div>\n");
      break;
    default:
      write_element (writer, "p", block);
    }
}

char *
sb_markup_write_html (const SbDocument *document)
{
  Writer writer = { document, g_string_new ("<!DOCTYPE html>\n<html") };
  g_autofree char *name = g_path_get_basename (document->source->path);

  add_attribute (&writer, "lang", document->language);
  g_string_append (writer.out,
                   ">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
  if (document->author != NULL)
    {
      g_string_append (writer.out, "<meta name=\"author\"");
      add_attribute (&writer, "content", document->author);
      g_string_append (writer.out, ">\n");
    }

  g_string_append (writer.out, "<title>");
  add_text (&writer, document->title != NULL ? document->title : name, -1, " ");
  g_string_append_printf (writer.out, "</title>\n<style>\n%s</style>\n</head>\n",
                          sb_markup_get_resource_text ("page.css"));
  write_element (&writer, "body", document->body);
  return g_string_free (g_string_append (writer.out, "</html>\n"), FALSE);
}
