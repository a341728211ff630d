/* SPDX-License-Identifier: MIT */

#include "document/pdf/tags.h"

#include "document/pdf/trees.h"

/* Elements and leaves, in all the inputs of a call. qpdf takes over 2 KB for each. */
#define MAX_NODES 200000
#define MAX_TAG_DEPTH 512
#define NO_PARENT G_MAXUINT

/* The numbers of a page's content index an array, so a file must not choose them freely. */
#define MAX_UNUSED_NUMBERS 100000

typedef enum
{
  ELEMENT,
  CONTENT, /* by its number in a page or in a form XObject */
  OBJECT,  /* an annotation or an XObject */
} Kind;

typedef struct
{
  Kind kind;
  qpdf_oh object;
  guint parent; /* an index */
  gpointer page_id;
} Node;

struct SbPdfTags
{
  qpdf_data q;
  qpdf_oh root;
  GArray *nodes;      /* in reading order */
  GHashTable *leaves; /* by a page's id, a GArray of indices */
  gpointer last_page_id;
  guint max_nodes;
};

typedef struct
{
  const SbPdfTags *tags;
  const SbPdfTransfer *transfer;
  GTree *ids;
  qpdf_oh root, parent_tree;
  GHashTable *elements; /* by index, the copy */
  GHashTable *parents;  /* by the id of a copied page or XObject, its array in the parent tree */
  GHashTable *renamed;  /* the attributes whose IDs have been changed */
  int n_unused_numbers;
} Copy;

/* Reading */

static void
add_leaf (SbPdfTags *tags, guint index, gpointer page_id)
{
  GArray *leaves = g_hash_table_lookup (tags->leaves, page_id);

  if (leaves == NULL)
    g_hash_table_insert (tags->leaves, page_id,
                         leaves = g_array_new (FALSE, FALSE, sizeof (guint)));
  g_array_append_val (leaves, index);
  g_array_index (tags->nodes, Node, index).page_id = page_id;
  tags->last_page_id = page_id;
}

static void read_kids (SbPdfTags *tags, qpdf_oh object, guint index, gpointer page_id,
                       GHashTable *seen, int depth);

static void
read_node (SbPdfTags *tags, qpdf_oh object, guint parent, gpointer page_id, GHashTable *seen,
           int depth)
{
  qpdf_data q = tags->q;
  gboolean is_number = qpdf_oh_is_integer (q, object);
  Node node = { CONTENT, object, parent };
  guint index = tags->nodes->len;

  if (index > tags->max_nodes)
    return;
  if (!is_number && (!qpdf_oh_is_dictionary (q, object) || !sb_pdf_visit (q, seen, object)))
    return;
  if (!is_number && !qpdf_oh_has_key (q, object, "/MCID"))
    node.kind = qpdf_oh_has_key (q, object, "/Obj") ? OBJECT : ELEMENT;
  if (!is_number && qpdf_oh_has_key (q, object, "/Pg"))
    page_id = sb_pdf_id (q, sb_pdf_get (q, object, "/Pg"));
  if (node.kind != ELEMENT && parent == NO_PARENT)
    return;

  g_array_append_val (tags->nodes, node);
  if (node.kind == ELEMENT && depth < MAX_TAG_DEPTH)
    read_kids (tags, object, index, page_id, seen, depth + 1);

  /* An empty element, such as a cell, may name no page. It goes with what comes before it. */
  if (tags->nodes->len == index + 1)
    add_leaf (tags, index, page_id != NULL ? page_id : tags->last_page_id);
}

static void
read_kids (SbPdfTags *tags, qpdf_oh object, guint index, gpointer page_id, GHashTable *seen,
           int depth)
{
  qpdf_oh kids = sb_pdf_get (tags->q, object, "/K");

  if (!qpdf_oh_is_array (tags->q, kids))
    read_node (tags, kids, index, page_id, seen, depth);
  else if (sb_pdf_visit (tags->q, seen, kids))
    for (int i = 0; i < sb_pdf_length (tags->q, kids) && tags->nodes->len <= tags->max_nodes; i++)
      read_node (tags, sb_pdf_item (tags->q, kids, i), index, page_id, seen, depth);
}

