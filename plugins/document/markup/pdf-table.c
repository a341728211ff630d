/* SPDX-License-Identifier: MIT */

/* Fits a table's columns, and slices its rows into strips, so that a tall one can cross pages. */

#include <math.h>

#include "document/markup/pdf.h"

#define SIZE 9.5
#define MIN_SIZE 6.0

/* As parts of the font's size. */
#define PAD_X 0.6
#define PAD_Y 0.3
#define LEADING 1.45
#define NARROWEST 5.4 /* of a column that wraps: Japanese may break after any character */

/* A row of up to this part of a page stays whole, and such a header is repeated. */
#define WHOLE_ROW 0.3

typedef struct
{
  double least, most; /* what its words and its lines need, with padding */
  double x, width;
  GPtrArray *lines; /* of the row being set */
  guint next;
} Column;

typedef struct
{
  SbSetter *setter;
  const SbBlock *block;
  Column *columns;
  guint n_columns;
  double size, width;
} Table;

static SbFace
get_face (const Table *table, const SbBlock *row)
{
  return (SbFace){ table->size, LEADING, SB_INK, row->is_header };
}

static double
measure (const Table *table, guint column, gboolean is_wrapped)
{
  double width = table->size;

  for (guint i = 0; i < table->block->children->len; i++)
    {
      const SbBlock *row = sb_block_child (table->block, i);
      SbFace face = get_face (table, row);
      double own =
          sb_setter_measure (table->setter, sb_block_child (row, column), &face, is_wrapped);

      width = MAX (width, own);
    }

  return width + (2 * PAD_X + 0.1) * table->size;
}

/* Gives the columns their widths, with @cap as the limit for wide ones, and returns the sum. */
static double
apply_cap (Table *table, double cap, gboolean cuts_words)
{
  table->width = 0;
  for (Column *column = table->columns; column < table->columns + table->n_columns; column++)
    {
      column->x = table->width;
      column->width =
          cuts_words ? MIN (column->least, cap) : CLAMP (cap, column->least, column->most);
      table->width += column->width;
    }

  return table->width;
}

/* The widest columns give way first: they wrap, then the type shrinks, and last, words are cut. */
static gboolean
fit_columns (Table *table, double room)
{
  double low = 0, high = room, scale;
  gboolean cuts_words;

  for (guint i = 0; i < table->n_columns; i++)
    table->columns[i].most = measure (table, i, FALSE);
  if (apply_cap (table, G_MAXDOUBLE, FALSE) <= room)
    return TRUE;

  /* One long address should be cut, rather than shrink all the rest. */
  for (guint i = 0; i < table->n_columns; i++)
    {
      double word = measure (table, i, TRUE);

      word = CLAMP (word, NARROWEST * table->size, MAX (room / 3, NARROWEST * table->size));
      table->columns[i].least = MIN (word, table->columns[i].most);
    }

  scale = room / apply_cap (table, 0, FALSE);
  scale = CLAMP (scale, MIN_SIZE / SIZE, 1);
  table->size *= scale;
  for (guint i = 0; i < table->n_columns; i++)
    {
      table->columns[i].least *= scale;
      table->columns[i].most *= scale;
    }

  cuts_words = apply_cap (table, 0, FALSE) > room + 0.1;
  while (high - low > 0.01)
    *(apply_cap (table, (low + high) / 2, cuts_words) > room ? &high : &low) = (low + high) / 2;
  apply_cap (table, low, cuts_words);
  return !cuts_words || low >= (1 + 2 * PAD_X) * table->size;
}

static void
collect (SbStrip *strip, gpointer lines)
{
  g_ptr_array_add (lines, strip);
}

static SbStrip *
peek_line (const Column *column)
{
  return column->next < column->lines->len ? column->lines->pdata[column->next] : NULL;
}

