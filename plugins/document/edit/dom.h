/* SPDX-License-Identifier: MIT */

/* A part's XML as libxml2's tree, which can be changed and written again. To only read a part,
 * office/node.h is faster. */

#pragma once

#include <libxml/tree.h>

#include "document/package.h"

/* Refuses a part that is too large to hold as a tree. */
xmlDoc *sb_dom_load (const SbSource *source, SbPackage *package, const char *part, GError **error);

/* The same for @bytes, which are @part or were made of it. */
xmlDoc *sb_dom_parse (const SbSource *source, const char *part, GBytes *bytes, GError **error);

/* As UTF-8. */
GBytes *sb_dom_to_bytes (xmlDoc *tree);

/* The rest takes NULL for a node, and finds nothing in it. Names are local: Office's two editions
 * have different namespaces. */

gboolean sb_dom_is (const xmlNode *node, const char *name);

/* The first child called @name, and the next one after @node that has the same name. */
xmlNode *sb_dom_child (const xmlNode *node, const char *name);
xmlNode *sb_dom_twin (const xmlNode *node);

/* Returns: (transfer none) (nullable): an attribute. Of two with one name, as id and r:id, the one
 * with a namespace counts. */
const char *sb_dom_get (const xmlNode *node, const char *name);

/* Whether an attribute is "1", "true" or "on". */
gboolean sb_dom_get_flag (const xmlNode *node, const char *name, gboolean fallback);
guint sb_dom_get_number (const xmlNode *node, const char *name, guint fallback);

/* These set an attribute that has no namespace. */
void sb_dom_set (xmlNode *node, const char *name, const char *value);
void sb_dom_set_number (xmlNode *node, const char *name, guint value);

/* The text in @node, which may be in several pieces, and a text to put in its place. */
char *sb_dom_dup_text (const xmlNode *node);
void sb_dom_set_text (xmlNode *node, const char *text);

/* Adds an element in the namespace of @parent: before the first child that is named in @later,
 * which may be NULL, or else at the end. */
xmlNode *sb_dom_add (xmlNode *parent, const char *name, const char *const *later);

/* The element after @node in the order of the file, starting with its own children. It is inside
 * @top, or with NULL, anywhere. */
xmlNode *sb_dom_following (const xmlNode *top, const xmlNode *node);

/* Unlinks and frees @node. */
void sb_dom_remove (xmlNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)
