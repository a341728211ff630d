/* SPDX-License-Identifier: MIT */

/* HTML needs no namespaces or quotes, and has its own entities, so the XML is written from the
 * parsed tree. */

#include "document/picture/inline-svg.h"

#include "document/model/tree.h"

/* As in a browser. */
#define DEFAULT_WIDTH 300
#define DEFAULT_HEIGHT 150

typedef struct
{
  const SbSvgContext *context;
  GString *out;
  GHashTable *written; /* the nodes */
  GPtrArray *wanted;   /* the nodes that those refer to */
} Writer;

static gboolean
is_text (const GumboNode *node)
{
  return node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_CDATA ||
         node->type == GUMBO_NODE_WHITESPACE;
}

static char *
get_name (const GumboElement *element)
{
  GumboStringPiece name = element->original_tag;
  const char *spelling;

  gumbo_tag_from_original_text (&name);
  if (name.length == 0)
    return g_strdup (gumbo_normalized_tagname (element->tag));

  name.length = MIN (name.length, strcspn (name.data, " \t\r\n\f/>"));
  spelling = gumbo_normalize_svg_tagname (&name);
  return spelling != NULL ? g_strdup (spelling) : g_ascii_strdown (name.data, (gssize) name.length);
}

/* A name with a prefix is an editor's own, and would need a namespace. */
static gboolean
is_plain_name (const char *name)
{
  static GRegex *plain;

  return g_regex_match (sb_regex_once (&plain, "\\A(?!xmlns)[A-Za-z][A-Za-z0-9_-]*\\z"), name, 0,
                        NULL);
}

void
sb_svg_context_gather (SbSvgContext *context, const GumboNode *node)
{
  const GumboElement *element = &node->v.element;
  const GumboAttribute *id;

  if (is_text (node) && node->parent->v.element.tag == GUMBO_TAG_STYLE)
    g_string_append_printf (context->styles, "%s\n", node->v.text.text);
  if (node->type != GUMBO_NODE_ELEMENT)
    return;

  id = gumbo_get_attribute (&element->attributes, "id");
  if (id != NULL && element->tag_namespace == GUMBO_NAMESPACE_SVG &&
      !g_hash_table_contains (context->shapes, id->value))
    g_hash_table_insert (context->shapes, (gpointer) id->value, (gpointer) node);
  for (guint i = 0; i < element->children.length; i++)
    sb_svg_context_gather (context, element->children.data[i]);
}

gboolean
sb_svg_draws (const GumboNode *svg)
{
  static const char *const unseen[] = { "clipPath",       "defs",           "desc",   "filter",
                                        "linearGradient", "marker",         "mask",   "metadata",
                                        "pattern",        "radialGradient", "script", "style",
                                        "symbol",         "title",          NULL };
  const GumboVector *children = &svg->v.element.children;

  for (guint i = 0; i < children->length; i++)
    {
      const GumboNode *child = children->data[i];
      g_autofree char *name =
          child->type == GUMBO_NODE_ELEMENT ? get_name (&child->v.element) : NULL;

      if (name != NULL && !g_strv_contains (unseen, name))
        return TRUE;
    }

  return FALSE;
}

static void
write_escaped (Writer *writer, const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  g_string_append (writer->out, escaped);
}

/* As in href="#dot", or fill="url(#sky)". */
static void
note_references (Writer *writer, const char *value)
{
  for (const char *mark = strchr (value, '#'); mark != NULL; mark = strchr (mark + 1, '#'))
    {
      g_autofree char *id = g_strndup (mark + 1, strcspn (mark + 1, "#\"') ;"));
      gpointer shape = g_hash_table_lookup (writer->context->shapes, id);

      if (shape != NULL)
        g_ptr_array_add (writer->wanted, shape);
    }
}

