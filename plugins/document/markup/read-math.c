/* SPDX-License-Identifier: MIT */

/* MathML in a page is spelled out as an ODF file's is. */

#include "document/markup/html-reader.h"
#include "document/office/equation.h"

/* @owned gets all that is allocated. */
static SbNode *
copy_node (const GumboNode *source, SbNode *parent, GPtrArray *owned)
{
  const GumboElement *element = source->type == GUMBO_NODE_ELEMENT ? &source->v.element : NULL;
  guint n_attributes = element != NULL ? element->attributes.length : 0;
  SbNode *node = g_malloc0 (sizeof (SbNode) + n_attributes * sizeof (SbAttribute));
  SbNode **link = &node->first;
  GumboStringPiece tag;

  g_ptr_array_add (owned, node);
  node->parent = parent;
  node->name = node->space = "";
  if (element == NULL)
    {
      node->text = source->type == GUMBO_NODE_TEXT || source->type == GUMBO_NODE_WHITESPACE
                       ? source->v.text.text
                       : "";
      return node;
    }

  /* Gumbo has no names of its own for most of MathML's elements. */
  tag = element->original_tag;
  gumbo_tag_from_original_text (&tag);
  g_ptr_array_add (owned, g_ascii_strdown (tag.data != NULL ? tag.data : "", (gssize) tag.length));
  node->name = owned->pdata[owned->len - 1];

  for (; node->n_attributes < n_attributes; node->n_attributes++)
    {
      const GumboAttribute *attribute = element->attributes.data[node->n_attributes];

      node->attributes[node->n_attributes] = (SbAttribute){ attribute->name, "", attribute->value };
    }
  for (guint i = 0; i < element->children.length; i++, link = &(*link)->next)
    *link = copy_node (element->children.data[i], node, owned);

  return node;
}

void
sb_html_read_math (SbHtmlReader *reader, const GumboNode *element)
{
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *text = sb_equation_from_mathml (copy_node (element, NULL, owned));
  gboolean is_block = sb_html_has_attribute (element, "display", "block");

  if (is_block)
    sb_builder_end_block (&reader->builder);
  sb_builder_add_equation (&reader->builder, text);
  if (is_block)
    sb_builder_end_block (&reader->builder);
}
