/* SPDX-License-Identifier: MIT */

/* An XML part as a tree of nodes. libxml2's own tree takes several times the time and memory. */

#pragma once

#include "document/package.h"

/* Names are local: Office's two editions have different namespaces. */
typedef struct
{
  const char *name;
  const char *space; /* the namespace, or "" */
  const char *value;
} SbAttribute;

typedef struct SbNode SbNode;

struct SbNode
{
  const char *name; /* "" for text */
  const char *space;
  const char *text; /* NULL for an element. A long text may be several nodes */
  SbNode *parent, *first, *next;
  guint n_attributes;
  SbAttribute attributes[];
};

/* Owns the nodes of the parts that were read with it. */
typedef struct SbNodes SbNodes;

SbNodes *sb_nodes_new (const SbSource *source, SbPackage *package);
void sb_nodes_free (SbNodes *nodes);

/* Returns: (transfer none): the root of @part. */
const SbNode *sb_nodes_load (SbNodes *nodes, const char *part, GError **error);

/* For a part that may be long. The root is a container, and so is a container's child that is named
 * in @containers. @each gets every child of a container when it is complete, and then the child is
 * forgotten. So a container comes after its children, and is empty by then. */
typedef gboolean SbNodeVisitor (const SbNode *node, gpointer user_data, GError **error);
gboolean sb_nodes_stream (const SbSource *source, SbPackage *package, const char *part,
                          const char *const *containers, SbNodeVisitor *each, gpointer user_data,
                          GError **error);

/* The same with what passes @sieve, which may be NULL. */
gboolean sb_nodes_stream_sifted (const SbSource *source, SbPackage *package, const char *part,
                                 const SbSieve *sieve, const char *const *containers,
                                 SbNodeVisitor *each, gpointer user_data, GError **error);

/* The rest takes NULL for a node, and finds nothing in it. */

static inline gboolean
sb_node_is (const SbNode *node, const char *name)
{
  return node != NULL && node->name[0] == name[0] && strcmp (node->name, name) == 0;
}

/* The first child called @name, and the next one after @node that has the same name. */
const SbNode *sb_node_child (const SbNode *node, const char *name);
const SbNode *sb_node_twin (const SbNode *node);

/* The first child of any name that is an element. */
const SbNode *sb_node_first_element (const SbNode *node);

/* The first element called @name at any depth below @node. */
const SbNode *sb_node_find (const SbNode *node, const char *name);

/* An attribute, or NULL. Of two with one name, as id and r:id, the one with a namespace counts. */
const char *sb_node_get (const SbNode *node, const char *name);
gboolean sb_node_has (const SbNode *node, const char *name, const char *value);
guint sb_node_get_number (const SbNode *node, const char *name, guint fallback, guint max);

/* The attribute "val" of the child called @name, which is how Office gives most properties. */
const char *sb_node_get_value (const SbNode *node, const char *name);

/* Whether an Office switch such as <w:b/> is there, and not turned off by its "val". */
gboolean sb_node_is_on (const SbNode *node);

/* Whether an attribute is "1", "true" or "on". */
gboolean sb_node_is_set (const SbNode *node, const char *name);

/* Whether there is more than white space at any depth, or right in @node. */
gboolean sb_node_has_text (const SbNode *node);
gboolean sb_node_has_own_text (const SbNode *node);

/* All the text in @node, stripped, with a space for each paragraph's or line's end. */
char *sb_node_dup_text (const SbNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbNodes, sb_nodes_free)
