/* SPDX-License-Identifier: MIT */

/* Makes, moves and copies nodes. libxml2's own functions would join texts that come to touch, and
 * declare the namespaces again on each copy. */

#pragma once

#include "document/replace/replacer.h"

/* @names has spaces between them. @node may be NULL. */
gboolean sb_names_have (const char *names, const xmlChar *name);
gboolean sb_dom_is_among (const xmlNode *node, const char *names);

xmlNode *sb_dom_ancestor (xmlNode *node, const char *name);

/* Elements, attributes, their values and texts. A long text counts as several. */
gsize sb_dom_count (xmlNode *top);

gint64 sb_dom_get_int (const xmlNode *node, const char *name, gint64 fallback);

/* A new attribute is in @node's namespace. */
void sb_dom_set_qualified (xmlNode *node, const char *name, const char *value);
void sb_dom_set_qualified_int (xmlNode *node, const char *name, gint64 value);
void sb_dom_unset (xmlNode *node, const char *name);

/* These put a node in @parent before @next, or last if that is NULL. A new element is in the
 * namespace of @kin. */
xmlNode *sb_dom_move (xmlNode *parent, xmlNode *next, xmlNode *node);
xmlNode *sb_dom_insert (xmlNode *parent, xmlNode *next, const xmlNode *kin, const char *name);
void sb_dom_insert_text (xmlNode *parent, xmlNode *next, const char *text, gsize length);

/* Returns: a number that is no id in the document. */
guint sb_replacer_new_id (SbReplacer *replacer);

/* These give a node that is not linked yet, and has ids of its own. A shell is empty but for a
 * run's properties. */
xmlNode *sb_replacer_copy (SbReplacer *replacer, const SbCopyRule *rules, const xmlNode *node);
xmlNode *sb_replacer_copy_shell (SbReplacer *replacer, const SbCopyRule *rules, xmlNode *node);

/* Returns: (nullable): an element under @top that a rule refuses to copy. */
const xmlNode *sb_dom_find_unique (const SbCopyRule *rules, xmlNode *top);

/* @node may be NULL. */
void sb_replacer_remove (SbReplacer *replacer, xmlNode *node);

/* Removes @node, and each of the @wrappers around it that is then empty. */
void sb_replacer_prune (SbReplacer *replacer, xmlNode *node, const char *wrappers);
