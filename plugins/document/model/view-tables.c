/* SPDX-License-Identifier: MIT */

/* Each table as a rectangle of texts and nulls. */

#include "base/bounds.h"
#include "document/model/views.h"

#define MAX_RESULT_MB 63

typedef struct
{
  GString *out;
  GString *cell;
  int page; /* 0 in a format that has none */
} Writer;

static gboolean
is_full (const Writer *writer)
{
  return writer->out->len > MAX_RESULT_MB * SB_MIB;
}

/* Writes the cell, and empties it. */
static void
end_cell (Writer *writer)
{
  if (*g_strstrip (writer->cell->str) != '\0')
    sb_json_add_string (writer->out, NULL, writer->cell->str);
  else
    sb_json_add (writer->out, NULL, sb_json_of ("null"));
  g_string_truncate (writer->cell, 0);
}

static void
write_rows (Writer *writer, const SbBlock *table)
{
  for (guint i = 0; i < table->children->len && !is_full (writer); i++)
    {
      const SbBlock *row = sb_block_child (table, i);

      sb_json_open (writer->out, NULL, '[');
      for (guint j = 0; j < row->children->len; j++)
        {
          sb_view_inline (sb_block_child (row, j), TRUE, writer->cell);
          end_cell (writer);
        }
      sb_json_close (writer->out, ']');
    }
}

static void
write_grid (Writer *writer, const SbBlock *grid)
{
  guint n_columns = sb_grid_count_columns (grid);

  for (const char *p = grid->text->str; *p != '\0' && !is_full (writer); p += *p == '\n')
    {
      sb_json_open (writer->out, NULL, '[');
      for (guint i = 0; i < n_columns; i++, p += *p == '\t')
        {
          for (; *p != '\0' && *p != '\t' && *p != '\n'; p++)
            g_string_append_c (writer->cell, *p == SB_GRID_BREAK ? '\n' : *p);
          end_cell (writer);
        }
      sb_json_close (writer->out, ']');
    }
}

static void
write_table (Writer *writer, const SbBlock *table)
{
  sb_json_open (writer->out, NULL, '{');
  if (writer->page > 0)
    sb_json_add_int (writer->out, "page", writer->page);
  else
    sb_json_add (writer->out, "page", sb_json_of ("null"));

  sb_json_open (writer->out, "rows", '[');
  if (table->kind == SB_BLOCK_GRID)
    write_grid (writer, table);
  else
    write_rows (writer, table);
  sb_json_close (writer->out, ']');
  sb_json_close (writer->out, '}');
}

static void
find_tables (Writer *writer, const SbBlock *block)
{
  if (block->kind == SB_BLOCK_PAGE)
    writer->page = block->number;

  if (block->kind == SB_BLOCK_GRID ? block->text->len > 0
                                   : block->kind == SB_BLOCK_TABLE && block->children->len > 0)
    write_table (writer, block);
  else if (block->children != NULL &&
           !(block->kind == SB_BLOCK_NOTE && block->number == SB_NOTE_CHART))
    for (guint i = 0; i < block->children->len; i++)
      find_tables (writer, sb_block_child (block, i));
}

gboolean
sb_view_tables (const SbDocument *document, GString *out, GError **error)
{
  g_autoptr (GString) cell = g_string_new (NULL);
  Writer writer = { out, cell };

  find_tables (&writer, document->body);
  return !is_full (&writer) ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "The tables of %s are over %d MB. Give fewer pages.",
                  document->source->path, MAX_RESULT_MB);
}
