/* SPDX-License-Identifier: MIT */

#include "document/replace/nodes.h"

/* The children that only describe their parent. */
#define PROPERTIES "rPr smartTagPr sdtPr sdtEndPr customXmlPr"

/* Text of this length takes about as much memory as a node, with the copies made of it. */
#define TEXT_BYTES_PER_NODE 64

/* The attributes that a new id or name must differ from. */
#define ID_ATTRIBUTES "id name"
#define ID_ELEMENTS "id rowId"

gboolean
sb_names_have (const char *names, const xmlChar *name)
{
  gsize length = strlen ((const char *) name);

  for (const char *p = names; length > 0 && (p = strstr (p, (const char *) name)) != NULL; p++)
    if ((p == names || p[-1] == ' ') && (p[length] == ' ' || p[length] == '\0'))
      return TRUE;

  return FALSE;
}

gboolean
sb_dom_is_among (const xmlNode *node, const char *names)
{
  return node != NULL && node->type == XML_ELEMENT_NODE && sb_names_have (names, node->name);
}

xmlNode *
sb_dom_ancestor (xmlNode *node, const char *name)
{
  do
    node = node->parent;
  while (node != NULL && !sb_dom_is (node, name));

  return node;
}

gsize
sb_dom_count (xmlNode *top)
{
  gsize count = 1;

  if (top->type != XML_ELEMENT_NODE)
    return count + xmlStrlen (top->content) / TEXT_BYTES_PER_NODE;
  for (const xmlAttr *attribute = top->properties; attribute != NULL; attribute = attribute->next)
    count += 1 + (attribute->children != NULL ? sb_dom_count (attribute->children) : 0);
  for (xmlNode *child = top->children; child != NULL; child = child->next)
    count += sb_dom_count (child);

  return count;
}

gint64
sb_dom_get_int (const xmlNode *node, const char *name, gint64 fallback)
{
  const char *text = sb_dom_get (node, name);
  gint64 number;

  return text != NULL && g_ascii_string_to_signed (text, 10, G_MININT32, G_MAXINT32, &number, NULL)
             ? number
             : fallback;
}

static xmlAttr *
find_attribute (const xmlNode *node, const char *name)
{
  xmlAttr *attribute = node != NULL ? node->properties : NULL;

  while (attribute != NULL && !xmlStrEqual (attribute->name, BAD_CAST name))
    attribute = attribute->next;

  return attribute;
}

void
sb_dom_set_qualified (xmlNode *node, const char *name, const char *value)
{
  const xmlAttr *old = find_attribute (node, name);
  xmlNs *space = old != NULL ? old->ns : node->ns;

  /* The default namespace does not reach attributes. */
  if (space != NULL && space->prefix == NULL &&
      (space = xmlSearchNs (node->doc, node, BAD_CAST "own")) == NULL)
    space = xmlNewNs (node, node->ns->href, BAD_CAST "own");
  xmlSetNsProp (node, space, BAD_CAST name, BAD_CAST value);
}

void
sb_dom_set_qualified_int (xmlNode *node, const char *name, gint64 value)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, value);

  sb_dom_set_qualified (node, name, text);
}

void
sb_dom_unset (xmlNode *node, const char *name)
{
  xmlRemoveProp (find_attribute (node, name));
}

xmlNode *
sb_dom_move (xmlNode *parent, xmlNode *next, xmlNode *node)
{
  if (node == next)
    return node;

  xmlUnlinkNode (node);
  node->parent = parent;
  node->next = next;
  node->prev = next != NULL ? next->prev : parent->last;
  *(node->prev != NULL ? &node->prev->next : &parent->children) = node;
  *(next != NULL ? &next->prev : &parent->last) = node;
  return node;
}

xmlNode *
sb_dom_insert (xmlNode *parent, xmlNode *next, const xmlNode *kin, const char *name)
{
  xmlNode *node = sb_dom_move (parent, next, xmlNewDocNode (kin->doc, NULL, BAD_CAST name, NULL));

  if (kin->ns != NULL && (node->ns = xmlSearchNsByHref (kin->doc, parent, kin->ns->href)) == NULL)
    node->ns = xmlNewNs (node, kin->ns->href, kin->ns->prefix);
  return node;
}

void
sb_dom_insert_text (xmlNode *parent, xmlNode *next, const char *text, gsize length)
{
  if (length > 0)
    sb_dom_move (parent, next, xmlNewDocTextLen (parent->doc, BAD_CAST text, (int) length));
}

static const char *
get_value (const xmlAttr *attribute)
{
  return attribute->children != NULL && attribute->children->content != NULL
             ? (const char *) attribute->children->content
             : "";
}

/* A name counts by the number at its end, which is what a copy's name gets. */
static void
collect_ids (GHashTable *ids, xmlNode *top)
{
  for (xmlNode *node = top; node != NULL; node = sb_dom_following (top, node))
    for (const xmlAttr *each = node->properties; each != NULL; each = each->next)
      if (sb_names_have (ID_ATTRIBUTES, each->name) || sb_dom_is_among (node, ID_ELEMENTS))
        {
          const char *value = get_value (each);
          const char *digits = strrchr (value, '_') != NULL ? strrchr (value, '_') + 1 : value;

          g_hash_table_add (ids, GUINT_TO_POINTER (g_ascii_strtoull (digits, NULL, 10)));
        }
}

