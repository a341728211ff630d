/* SPDX-License-Identifier: MIT */

/* What the files that read HTML's elements share. */

#pragma once

#include "document/markup/read.h"
#include "document/model/builder.h"

/* What an element hands down to its children, beside the builder's format. */
typedef struct
{
  gconstpointer font;   /* an SbSymbolFont, or NULL */
  gboolean keeps_lines; /* in code that is no block of its own */
  gboolean joins_cells; /* in a table of data that is inside a cell */
} SbHtmlInherited;

typedef struct
{
  int next, step;
} SbHtmlCounter;

typedef struct SbHtmlReader SbHtmlReader;

struct SbHtmlReader
{
  SbBuilder builder;
  GHashTable *slugs; /* how often each heading's name has occurred */
  GPtrArray *sheets; /* SbStyleSheet, borrowed */
  void (*read_element) (SbHtmlReader *reader, const GumboNode *element, GumboTag tag);
  SbHtmlInherited inherited;
  SbHtmlCounter counter; /* of the innermost list */
  guint n_cells;
  GError *error; /* ends the walk */
};

/* GUMBO_TAG_LAST for text, and for an element that is hidden. */
GumboTag sb_html_get_tag (const GumboNode *node);
const char *sb_html_get_attribute (const GumboNode *element, const char *name);

/* With any value, if @value is NULL. */
gboolean sb_html_has_attribute (const GumboNode *element, const char *name, const char *value);
int sb_html_get_number (const GumboNode *element, const char *name, int fallback);

/* Returns: (nullable): what @pattern captures in the attribute "style". @cache keeps it compiled.
 */
char *sb_html_find_in_style (const GumboNode *element, GRegex **cache, const char *pattern);

void sb_html_read_children (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_block (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_leaf (SbHtmlReader *reader, const GumboNode *element, SbBlock *leaf);
void sb_html_read_container (SbHtmlReader *reader, const GumboNode *element, SbBlock *container);

/* Fills in the reader's sheets. Returns: (transfer full) (nullable): that of the page's own rules.
 */
SbStyleSheet *sb_html_read_sheets (SbHtmlReader *reader, const GumboNode *root,
                                   const SbSheetLoader *loader);
SbCssStyle sb_html_get_style (const SbHtmlReader *reader, const GumboNode *element);
void sb_html_apply_style (SbHtmlReader *reader, const GumboNode *element, gboolean is_block);
void sb_html_add_text (SbHtmlReader *reader, const char *text);

void sb_html_read_list (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_item (SbHtmlReader *reader, const GumboNode *element);

/* Pages and mail use tables to place things, too. */
gboolean sb_html_is_data_table (const GumboNode *table);
void sb_html_read_table (SbHtmlReader *reader, const GumboNode *element);

/* A row of a table that is inside a cell, as one line of that cell. */
void sb_html_read_inner_row (SbHtmlReader *reader, const GumboNode *element);

void sb_html_read_input (SbHtmlReader *reader, const GumboNode *element);
void sb_html_read_select (SbHtmlReader *reader, const GumboNode *element);

void sb_html_read_math (SbHtmlReader *reader, const GumboNode *element);
