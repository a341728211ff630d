/* SPDX-License-Identifier: MIT */

/* One reading of a package: what its stories share, and what stands around its body. */

#pragma once

#include "document/model/tree.h"
#include "document/office/node.h"

typedef struct SbStory SbStory;

typedef void SbElementReader (SbStory *story, const SbNode *node);

/* An element has a reader, or else is left out and reported, or else has no content. */
typedef struct
{
  const char *name; /* NULL ends a table */
  SbElementReader *read;
  const char *omitted;
} SbElement;

typedef struct
{
  SbDocument *document;
  SbPackage *package;
  gpointer state; /* the format's own */
  guint page;     /* 0 in a format that has none */

  /* Once it is set, nothing more is read. So element readers return nothing. */
  GError *error;

  /* Whether the tree is only for plain text. Then list labels are part of their paragraphs and
   * tables are grids, which takes far fewer blocks. */
  gboolean is_plain;

  GHashTable *elements;
  SbElementReader *read_other; /* gets text, and elements that are in no table */
  guint depth;                 /* of the elements that are being read */

  /* The rest is private. */
  SbDocument *spare; /* owns blocks that are not in the tree */
  SbBlock *headers, *notes, *footers;
  GPtrArray *idle_cells;
  GHashTable *margins; /* the texts of the headers and footers so far */
  GHashTable *claimed;
  gsize n_bytes, n_blocks;
  gboolean has_changes;
} SbFlow;

SbFlow *sb_flow_new (SbDocument *document, SbPackage *package, SbElementReader *read_other,
                     gpointer state);
void sb_flow_free (SbFlow *flow);

/* Of two elements with one name, the later counts. */
void sb_flow_add_elements (SbFlow *flow, const SbElement *elements);

/* Starts a page, and gives its block. */
SbBlock *sb_flow_add_page (SbFlow *flow, guint number);

/* Puts headers, notes and footers around the body. Fails if the reading did. */
gboolean sb_flow_finish (SbFlow *flow, GError **error);

/* Counts towards the limits. Returns FALSE if the reading has failed. */
gboolean sb_flow_charge (SbFlow *flow, gsize n_bytes, gsize n_blocks);

/* The same for the last child of @parent, which another reader made. */
void sb_flow_charge_last (SbFlow *flow, const SbBlock *parent);

/* Returns TRUE only the first time on a page, so that a file cannot multiply the work by naming a
 * part again and again. */
gboolean sb_flow_claim (SbFlow *flow, const char *part);

void sb_flow_omit (SbFlow *flow, const char *what);
void sb_flow_omit_unknown (SbFlow *flow, const SbNode *element);
void sb_flow_omit_hidden (SbFlow *flow);
void sb_flow_note_tracked_change (SbFlow *flow);

/* Returns: the next footnote, which is empty. */
SbBlock *sb_flow_add_footnote (SbFlow *flow);

/* A header or footer that repeats is kept once. */
SbBlock *sb_flow_start_margin (SbFlow *flow, gboolean is_header);
void sb_flow_end_margin (SbFlow *flow, gboolean is_header);

/* Removes the last child of @parent if it has no text. */
void sb_flow_drop_if_empty (SbFlow *flow, SbBlock *parent);

/* Lends an empty cell that is not in the tree. */
SbBlock *sb_flow_borrow_cell (SbFlow *flow);
void sb_flow_return_cell (SbFlow *flow, SbBlock *cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFlow, sb_flow_free)
