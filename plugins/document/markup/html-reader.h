/* SPDX-License-Identifier: MIT */

/* What the files that read HTML's elements share. */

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
const char *sb_html_get_attribute (const GumboNode *element, const char *name);

/* With any value, if @value is NULL. */
gboolean sb_html_has_attribute (const GumboNode *element, const char *name, const char *value);
int sb_html_get_number (const GumboNode *element, const char *name, int fallback);

void sb_html_read_children (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_leaf (SbHtmlReader *reader, const GumboNode *element, SbBlock *leaf);

/* Pages and mail use tables to place things, too. */
gboolean sb_html_is_data_table (const GumboNode *table);
void sb_html_read_table (SbHtmlReader *reader, const GumboNode *element);

void sb_html_read_input (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_select (SbHtmlReader *reader, const GumboNode *element);

void sb_html_read_math (SbHtmlReader *reader, const GumboNode *element);
