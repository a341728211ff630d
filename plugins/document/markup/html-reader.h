/* SPDX-License-Identifier: MIT */

/* What read-html.c and read-table.c share. */

#pragma once

#include "document/markup/read.h"
#include "document/model/builder.h"

typedef struct
{
  SbBuilder builder;
  GHashTable *slugs; /* how often each heading's name has occurred */
  guint n_cells;
  GError *error; /* ends the walk */
} SbHtmlReader;

/* GUMBO_TAG_LAST for text, and for an element that is hidden. */
GumboTag sb_html_get_tag (const GumboNode *node);
int sb_html_get_number (const GumboNode *element, const char *name, int fallback);

void sb_html_read_children (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_leaf (SbHtmlReader *reader, const GumboNode *element, SbBlock *leaf);

/* Pages and mail use tables to place things, too. */
gboolean sb_html_is_data_table (const GumboNode *table);
void sb_html_read_table (SbHtmlReader *reader, const GumboNode *element);
