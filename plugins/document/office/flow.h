/* SPDX-License-Identifier: MIT */

/* Turns XML parts into running text: a line for each paragraph or row, and a tab between cells. */

#pragma once

#include "document/package.h"

typedef struct SbFlow SbFlow;

/* What to do at the start and the end of an element. Either may be NULL. */
typedef struct
{
  const char *name;
  void (*start) (SbFlow *flow);
  void (*end) (SbFlow *flow);
} SbElement;

/* In place of a name: any text, and the end of a table of elements. */
#define SB_ELEMENT_TEXT "#text"
#define SB_ELEMENT_LAST NULL

/* @source and @package must outlive it. @state is for the elements' functions. */
SbFlow *sb_flow_new (const SbSource *source, SbPackage *package, gpointer state);
void sb_flow_free (SbFlow *flow);
gpointer sb_flow_get_state (SbFlow *flow);

gboolean sb_flow_read (SbFlow *flow, const char *part, const SbElement *elements, GError **error);

/* All that was added since the last time, without the final line break. */
char *sb_flow_take (SbFlow *flow);

/* The rest is for the elements' functions. */

const xmlNode *sb_flow_get_node (SbFlow *flow);
gboolean sb_flow_is_in (SbFlow *flow, const char *parent);
char *sb_flow_get_attribute (SbFlow *flow, const char *name);
gboolean sb_flow_has_attribute (SbFlow *flow, const char *name, const char *value);
guint sb_flow_get_number (SbFlow *flow, const char *name, guint fallback, guint max);

/* Where to remember something about this element, or the one @levels_up around it. It is kept until
 * another element of that depth sets it. */
gsize *sb_flow_get_memo (SbFlow *flow, guint levels_up);

/* How many bytes were ever added, and whether that is too many, which fails the reading. */
gsize sb_flow_get_total (SbFlow *flow);
gboolean sb_flow_is_full (SbFlow *flow);

/* Leaves out the rest of this element or of one around it, and its end. */
void sb_flow_skip (SbFlow *flow);
void sb_flow_skip_around (SbFlow *flow, guint levels_up);

void sb_flow_add (SbFlow *flow, const char *text);
void sb_flow_add_tab (SbFlow *flow);
void sb_flow_add_break (SbFlow *flow);

/* Adds a space, unless the text is empty or ends in white space. */
void sb_flow_add_gap (SbFlow *flow);

void sb_flow_end_paragraph (SbFlow *flow);
void sb_flow_start_cell (SbFlow *flow);
void sb_flow_end_cell (SbFlow *flow);
void sb_flow_add_empty_cells (SbFlow *flow, guint count);
void sb_flow_end_row (SbFlow *flow);

/* An aside is collected apart, so that it does not cut into a sentence. It is taken, or else, as a
 * text box is, put after the paragraph that holds it. */
void sb_flow_start_aside (SbFlow *flow);
char *sb_flow_take_aside (SbFlow *flow);
void sb_flow_end_aside (SbFlow *flow);

/* What surrounds a document's body. A header or footer that repeats is kept once. */
void sb_flow_add_note (SbFlow *flow, const char *text);
void sb_flow_add_header (SbFlow *flow, const char *text);
void sb_flow_add_footer (SbFlow *flow, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFlow, sb_flow_free)