SbPdfTags *
sb_pdf_tags_read (qpdf_data q, guint *n_read, SbReport *report)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (SbPdfTags) tags = g_new (SbPdfTags, 1);

  *tags = (SbPdfTags){ q,
                       sb_pdf_get (q, qpdf_get_root (q), "/StructTreeRoot"),
                       g_array_new (FALSE, FALSE, sizeof (Node)),
                       g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
                       sb_pdf_id (q, qpdf_get_page_n (q, 0)),
                       MAX_NODES - MIN (*n_read, MAX_NODES) };
  read_kids (tags, tags->root, NO_PARENT, NULL, seen, 0);
  *n_read += tags->nodes->len;
  if (tags->nodes->len > tags->max_nodes)
    {
      sb_report_omit (report, 0, "accessibility tags of an input, which are too many to copy");
      return NULL;
    }

  return tags->nodes->len > 0 ? g_steal_pointer (&tags) : NULL;
}

void
sb_pdf_tags_free (SbPdfTags *tags)
{
  g_array_unref (tags->nodes);
  g_hash_table_unref (tags->leaves);
  g_free (tags);
}

/* Elements */

/* Files from one program use the same IDs, so those of each further input get its number. */
static qpdf_oh
rename_id (const Copy *copy, qpdf_oh id)
{
  qpdf_data q = copy->transfer->to;
  g_autofree char *text = sb_pdf_text (q, id);
  g_autofree char *name = NULL;

  if (copy->transfer->number == 1 || text == NULL)
    return id;

  name = g_strdup_printf ("%s+%u", text, copy->transfer->number);
  return qpdf_oh_new_unicode_string (q, name);
}

/* A cell names its header cells by their IDs. */
static void
rename_headers (Copy *copy, qpdf_oh attributes)
{
  qpdf_data q = copy->transfer->to;
  qpdf_oh headers = sb_pdf_get (q, attributes, "/Headers");

  if (sb_pdf_visit (q, copy->renamed, attributes) && sb_pdf_visit (q, copy->renamed, headers))
    for (int i = 0; i < sb_pdf_length (q, headers); i++)
      qpdf_oh_set_array_item (q, headers, i, rename_id (copy, sb_pdf_item (q, headers, i)));
}

static void
settle_ids (Copy *copy, qpdf_oh element)
{
  qpdf_data q = copy->transfer->to;
  qpdf_oh attributes;

  if (qpdf_oh_has_key (q, element, "/ID"))
    {
      qpdf_oh id = rename_id (copy, sb_pdf_get (q, element, "/ID"));

      qpdf_oh_replace_key (q, element, "/ID", id);
      sb_pdf_names_add (copy->ids, q, id, element);
    }

  if (copy->transfer->number == 1 || !qpdf_oh_has_key (q, element, "/A"))
    return;

  attributes = sb_pdf_get (q, element, "/A");
  if (!qpdf_oh_is_array (q, attributes))
    rename_headers (copy, attributes);
  else if (sb_pdf_visit (q, copy->renamed, attributes))
    for (int i = 0; i < sb_pdf_length (q, attributes); i++)
      rename_headers (copy, sb_pdf_item (q, attributes, i));
}

/* A file's own types stand for standard ones. Where an earlier input has given a type another
 * meaning, the standard one takes its place. */
static void
settle_type (const Copy *copy, qpdf_oh element)
{
  qpdf_data from = copy->transfer->from, to = copy->transfer->to;
  qpdf_oh type = sb_pdf_get (to, element, "/S"), meant;
  g_autofree char *name =
      qpdf_oh_is_name (to, type) ? g_strdup (qpdf_oh_get_name (to, type)) : NULL;

  if (name == NULL)
    return;

  meant = sb_pdf_get (from, sb_pdf_get (from, copy->tags->root, "/RoleMap"), name);
  if (qpdf_oh_is_name (from, meant) && !sb_pdf_is (to, sb_pdf_get (to, copy->root, "/RoleMap"),
                                                   name, qpdf_oh_get_name (from, meant)))
    qpdf_oh_replace_key (to, element, "/S", qpdf_oh_new_name (to, qpdf_oh_get_name (from, meant)));
}

