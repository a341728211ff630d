/* SPDX-License-Identifier: MIT */

/* Follows the XPath by which a content control is bound to its data. */

#pragma once

#include <glib.h>
#include <libxml/tree.h>

/* It remembers the elements that it has passed, so none may be added or freed while it lasts. */
typedef struct SbDataPaths SbDataPaths;

SbDataPaths *sb_data_paths_new (void);
void sb_data_paths_free (SbDataPaths *paths);

/* @mappings is NULL, or as in "xmlns:a='urn:a' xmlns:b='urn:b'".
 * Returns: (nullable): the first node that @path selects. */
xmlNode *sb_data_paths_find (SbDataPaths *paths, xmlDoc *data, const char *path,
                             const char *mappings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbDataPaths, sb_data_paths_free)
