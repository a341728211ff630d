/* SPDX-License-Identifier: MIT */

/* A part's XML as libxml2's tree, which can be changed and written again. To only read a part,
 * office/node.h is faster. */

#pragma once

#include <libxml/tree.h>

#include "document/package.h"

/* Refuses a part that is too large to hold as a tree. */
xmlDoc *sb_dom_load (const SbSource *source, SbPackage *package, const char *part, GError **error);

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

/* Unlinks and frees @node. */
void sb_dom_remove (xmlNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)