/* sb_pdf_copy() would make an object of its own of each name. */
static void
copy_key (const Copy *copy, qpdf_oh original, qpdf_oh element, const char *key)
{
  qpdf_data from = copy->transfer->from, to = copy->transfer->to;
  qpdf_oh value = qpdf_oh_get_key (from, original, key);
  qpdf_oh copied = qpdf_oh_is_scalar (from, value)
                       ? qpdf_oh_parse (to, qpdf_oh_unparse_resolved (from, value))
                       : sb_pdf_copy (to, from, value);

  qpdf_oh_replace_key (to, element, key, copied);
  qpdf_oh_release (from, value);
  qpdf_oh_release (to, copied);
}

/* Without the keys that lead to other elements, which would all be copied along. */
static qpdf_oh
copy_alone (const Copy *copy, const Node *node)
{
  static const char *const kept[] = { "/Type", "/S",   "/ID", "/A",          "/C",  "/R",  "/T",
                                      "/Lang", "/Alt", "/E",  "/ActualText", "/AF", "/NS", NULL };
  qpdf_data from = copy->transfer->from, to = copy->transfer->to;
  qpdf_oh element = qpdf_make_indirect_object (to, qpdf_oh_new_dictionary (to));
  g_auto (GStrv) keys = sb_pdf_keys (from, node->object);

  /* The inputs may differ in their language. */
  if (node->parent == NO_PARENT && sb_pdf_has (from, qpdf_get_root (from), "/Lang"))
    copy_key (copy, qpdf_get_root (from), element, "/Lang");
  for (char **key = keys; *key != NULL; key++)
    if (g_strv_contains (kept, *key))
      copy_key (copy, node->object, element, *key);

  return element;
}

static void
append_kid (qpdf_data q, qpdf_oh parent, qpdf_oh kid)
{
  qpdf_oh kids;

  if (!qpdf_oh_has_key (q, parent, "/K"))
    qpdf_oh_replace_key (q, parent, "/K", qpdf_oh_new_array (q));

  /* qpdf holds on to each handle, and there are several for every tag. */
  kids = qpdf_oh_get_key (q, parent, "/K");
  qpdf_oh_append_item (q, kids, kid);
  qpdf_oh_release (q, kids);
}

static qpdf_oh
ensure_element (Copy *copy, guint index)
{
  qpdf_oh element =
      GPOINTER_TO_UINT (g_hash_table_lookup (copy->elements, GUINT_TO_POINTER (index)));
  const Node *node;
  qpdf_oh parent;

  if (index == NO_PARENT || element != 0)
    return index == NO_PARENT ? copy->root : element;

  node = &g_array_index (copy->tags->nodes, Node, index);
  parent = ensure_element (copy, node->parent);
  element = copy_alone (copy, node);
  settle_ids (copy, element);
  if (copy->transfer->number > 1)
    settle_type (copy, element);

  qpdf_oh_replace_key (copy->transfer->to, element, "/P", parent);
  append_kid (copy->transfer->to, parent, element);
  g_hash_table_insert (copy->elements, GUINT_TO_POINTER (index), GUINT_TO_POINTER (element));
  return element;
}

/* Leaves */

/* Enters @value in the parent tree, and gives its number to @owner as @key. */
static void
enter (const Copy *copy, qpdf_oh owner, const char *key, qpdf_oh value)
{
  qpdf_data q = copy->transfer->to;
  qpdf_oh number = qpdf_oh_new_integer (q, sb_pdf_length (q, copy->parent_tree) / 2);

  qpdf_oh_replace_key (q, qpdf_oh_is_stream (q, owner) ? qpdf_oh_get_dict (q, owner) : owner, key,
                       number);
  qpdf_oh_append_item (q, copy->parent_tree, number);
  qpdf_oh_append_item (q, copy->parent_tree, value);
}

