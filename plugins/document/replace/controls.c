/* SPDX-License-Identifier: MIT */

/* Word's content controls. One that shows its prompt, or is bound to XML data, gets its text from
 * there when the file is opened. */

#include "document/replace/data-paths.h"
#include "document/replace/nodes.h"
#include "document/replace/word.h"

/* The ids by which a control is bound to the document's properties. */
#define CORE_STORE "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}"
#define EXTENDED_STORE "{6668398D-A668-4E3E-A5EB-62B293D839F1}"

static xmlNode *
get_property (const xmlNode *control, const char *name)
{
  return sb_dom_child (sb_dom_child (control, "sdtPr"), name);
}

const char *
sb_control_get_place (const xmlNode *element)
{
  const char *lock =
      sb_dom_is (element, "sdt") ? sb_dom_get (get_property (element, "lock"), "val") : NULL;

  /* A group is locked to keep its text, but not that of the controls in it. */
  return lock != NULL && g_str_has_suffix (lock, "ontentLocked") &&
                 get_property (element, "group") == NULL
             ? "a content control that is locked"
             : NULL;
}

void
sb_controls_touch (SbReplacer *replacer, xmlNode *node)
{
  while ((node = sb_dom_ancestor (node, "sdt")) != NULL)
    g_ptr_array_add (replacer->controls, node);
}

void
sb_controls_restyle (SbReplacer *replacer, xmlNode *run)
{
  const xmlNode *control = sb_dom_ancestor (run, "sdt");
  const char *own = sb_dom_get (sb_dom_child (get_property (control, "rPr"), "rStyle"), "val");
  xmlNode *style;

  if (get_property (control, "showingPlcHdr") == NULL)
    return;

  style = sb_dom_child (sb_dom_child (run, "rPr"), "rStyle");
  if (style != NULL && own != NULL)
    sb_dom_set_qualified (style, "val", own);
  else
    sb_replacer_remove (replacer, style);
}

static void
add_store (GHashTable *stores, const char *id, const char *part)
{
  if (id != NULL && part != NULL)
    g_hash_table_insert (stores, g_ascii_strup (id, -1), g_strdup (part));
}

static gboolean
add_custom_store (SbReplacer *replacer, GHashTable *stores, const char *part, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (replacer->package, part, error);
  const char *about =
      relations != NULL ? sb_relations_find_type (relations, "customXmlProps") : NULL;

  /* Other programs keep what they like here, so a part that cannot be read is only not a store. */
  if (about != NULL)
    add_store (stores, sb_dom_get (sb_rewrite_load (replacer->rewrite, about, NULL), "itemID"),
               part);
  return relations != NULL;
}

/* Fills @stores with the part for each id. */
static gboolean
list_stores (SbReplacer *replacer, GHashTable *stores, GError **error)
{
  g_autoptr (GPtrArray) top = sb_package_list_relations (replacer->package, "", error);
  g_autoptr (GPtrArray) relations = NULL;

  if (top == NULL ||
      (relations = sb_package_list_relations (
           replacer->package, sb_relations_find_type (top, "officeDocument"), error)) == NULL)
    return FALSE;

  add_store (stores, CORE_STORE, sb_relations_find_type (top, "core-properties"));
  add_store (stores, EXTENDED_STORE, sb_relations_find_type (top, "extended-properties"));
  for (guint i = 0; i < relations->len; i++)
    {
      const SbRelation *relation = relations->pdata[i];

      if (g_str_equal (relation->type, "customXml") &&
          !add_custom_store (replacer, stores, relation->part, error))
        return FALSE;
    }
  return TRUE;
}

