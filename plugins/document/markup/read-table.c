/* SPDX-License-Identifier: MIT */

/* An HTML table as a grid. A cell that spans is followed by empty ones, so columns stay in line. */

#include "document/markup/html-reader.h"

#define MAX_COLUMNS 1000
#define MAX_CELLS 250000

typedef struct
{
  SbHtmlReader *reader;
  SbBlock *table;
  guint n_columns;
  guint taken_until[MAX_COLUMNS]; /* the first row in which a column is free again */
} Grid;

static SbBlock *
add_cell (Grid *grid, SbBlock *row)
{
  SbHtmlReader *reader = grid->reader;

  if (reader->error != NULL)
    return NULL;
  if (row->children->len < MAX_COLUMNS && reader->n_cells++ < MAX_CELLS)
    return sb_block_add (row, SB_BLOCK_CELL);

  sb_fail (&reader->error, SB_ERROR_TOO_LARGE,
           "%s has tables of over %d columns or %d cells. Split it.",
           reader->builder.document->source->path, MAX_COLUMNS, MAX_CELLS);
  return NULL;
}

static void
add_alt_texts (SbBuilder *builder, const GumboNode *element)
{
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);

      if (tag == GUMBO_TAG_IMG && sb_html_has_attribute (child, "alt", NULL))
        {
          sb_builder_add_text (builder, " ");
          sb_builder_add_text (builder, sb_html_get_attribute (child, "alt"));
        }
      else if (tag != GUMBO_TAG_LAST)
        add_alt_texts (builder, child);
    }
}

static gboolean
is_blank (const char *text)
{
  while (g_unichar_isspace (g_utf8_get_char (text)))
    text = g_utf8_next_char (text);
  return *text == '\0';
}

/* A picture that is alone in a cell, such as a tick, is the cell's value. */
static void
fill_cell (SbHtmlReader *reader, const GumboNode *element, SbBlock *cell)
{
  SbHtmlInherited inherited = reader->inherited;
  SbSpan format = reader->builder.format;

  sb_html_apply_style (reader, element->parent, TRUE);
  sb_html_apply_style (reader, element, TRUE);
  sb_html_read_leaf (reader, element, cell);
  if (is_blank (cell->text->str))
    {
      sb_builder_pin (&reader->builder, cell);
      add_alt_texts (&reader->builder, element);
      sb_builder_pin (&reader->builder, NULL);
    }

  reader->inherited = inherited;
  reader->builder.format = format;
}

static void
read_cell (Grid *grid, SbBlock *row, const GumboNode *element)
{
  guint next_row = grid->table->children->len;
  int n_columns = sb_html_get_number (element, "colspan", 1);
  int n_rows = sb_html_get_number (element, "rowspan", 1);
  SbBlock *cell;

  do
    cell = add_cell (grid, row);
  while (cell != NULL && grid->taken_until[row->children->len - 1] >= next_row);

  if (cell != NULL)
    fill_cell (grid->reader, element, cell);
  for (int i = 0; cell != NULL && (i == 0 || (i < n_columns && add_cell (grid, row) != NULL)); i++)
    grid->taken_until[row->children->len - 1] = next_row + MAX (n_rows, 1) - 1;
}

static void
read_row (Grid *grid, const GumboNode *element)
{
  SbBlock *row = sb_block_add (grid->table, SB_BLOCK_ROW);
  gboolean has_data = FALSE, has_text = FALSE;

  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);

      if (tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH)
        read_cell (grid, row, child);
      has_data |= tag == GUMBO_TAG_TD && child->v.element.children.length > 0;
    }

  for (guint i = 0; i < row->children->len; i++)
    has_text |= sb_block_child (row, i)->text->len > 0;
  row->is_header = grid->table->children->len == 1 && has_text &&
                   (!has_data || sb_html_get_tag (element->parent) == GUMBO_TAG_THEAD);
  grid->n_columns = MAX (grid->n_columns, row->children->len);
}

static void
read_rows (Grid *grid, const GumboNode *element)
{
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];

      if (sb_html_get_tag (child) == GUMBO_TAG_TR)
        read_row (grid, child);
    }
}

/* A head is shown first and a foot last, wherever they are written. Further heads stay in place. */
static void
read_sections (Grid *grid, const GumboVector *children)
{
  guint head = 0;

  while (head < children->length && sb_html_get_tag (children->data[head]) != GUMBO_TAG_THEAD)
    head++;
  if (head < children->length)
    read_rows (grid, children->data[head]);

  for (guint i = 0; i < children->length; i++)
    if (sb_html_get_tag (children->data[i]) == GUMBO_TAG_TBODY ||
        (sb_html_get_tag (children->data[i]) == GUMBO_TAG_THEAD && i != head))
      read_rows (grid, children->data[i]);
  for (guint i = 0; i < children->length; i++)
    if (sb_html_get_tag (children->data[i]) == GUMBO_TAG_TFOOT)
      read_rows (grid, children->data[i]);
}

/* The bars keep an empty cell's place. */
void
sb_html_read_inner_row (SbHtmlReader *reader, const GumboNode *element)
{
  guint n_cells = 0;

  sb_builder_end_block (&reader->builder);
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);
      SbHtmlInherited inherited = reader->inherited;
      SbSpan format = reader->builder.format;

      if (tag != GUMBO_TAG_TD && tag != GUMBO_TAG_TH)
        continue;

      sb_builder_add_text (&reader->builder, n_cells++ > 0 ? " | " : "");
      sb_html_apply_style (reader, child, TRUE);
      sb_html_read_children (reader, child);
      reader->inherited = inherited;
      reader->builder.format = format;
    }
  sb_builder_end_block (&reader->builder);
}

void
sb_html_read_table (SbHtmlReader *reader, const GumboNode *element)
{
  const GumboVector *children = &element->v.element.children;
  Grid grid = { reader, .n_columns = 1 };

  sb_builder_end_block (&reader->builder);
  for (guint i = 0; i < children->length; i++)
    if (sb_html_get_tag (children->data[i]) == GUMBO_TAG_CAPTION)
      sb_html_read_children (reader, children->data[i]);

  grid.table = sb_builder_add_block (&reader->builder, SB_BLOCK_TABLE);
  read_sections (&grid, children);
  if (grid.table->children->len == 0)
    sb_block_add (grid.table, SB_BLOCK_ROW);

  for (guint i = 0; i < grid.table->children->len; i++)
    {
      SbBlock *row = sb_block_child (grid.table, i);

      while (row->children->len < grid.n_columns && reader->error == NULL)
        add_cell (&grid, row);
    }
}