static void
enter_content (Copy *copy, qpdf_oh owner, int number, qpdf_oh element)
{
  qpdf_data q = copy->transfer->to;
  qpdf_oh parents = GPOINTER_TO_UINT (g_hash_table_lookup (copy->parents, sb_pdf_id (q, owner)));
  int n_missing;

  if (parents == 0)
    {
      parents = qpdf_make_indirect_object (q, qpdf_oh_new_array (q));
      g_hash_table_insert (copy->parents, sb_pdf_id (q, owner), GUINT_TO_POINTER (parents));
      enter (copy, owner, "/StructParents", parents);
    }

  n_missing = number - sb_pdf_length (q, parents);
  if (number < 0 || n_missing > MAX_UNUSED_NUMBERS - copy->n_unused_numbers)
    return;

  copy->n_unused_numbers += MAX (n_missing, -1);
  for (int i = 0; i < n_missing; i++)
    qpdf_oh_append_item (q, parents, qpdf_oh_new_null (q));
  if (n_missing >= 0)
    qpdf_oh_append_item (q, parents, element);
  else
    qpdf_oh_set_array_item (q, parents, number, element);
}

static void
copy_content (Copy *copy, const Node *node, qpdf_oh page)
{
  qpdf_data from = copy->transfer->from, to = copy->transfer->to;
  qpdf_oh element = ensure_element (copy, node->parent), owner = page, kid;
  gboolean is_in_stream = qpdf_oh_is_dictionary (from, node->object) &&
                          qpdf_oh_is_stream (from, sb_pdf_get (from, node->object, "/Stm"));
  int number = qpdf_oh_is_integer (from, node->object)
                   ? (int) sb_pdf_number (from, node->object)
                   : sb_pdf_get_int (from, node->object, "/MCID");

  /* A bare number is on its element's page. */
  if (!qpdf_oh_has_key (to, element, "/Pg"))
    qpdf_oh_replace_key (to, element, "/Pg", page);
  kid = qpdf_oh_new_integer (to, number);
  if (is_in_stream || sb_pdf_id (to, sb_pdf_get (to, element, "/Pg")) != sb_pdf_id (to, page))
    {
      kid = qpdf_oh_parse (to, "<< /Type /MCR >>");
      sb_pdf_set (to, kid, "/MCID", "%d", number);
      qpdf_oh_replace_key (to, kid, "/Pg", page);
    }
  if (is_in_stream)
    {
      owner = sb_pdf_copy (to, from, sb_pdf_get (from, node->object, "/Stm"));
      qpdf_oh_replace_key (to, kid, "/Stm", owner);
    }

  append_kid (to, element, kid);
  enter_content (copy, owner, number, element);
}

static void
copy_object (Copy *copy, const Node *node, qpdf_oh page)
{
  qpdf_data from = copy->transfer->from, to = copy->transfer->to;
  qpdf_oh original = sb_pdf_get (from, node->object, "/Obj"), object, element, kid;

  /* A link to a page that is left behind has not been copied. */
  if (!qpdf_oh_is_stream (from, original) &&
      !g_hash_table_contains (copy->transfer->annotations, sb_pdf_id (from, original)))
    return;

  object = sb_pdf_copy (to, from, original);
  element = ensure_element (copy, node->parent);
  kid = qpdf_oh_parse (to, "<< /Type /OBJR >>");
  qpdf_oh_replace_key (to, kid, "/Obj", object);
  qpdf_oh_replace_key (to, kid, "/Pg", page);
  append_kid (to, element, kid);
  enter (copy, object, "/StructParent", element);
}

static int
compare_indices (gconstpointer a, gconstpointer b)
{
  return (*(const guint *) a > *(const guint *) b) - (*(const guint *) a < *(const guint *) b);
}

/* In the tree's own order, unless the pages have been rearranged. */
static GArray *
list_leaves (const SbPdfTags *tags, GArray *numbers)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  gboolean is_in_order = TRUE;

  for (guint i = 0; i < numbers->len; i++)
    {
      const guint *number = &g_array_index (numbers, guint, i);
      gpointer page_id = sb_pdf_id (tags->q, qpdf_get_page_n (tags->q, *number - 1));
      GArray *leaves = g_hash_table_lookup (tags->leaves, page_id);

      is_in_order &= i == 0 || number[-1] <= *number;
      if (leaves != NULL && g_hash_table_add (seen, page_id))
        g_array_append_vals (all, leaves->data, leaves->len);
    }

  if (is_in_order)
    g_array_sort (all, compare_indices);
  return all;
}

