/* SPDX-License-Identifier: MIT */

#include "document/edit/dom.h"

#include <libxml/parser.h>

#include "base/bounds.h"

/* As a tree, a part takes some twenty times as much. */
#define MAX_PART_MB 32

xmlDoc *
sb_dom_load (const SbSource *source, SbPackage *package, const char *part, GError **error)
{
  g_autoptr (GBytes) bytes = sb_package_load (package, part, error);

  return bytes != NULL ? sb_dom_parse (source, part, bytes, error) : NULL;
}

xmlDoc *
sb_dom_parse (const SbSource *source, const char *part, GBytes *bytes, GError **error)
{
  g_autoptr (xmlDoc) tree = NULL;

  if (g_bytes_get_size (bytes) > MAX_PART_MB * SB_MIB)
    {
      sb_fail (error, SB_ERROR_TOO_LARGE,
               "The part %s of %s is over %d MB, which is too large to edit. Split the file.", part,
               source->path, MAX_PART_MB);
      return NULL;
    }

  tree = xmlReadMemory (g_bytes_get_data (bytes, NULL), (int) g_bytes_get_size (bytes), NULL, NULL,
                        XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);

  /* Office refuses a part that declares entities, and an edit would not see the text in them. */
  if (tree != NULL && (tree->intSubset == NULL || tree->intSubset->entities == NULL))
    return g_steal_pointer (&tree);

  sb_source_fail (source, error, "damaged: its part %s cannot be read. Get it again.", part);
  return NULL;
}

GBytes *
sb_dom_to_bytes (xmlDoc *tree)
{
  xmlChar *text = NULL;
  int length = 0;

  xmlDocDumpMemoryEnc (tree, &text, &length, "UTF-8");
  if (text == NULL)
    g_error ("Out of memory");
  return g_bytes_new_with_free_func (text, length, xmlFree, text);
}

gboolean
sb_dom_is (const xmlNode *node, const char *name)
{
  return node != NULL && node->type == XML_ELEMENT_NODE && xmlStrEqual (node->name, BAD_CAST name);
}

static xmlNode *
find_from (xmlNode *node, const char *name)
{
  while (node != NULL && !sb_dom_is (node, name))
    node = node->next;

  return node;
}

xmlNode *
sb_dom_child (const xmlNode *node, const char *name)
{
  return node != NULL ? find_from (node->children, name) : NULL;
}

xmlNode *
sb_dom_twin (const xmlNode *node)
{
  return node != NULL ? find_from (node->next, (const char *) node->name) : NULL;
}

const char *
sb_dom_get (const xmlNode *node, const char *name)
{
  const xmlAttr *found = NULL;

  if (node == NULL || node->type != XML_ELEMENT_NODE)
    return NULL;
  for (const xmlAttr *attribute = node->properties; attribute != NULL; attribute = attribute->next)
    if (xmlStrEqual (attribute->name, BAD_CAST name) && (found == NULL || attribute->ns != NULL))
      found = attribute;

  if (found == NULL)
    return NULL;
  return found->children != NULL && found->children->content != NULL
             ? (const char *) found->children->content
             : "";
}

gboolean
sb_dom_get_flag (const xmlNode *node, const char *name, gboolean fallback)
{
  const char *text = sb_dom_get (node, name);

  return text != NULL ? g_strv_contains ((const char *[]){ "1", "true", "on", NULL }, text)
                      : fallback;
}

guint
sb_dom_get_number (const xmlNode *node, const char *name, guint fallback)
{
  const char *text = sb_dom_get (node, name);

  return text != NULL ? MIN (g_ascii_strtoull (text, NULL, 10), G_MAXINT) : fallback;
}

void
sb_dom_set (xmlNode *node, const char *name, const char *value)
{
  xmlSetNsProp (node, NULL, BAD_CAST name, BAD_CAST value);
}

void
sb_dom_set_number (xmlNode *node, const char *name, guint value)
{
  g_autofree char *text = g_strdup_printf ("%u", value);

  sb_dom_set (node, name, text);
}

char *
sb_dom_dup_text (const xmlNode *node)
{
  xmlChar *content = xmlNodeGetContent (node);
  char *text = g_strdup (content != NULL ? (const char *) content : "");

  xmlFree (content);
  return text;
}

void
sb_dom_set_text (xmlNode *node, const char *text)
{
  xmlNodeSetContent (node, NULL);
  xmlNodeAddContent (node, BAD_CAST text);
}

xmlNode *
sb_dom_add (xmlNode *parent, const char *name, const char *const *later)
{
  xmlNode *node = xmlNewDocNode (parent->doc, parent->ns, BAD_CAST name, NULL);

  for (xmlNode *child = parent->children; later != NULL && child != NULL; child = child->next)
    if (child->type == XML_ELEMENT_NODE && g_strv_contains (later, (const char *) child->name))
      return xmlAddPrevSibling (child, node);

  return xmlAddChild (parent, node);
}

xmlNode *
sb_dom_following (const xmlNode *top, const xmlNode *node)
{
  xmlNode *next = xmlFirstElementChild ((xmlNode *) node);

  for (; next == NULL && node != NULL && node != top; node = node->parent)
    next = xmlNextElementSibling ((xmlNode *) node);
  return next;
}

void
sb_dom_remove (xmlNode *node)
{
  xmlUnlinkNode (node);
  xmlFreeNode (node);
}
