/* SPDX-License-Identifier: MIT */

/* A story's tables. For plain text a table is one grid, and otherwise it has a block per cell. */

#include "document/model/views.h"
#include "document/office/story.h"

void
sb_story_start_row (SbStory *story)
{
  SbFlow *flow = story->flow;

  sb_story_end_paragraph (story);
  story->n_cells = 0;
  if (story->cell != NULL)
    return;

  if (story->table == NULL)
    {
      story->table = sb_block_add (story->parent, flow->is_plain ? SB_BLOCK_GRID : SB_BLOCK_TABLE);
      story->n_rows = 0;
    }

  sb_flow_charge (flow, 1, !flow->is_plain || story->n_rows == 0);
  if (!flow->is_plain)
    sb_block_add (story->table, SB_BLOCK_ROW)->is_header = story->n_rows == 0;
  else if (story->n_rows > 0)
    g_string_append_c (story->table->text, '\n');
  story->n_rows++;
}

/* Returns: (nullable): the cell's block, unless the table is a grid or inside a cell. */
static SbBlock *
start_cell (SbStory *story)
{
  gboolean has_blocks = !story->flow->is_plain && story->cell == NULL;

  if (story->table == NULL && story->cell == NULL)
    sb_story_start_row (story);

  sb_flow_charge (story->flow, 1, has_blocks);
  if (story->n_cells++ > 0 && story->cell == NULL && !has_blocks)
    g_string_append_c (story->table->text, '\t');
  return has_blocks ? sb_block_add (sb_block_child (story->table, story->n_rows - 1), SB_BLOCK_CELL)
                    : NULL;
}

void
sb_story_add_empty_cells (SbStory *story, guint count)
{
  for (guint i = 0; i < count && story->cell == NULL; i++)
    start_cell (story);
}

static void
add_to_grid (SbBlock *grid, const SbBlock *cell)
{
  g_autoptr (GString) text = g_string_sized_new (cell->text->len);

  sb_view_inline (cell, TRUE, text);
  sb_grid_append (grid, g_strstrip (text->str));
}

void
sb_story_read_cell (SbStory *story, const SbNode *node)
{
  SbBlock *own = start_cell (story);
  SbStory inner = { story->flow, story->parent, story->part, .depth = story->depth,
                    .cell = own != NULL ? own : sb_flow_borrow_cell (story->flow) };

  sb_story_read_children (&inner, node);
  sb_story_end (&inner);
  if (own != NULL)
    return;

  if (story->cell != NULL)
    sb_story_add_words (story, inner.cell, story->n_cells > 1 ? ' ' : '\n');
  else
    add_to_grid (story->table, inner.cell);
  sb_flow_return_cell (story->flow, inner.cell);
}

void
sb_story_read_covered_cell (SbStory *story, const SbNode *node)
{
  if (sb_node_has_text (node))
    sb_flow_omit_hidden (story->flow);
  sb_story_add_empty_cells (story, 1);
}

void
sb_story_read_table (SbStory *story, const SbNode *node)
{
  sb_story_read_children (story, node);
  sb_story_end_table (story);
}