/* Returns: (nullable): the attribute, or the element with only text, that @binding points to. */
static xmlNode *
find_datum (SbReplacer *replacer, GHashTable *stores, SbDataPaths *paths, const xmlNode *binding)
{
  const char *id = sb_dom_get (binding, "storeItemID");
  const char *path = sb_dom_get (binding, "xpath");
  g_autofree char *key = g_ascii_strup (id != NULL ? id : "", -1);
  const char *part = g_hash_table_lookup (stores, key);
  xmlNode *node = part != NULL ? sb_rewrite_load (replacer->rewrite, part, NULL) : NULL;

  if (node == NULL || path == NULL)
    return NULL;

  node = sb_data_paths_find (paths, node->doc, path, sb_dom_get (binding, "prefixMappings"));
  return node != NULL && (node->type == XML_ATTRIBUTE_NODE ||
                          (node->type == XML_ELEMENT_NODE && xmlFirstElementChild (node) == NULL))
             ? node
             : NULL;
}

static void
gather_text (xmlNode *node, GString *text)
{
  for (xmlNode *child = node->children; child != NULL; child = child->next)
    {
      if (sb_dom_is_among (child, "br cr") || (sb_dom_is (child, "p") && text->len > 0))
        g_string_append_c (text, '\n');

      if (sb_dom_is_among (child, "tab noBreakHyphen"))
        g_string_append_c (text, sb_dom_is (child, "tab") ? '\t' : '-');
      else if (sb_dom_is (node, "t") && child->content != NULL)
        g_string_append (text, (const char *) child->content);
      else if (child->type == XML_ELEMENT_NODE && !sb_dom_is_among (child, "pPr del moveFrom"))
        gather_text (child, text);
    }
}

/* Returns FALSE if another control has given @datum a different text. */
static gboolean
store_text (xmlNode *control, xmlNode *datum, GHashTable *written)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *earlier = g_hash_table_lookup (written, datum);

  gather_text (control, text);
  if (strchr (text->str, '\n') != NULL)
    sb_dom_set_qualified (get_property (control, "text"), "multiLine", "1");
  if (earlier != NULL)
    return g_str_equal (earlier, text->str);

  xmlNodeSetContent (datum, NULL);
  sb_dom_insert_text (datum, NULL, text->str, text->len);
  sb_rewrite_touch (datum);
  g_hash_table_insert (written, datum, g_strdup (text->str));
  return TRUE;
}

/* A tick box has a state beside the symbol that shows it. */
static void
settle_tick (xmlNode *control)
{
  const xmlNode *box = get_property (control, "checkbox");
  const char *code = sb_dom_get (sb_dom_child (box, "checkedState"), "val");
  xmlNode *state = sb_dom_child (box, "checked");
  g_autoptr (GString) text = g_string_new (NULL);

  if (state == NULL || code == NULL)
    return;

  gather_text (control, text);
  sb_dom_set_qualified_int (state, "val",
                            g_utf8_get_char (text->str) == g_ascii_strtoull (code, NULL, 16));
}

/* The data of a date, a list or rich text is not the text that is shown, and data has no
 * revisions. */
static void
settle_binding (SbReplacer *replacer, xmlNode *control, GHashTable *stores, SbDataPaths *paths)
{
  xmlNode *binding = get_property (control, "dataBinding");
  xmlNode *datum = NULL;

  if (binding != NULL && !replacer->is_tracking && get_property (control, "text") != NULL)
    datum = find_datum (replacer, stores, paths, binding);
  if (binding == NULL || (datum != NULL && store_text (control, datum, replacer->stored)))
    return;

  sb_replacer_remove (replacer, binding);
  sb_replacer_remark (replacer, "A content control that was changed is no longer bound to the "
                                "document's data, from which Word would put its old text back.");
}

gboolean
sb_controls_settle (SbReplacer *replacer, GError **error)
{
  g_autoptr (GHashTable) stores = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) settled = g_hash_table_new (NULL, NULL);
  g_autoptr (SbDataPaths) paths = sb_data_paths_new ();

  if (replacer->controls->len > 0 && !list_stores (replacer, stores, error))
    return FALSE;

  for (guint i = 0; i < replacer->controls->len; i++)
    {
      xmlNode *control = replacer->controls->pdata[i];

      if (!g_hash_table_add (settled, control))
        continue;
      sb_replacer_remove (replacer, get_property (control, "showingPlcHdr"));
      sb_dom_unset (get_property (control, "date"), "fullDate");
      settle_tick (control);
      settle_binding (replacer, control, stores, paths);
    }
  return TRUE;
}
