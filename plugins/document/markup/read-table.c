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

static gboolean
has_structure (const GumboNode *element, guint *n_cells)
{
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      const GumboNode *child = element->v.element.children.data[i];
      GumboTag tag = sb_html_get_tag (child);

      *n_cells += tag == GUMBO_TAG_TH ? 2 : tag == GUMBO_TAG_TD;
      if (tag == GUMBO_TAG_TABLE || tag == GUMBO_TAG_H1 || tag == GUMBO_TAG_H2 ||
          tag == GUMBO_TAG_PRE || (tag != GUMBO_TAG_LAST && has_structure (child, n_cells)))
        return TRUE;
    }

  return FALSE;
}

gboolean
sb_html_is_data_table (const GumboNode *table)
{
  guint n_cells = 0;

  return !has_structure (table, &n_cells) && n_cells > 1;
}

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
    sb_html_read_leaf (grid->reader, element, cell);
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
      GumboTag tag = sb_html_get_tag (child);

      if (tag == GUMBO_TAG_TR)
        read_row (grid, child);
      else if (tag == GUMBO_TAG_THEAD || tag == GUMBO_TAG_TBODY || tag == GUMBO_TAG_TFOOT)
        read_rows (grid, child);
    }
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
  read_rows (&grid, element);
  if (grid.table->children->len == 0)
    sb_block_add (grid.table, SB_BLOCK_ROW);

  for (guint i = 0; i < grid.table->children->len; i++)
    {
      SbBlock *row = sb_block_child (grid.table, i);

      while (row->children->len < grid.n_columns && reader->error == NULL)
        add_cell (&grid, row);
    }
}
