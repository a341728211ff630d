/* SPDX-License-Identifier: MIT */

/* Reads what is inside an element, by giving each child to the reader's read_element(). */

#include "document/markup/html-reader.h"

static SbAlign
get_align (const GumboNode *element, SbAlign inherited)
{
  static GRegex *regex;
  g_autofree char *styled =
      sb_html_find_in_style (element, &regex, "(?i)text-align\\s*:\\s*(\\w+)");
  const char *name = styled != NULL ? styled : sb_html_get_attribute (element, "align");

  if (name == NULL)
    return element->v.element.tag == GUMBO_TAG_CENTER ? SB_ALIGN_CENTER : inherited;
  if (g_ascii_strcasecmp (name, "center") == 0)
    return SB_ALIGN_CENTER;
  return g_ascii_strcasecmp (name, "right") == 0 ? SB_ALIGN_RIGHT : SB_ALIGN_LEFT;
}

void
sb_html_read_children (SbHtmlReader *reader, const GumboNode *element)
{
  for (guint i = 0; i < element->v.element.children.length && reader->error == NULL; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);

      if (tag != GUMBO_TAG_LAST)
        reader->read_element (reader, child, tag);
      else if (child->type == GUMBO_NODE_TEXT || child->type == GUMBO_NODE_WHITESPACE ||
               child->type == GUMBO_NODE_CDATA)
        sb_html_add_text (reader, child->v.text.text);
    }
}

void
sb_html_read_block (SbHtmlReader *reader, const GumboNode *element)
{
  SbBuilder *builder = &reader->builder;
  SbAlign outer = builder->align;

  sb_builder_end_block (builder);
  if (!builder->is_pinned && sb_html_has_attribute (element, "data-footnotes", NULL))
    sb_builder_add_block (builder, SB_BLOCK_RULE)->starts_notes = TRUE;

  builder->align = get_align (element, outer);
  sb_html_read_children (reader, element);
  builder->align = outer;
  sb_builder_end_block (builder);
}

void
sb_html_read_leaf (SbHtmlReader *reader, const GumboNode *element, SbBlock *leaf)
{
  leaf->align = get_align (element, leaf->align);
  sb_builder_pin (&reader->builder, leaf);
  sb_html_read_children (reader, element);
  sb_builder_pin (&reader->builder, NULL);
}

void
sb_html_read_container (SbHtmlReader *reader, const GumboNode *element, SbBlock *container)
{
  SbBlock *outer = reader->builder.container;

  reader->builder.container = container;
  sb_html_read_block (reader, element);
  reader->builder.container = outer;
}
