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
  g_autoptr (xmlDoc) tree = NULL;

  if (bytes == NULL)
    return NULL;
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

void
sb_dom_remove (xmlNode *node)
{
  xmlUnlinkNode (node);
  xmlFreeNode (node);
}