static void
write_attribute (Writer *writer, const char *tag, const GumboAttribute *attribute)
{
  const SbSvgContext *context = writer->context;
  const char *prefix = attribute->attr_namespace == GUMBO_ATTR_NAMESPACE_XLINK ? "xlink:"
                       : attribute->attr_namespace == GUMBO_ATTR_NAMESPACE_XML ? "xml:"
                                                                               : "";
  gboolean is_outside = g_str_equal (attribute->name, "href") && attribute->value[0] != '#';
  g_autofree char *embedded = NULL;

  if (attribute->attr_namespace == GUMBO_ATTR_NAMESPACE_XMLNS || !is_plain_name (attribute->name))
    return;

  if (is_outside && g_str_equal (tag, "use"))
    sb_report_omit (context->report, 0, "shape that an SVG takes from another file");
  if (is_outside && g_str_equal (tag, "image") &&
      (embedded = context->embed (attribute->value, context->user_data)) == NULL)
    return;

  note_references (writer, attribute->value);
  g_string_append_printf (writer->out, " %s%s=\"", prefix, attribute->name);
  write_escaped (writer, embedded != NULL ? embedded : attribute->value);
  g_string_append_c (writer->out, '"');
}

static void write_node (Writer *writer, const GumboNode *node);

static void
write_children (Writer *writer, const GumboElement *element)
{
  for (guint i = 0; i < element->children.length; i++)
    write_node (writer, element->children.data[i]);
}

static void
write_node (Writer *writer, const GumboNode *node)
{
  const GumboElement *element = &node->v.element;
  g_autofree char *name = node->type == GUMBO_NODE_ELEMENT ? get_name (element) : NULL;

  if (is_text (node))
    write_escaped (writer, node->v.text.text);

  /* The page's styles include these. */
  if (name == NULL || !is_plain_name (name) || element->tag == GUMBO_TAG_STYLE ||
      !g_hash_table_add (writer->written, (gpointer) node))
    return;

  if (g_str_equal (name, "foreignObject"))
    {
      sb_report_omit (writer->context->report, 0, "HTML inside an SVG");
      return;
    }

  g_string_append_printf (writer->out, "<%s", name);
  for (guint i = 0; i < element->attributes.length; i++)
    write_attribute (writer, name, element->attributes.data[i]);
  g_string_append_c (writer->out, '>');
  write_children (writer, element);
  g_string_append_printf (writer->out, "</%s>", name);
}

static void
write_root_attributes (Writer *writer, const GumboElement *element, double width, double height)
{
  for (guint i = 0; i < element->attributes.length; i++)
    {
      const GumboAttribute *attribute = element->attributes.data[i];

      if (!g_str_equal (attribute->name, "width") && !g_str_equal (attribute->name, "height"))
        write_attribute (writer, "svg", attribute);
    }

  if (gumbo_get_attribute (&element->attributes, "viewBox") == NULL)
    {
      width = width > 0 ? width : DEFAULT_WIDTH;
      height = height > 0 ? height : DEFAULT_HEIGHT;
    }

  if (width > 0)
    g_string_append_printf (writer->out, " width='%.0f'", MAX (width, 1));
  if (height > 0)
    g_string_append_printf (writer->out, " height='%.0f'", MAX (height, 1));
}

GString *
sb_svg_write (const SbSvgContext *context, const GumboNode *svg, double width, double height)
{
  g_autoptr (GHashTable) written = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  Writer writer = { context, g_string_new (NULL), written, wanted };

  g_hash_table_add (written, (gpointer) svg);
  g_string_append (writer.out, "<svg xmlns='http://www.w3.org/2000/svg' "
                               "xmlns:xlink='http://www.w3.org/1999/xlink'");
  write_root_attributes (&writer, &svg->v.element, width, height);
  g_string_append_c (writer.out, '>');
  write_children (&writer, &svg->v.element);

  /* The list grows as it is written. */
  g_string_append (writer.out, "<defs>");
  for (guint i = 0; i < wanted->len; i++)
    write_node (&writer, wanted->pdata[i]);

  g_string_append (writer.out, "<style>");
  write_escaped (&writer, context->styles->str);
  return g_string_append (writer.out, "</style></defs></svg>");
}