/* As high as the highest of the cells' next lines, with as many of each as fit. NULL at the end. */
static SbStrip *
take_slice (Table *table)
{
  double height = 0;
  SbStrip *slice, *line;

  for (guint i = 0; i < table->n_columns; i++)
    if ((line = peek_line (&table->columns[i])) != NULL)
      height = MAX (height, line->height);
  if (height == 0)
    return NULL;

  /* A whole number of lines, so that those beside an image stay evenly spaced. */
  height = ceil (height / (LEADING * table->size) - 0.001) * LEADING * table->size;
  slice = sb_strip_new (height);
  for (Column *column = table->columns; column < table->columns + table->n_columns; column++)
    {
      double y = 0;

      while ((line = peek_line (column)) != NULL && y + line->height <= height + 0.1)
        {
          sb_strip_shift (line, column->x + PAD_X * table->size, y);
          for (guint i = 0; i < line->marks->len; i++)
            sb_strip_add (slice, g_array_index (line->marks, SbMark, i));
          y += line->height;
          column->next++;
        }
    }

  return slice;
}

static void
draw_frame (const Table *table, SbStrip *slice, gboolean is_first, gboolean is_last)
{
  double pad = PAD_Y * table->size;

  sb_strip_shift (slice, 0, is_first ? pad : 0);
  slice->height += pad * (is_first + is_last);

  /* The bottom line lies where the next row's top line does. */
  if (is_first)
    sb_strip_fill (slice, 0, 0, table->width, SB_HAIRLINE, SB_INK_RULE);
  if (is_last)
    sb_strip_fill (slice, 0, slice->height, table->width, SB_HAIRLINE, SB_INK_RULE);
  for (guint i = 0; i <= table->n_columns; i++)
    sb_strip_fill (slice, i < table->n_columns ? table->columns[i].x : table->width - SB_HAIRLINE,
                   0, SB_HAIRLINE, slice->height + SB_HAIRLINE, SB_INK_RULE);
}

static GPtrArray *
set_row (Table *table, const SbBlock *row, gboolean *is_whole)
{
  GPtrArray *slices = g_ptr_array_new_with_free_func (sb_strip_unref);
  SbFace face = get_face (table, row);
  double height = 0;

  for (guint i = 0; i < table->n_columns; i++)
    {
      Column *column = &table->columns[i];

      column->lines = g_ptr_array_new_with_free_func (sb_strip_unref);
      column->next = 0;
      sb_setter_break_lines (table->setter, sb_block_child (row, i), &face,
                             column->width - 2 * PAD_X * table->size, collect, column->lines);
    }
  for (SbStrip *slice; (slice = take_slice (table)) != NULL;)
    {
      height += slice->height;
      g_ptr_array_add (slices, slice);
    }
  for (guint i = 0; i < table->n_columns; i++)
    g_ptr_array_unref (table->columns[i].lines);

  *is_whole = height <= WHOLE_ROW * table->setter->max_figure_height;
  for (guint i = 0; i < slices->len; i++)
    {
      SbStrip *slice = slices->pdata[i];

      draw_frame (table, slice, i == 0, i + 1 == slices->len);
      if (row->is_header)
        sb_strip_fill (slice, 0, 0, table->width, slice->height + SB_HAIRLINE, SB_INK_TINT);
      slice->keeps = i + 1 < slices->len && *is_whole;
    }

  return slices;
}

gboolean
sb_setter_set_table (SbSetter *setter, const SbBlock *block, double width, SbStripFunc each,
                     gpointer user_data)
{
  guint n_rows = block->children->len, n_columns = sb_block_child (block, 0)->children->len;
  g_autofree Column *columns = g_new0 (Column, n_columns);
  Table table = { setter, block, columns, n_columns, SIZE };
  g_autoptr (GPtrArray) header = NULL;

  if (!fit_columns (&table, width))
    return FALSE;

  for (guint i = 0; i < n_rows; i++)
    {
      const SbBlock *row = sb_block_child (block, i);
      gboolean is_whole;
      g_autoptr (GPtrArray) slices = set_row (&table, row, &is_whole);

      for (guint j = 0; j < slices->len; j++)
        {
          SbStrip *slice = slices->pdata[j];

          /* Neither the first row nor the last is alone on a page. */
          slice->keeps |= is_whole && i + 1 < n_rows && (i == 0 || i + 2 == n_rows);
          if (header != NULL && slice->height <= setter->max_figure_height * (1 - WHOLE_ROW))
            slice->header = g_ptr_array_ref (header);
          each (g_rc_box_acquire (slice), user_data);
        }

      if (row->is_header && is_whole)
        header = g_steal_pointer (&slices);
    }

  return TRUE;
}
