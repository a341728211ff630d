/* SPDX-License-Identifier: MIT */

/* What DOCX and PPTX have in common: drawings, charts, equations and alternatives. */

#pragma once

#include "document/office/story.h"

/* A flow that knows the common elements, and @elements. */
SbFlow *sb_ooxml_flow_new (SbDocument *document, SbPackage *package, const SbElement *elements,
                           gpointer state);

/* Returns: (nullable): the branch of an <mc:AlternateContent> that is to be read. */
const SbNode *sb_ooxml_choose (const SbNode *alternatives);

/* Returns: (nullable): the address outside the file that @node links to. */
const char *sb_ooxml_find_link (SbStory *story, const SbNode *node);

/* Returns: (nullable): the part that @attribute of @node refers to, unless it was read before. If
 * the package lacks it, @what is reported. */
const char *sb_ooxml_claim_part (SbStory *story, const SbNode *node, const char *attribute,
                                 const char *what);

/* Reads a run of DrawingML, the text of slides and shapes. */
SbElementReader sb_ooxml_read_run;

/* Reads SmartArt from its <dgm:relIds>. */
SbElementReader sb_diagram_read;

/* Reads the SmartArt that the story's part has, and that no element has led to. */
void sb_diagram_read_rest (SbStory *story);
