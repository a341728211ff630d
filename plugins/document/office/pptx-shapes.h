/* SPDX-License-Identifier: MIT */

/* Where a slide's shapes are, and what they inherit from its layout and master. */

#pragma once

#include "document/office/order.h"
#include "document/office/part.h"

/* The layouts and masters of a presentation. Each is read when it is first needed. */
typedef struct SbLayouts SbLayouts;

SbLayouts *sb_layouts_new (SbFlow *flow);
void sb_layouts_free (SbLayouts *layouts);

/* Returns: the SbShape of everything in @tree, a part of @slide, in reading order. */
GArray *sb_layouts_list_shapes (SbLayouts *layouts, SbPart *slide, const SbNode *tree);

/* Returns: (nullable): the <a:buChar>, <a:buAutoNum> or <a:buBlip> that a paragraph of @level in
 * @shape inherits, or the <a:buNone>. */
const SbNode *sb_layouts_find_bullet (SbLayouts *layouts, SbPart *slide, const SbNode *shape,
                                      guint level);

/* The same among a paragraph's own properties. */
const SbNode *sb_shape_find_bullet (const SbNode *properties);

gboolean sb_shape_is_title (const SbNode *shape);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLayouts, sb_layouts_free)