/* An earlier input's entries prevail. */
static void
merge_map (const Copy *copy, const char *key)
{
  qpdf_data from = copy->transfer->from, to = copy->transfer->to;
  qpdf_oh original = sb_pdf_get (from, copy->tags->root, key), added, map;
  g_auto (GStrv) names = sb_pdf_keys (from, original);

  if (*names == NULL)
    return;

  added = sb_pdf_copy (to, from, original);
  map = sb_pdf_ensure_dictionary (to, copy->root, key);
  for (char **name = names; *name != NULL; name++)
    if (!sb_pdf_has (to, map, *name))
      qpdf_oh_replace_key (to, map, *name, sb_pdf_get (to, added, *name));
}

static qpdf_oh
ensure_root (qpdf_data q)
{
  qpdf_oh catalog = qpdf_get_root (q);

  if (!sb_pdf_has (q, catalog, "/StructTreeRoot"))
    {
      qpdf_oh root = qpdf_oh_parse (q, "<< /Type /StructTreeRoot /ParentTree << /Nums [] >> >>");

      qpdf_oh_replace_key (q, catalog, "/StructTreeRoot", qpdf_make_indirect_object (q, root));
      sb_pdf_set (q, catalog, "/MarkInfo", "<< /Marked true >>");
    }

  return sb_pdf_get (q, catalog, "/StructTreeRoot");
}

void
sb_pdf_tags_copy (const SbPdfTags *tags, const SbPdfTransfer *transfer, GTree *ids)
{
  g_autoptr (GHashTable) elements = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) parents = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) renamed = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) leaves = list_leaves (tags, transfer->numbers);
  qpdf_data to = transfer->to;
  qpdf_oh root = ensure_root (to);
  qpdf_oh parent_tree = sb_pdf_get (to, sb_pdf_get (to, root, "/ParentTree"), "/Nums");
  Copy copy = { tags, transfer, ids, root, parent_tree, elements, parents, renamed };

  merge_map (&copy, "/RoleMap");
  merge_map (&copy, "/ClassMap");
  if (sb_pdf_has (tags->q, tags->root, "/Namespaces"))
    sb_pdf_copy_list (transfer, tags->root, root, "/Namespaces");

  for (guint i = 0; i < leaves->len; i++)
    {
      guint index = g_array_index (leaves, guint, i);
      const Node *node = &g_array_index (tags->nodes, Node, index);
      qpdf_oh page = GPOINTER_TO_UINT (g_hash_table_lookup (transfer->pages, node->page_id));

      if (node->kind == ELEMENT)
        ensure_element (&copy, index);
      else
        (node->kind == CONTENT ? copy_content : copy_object) (&copy, node, page);
    }

  sb_pdf_set (to, root, "/ParentTreeNextKey", "%d", sb_pdf_length (to, parent_tree) / 2);
}

/* Readers want one element at the top. */
static void
gather_under_one (qpdf_data q, qpdf_oh root)
{
  qpdf_oh kids = sb_pdf_get (q, root, "/K");
  qpdf_oh top =
      qpdf_make_indirect_object (q, qpdf_oh_parse (q, "<< /Type /StructElem /S /Document >>"));

  for (int i = 0; i < sb_pdf_length (q, kids); i++)
    {
      qpdf_oh kid = sb_pdf_item (q, kids, i);

      qpdf_oh_replace_key (q, kid, "/P", top);
      if (sb_pdf_is (q, kid, "/S", "/Document"))
        sb_pdf_set (q, kid, "/S", "/Part");
    }

  qpdf_oh_replace_key (q, top, "/P", root);
  qpdf_oh_replace_key (q, top, "/K", kids);
  qpdf_oh_replace_key (q, root, "/K", top);
}

void
sb_pdf_tags_complete (qpdf_data q, GTree *ids)
{
  qpdf_oh root = ensure_root (q);

  if (g_tree_nnodes (ids) > 0)
    qpdf_oh_replace_key (q, root, "/IDTree", sb_pdf_names_to_tree (ids, q));
  if (sb_pdf_length (q, sb_pdf_get (q, root, "/K")) > 1)
    gather_under_one (q, root);
}