guint
sb_replacer_new_id (SbReplacer *replacer)
{
  if (replacer->ids == NULL)
    {
      replacer->ids = g_hash_table_new (NULL, NULL);
      for (guint i = 0; i < replacer->parts->len; i++)
        collect_ids (replacer->ids, g_array_index (replacer->parts, SbTextPart, i).root);
    }

  do
    replacer->last_id++;
  while (g_hash_table_contains (replacer->ids, GUINT_TO_POINTER (replacer->last_id)));

  return replacer->last_id;
}

/* Returns: (nullable): the rule for @attribute of @element, or with NULL for @element itself. */
static const SbCopyRule *
find_rule (const SbCopyRule *rules, const xmlNode *element, const xmlAttr *attribute)
{
  for (const SbCopyRule *rule = rules; rule->elements != NULL || rule->attributes != NULL; rule++)
    if ((attribute == NULL) == (rule->attributes == NULL) &&
        (attribute == NULL || sb_names_have (rule->attributes, attribute->name)) &&
        (rule->elements == NULL || sb_dom_is_among (element, rule->elements)))
      return rule;

  return NULL;
}

const xmlNode *
sb_dom_find_unique (const SbCopyRule *rules, xmlNode *top)
{
  for (xmlNode *node = top; node != NULL; node = sb_dom_following (top, node))
    {
      const SbCopyRule *rule = find_rule (rules, node, NULL);

      if (rule != NULL && rule->action == SB_COPY_REFUSE)
        return node;
    }
  return NULL;
}

static void
copy_attribute (SbReplacer *replacer, const SbCopyRule *rule, const xmlAttr *attribute,
                xmlNode *copy)
{
  const char *value = get_value (attribute);
  g_autofree char *fresh = NULL;

  if (rule != NULL && rule->action == SB_COPY_OMIT)
    return;
  if (rule != NULL && rule->action == SB_COPY_NUMBER)
    fresh = g_strdup_printf ("%u", sb_replacer_new_id (replacer));
  else if (rule != NULL)
    fresh = g_strdup_printf ("%s_%u", value, sb_replacer_new_id (replacer));

  xmlNewNsProp (copy, attribute->ns, attribute->name, BAD_CAST (fresh != NULL ? fresh : value));
}

static xmlNode *
copy_element (SbReplacer *replacer, const SbCopyRule *rules, const xmlNode *node)
{
  xmlNode *copy = xmlNewDocNode (node->doc, node->ns, node->name, NULL);

  copy->nsDef = xmlCopyNamespaceList (node->nsDef);
  for (const xmlAttr *attribute = node->properties; attribute != NULL; attribute = attribute->next)
    copy_attribute (replacer, find_rule (rules, node, attribute), attribute, copy);

  return copy;
}

xmlNode *
sb_replacer_copy (SbReplacer *replacer, const SbCopyRule *rules, const xmlNode *node)
{
  xmlNode *copy;

  if (node->type != XML_ELEMENT_NODE)
    return xmlDocCopyNode ((xmlNode *) node, node->doc, 1);

  copy = copy_element (replacer, rules, node);
  for (const xmlNode *child = node->children; child != NULL; child = child->next)
    if (find_rule (rules, child, NULL) == NULL)
      sb_dom_move (copy, NULL, sb_replacer_copy (replacer, rules, child));

  return copy;
}

xmlNode *
sb_replacer_copy_shell (SbReplacer *replacer, const SbCopyRule *rules, xmlNode *node)
{
  xmlNode *copy = copy_element (replacer, rules, node);
  const xmlNode *first = xmlFirstElementChild (node);

  if (sb_dom_is_among (first, PROPERTIES))
    sb_dom_move (copy, NULL, sb_replacer_copy (replacer, rules, first));
  return copy;
}

void
sb_replacer_remove (SbReplacer *replacer, xmlNode *node)
{
  if (node == NULL)
    return;

  xmlUnlinkNode (node);
  g_ptr_array_add (replacer->removed, node);
}

/* In ODF a space is content, and in Office it is only the file's layout. */
static gboolean
is_empty (const SbReplacer *replacer, xmlNode *node)
{
  xmlNode *last;

  if (replacer->source->format == SB_FORMAT_ODT || replacer->source->format == SB_FORMAT_ODP)
    return node->children == NULL;

  last = xmlLastElementChild (node);
  return last == NULL || sb_dom_is_among (last, PROPERTIES);
}

void
sb_replacer_prune (SbReplacer *replacer, xmlNode *node, const char *wrappers)
{
  xmlNode *parent = node->parent;

  sb_replacer_remove (replacer, node);
  if (sb_dom_is_among (parent, wrappers) && is_empty (replacer, parent))
    sb_replacer_prune (replacer, parent, wrappers);
}
