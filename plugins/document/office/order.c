/* SPDX-License-Identifier: MIT */

/* Shapes are cut into bands, from the top down, wherever a level line passes between them. Bands
 * that share a gutter are columns, unless they are all alike, as the rows of a grid are. */

#include "document/office/order.h"

#include <math.h>

/* The search takes more than linear time. A slide with more is read by the shapes' tops. */
#define MAX_SEARCHED 256

/* Frames are larger than their text and often overlap a little. This part of each side is margin.
 */
#define MARGIN 0.1

/* The most by which the heights of a grid's rows differ. */
#define ROW_RATIO 1.25

enum
{
  ACROSS,
  DOWN,
};

static double
get_low (const SbShape *shape, int axis)
{
  return shape->start[axis] + shape->size[axis] * MARGIN;
}

static double
get_high (const SbShape *shape, int axis)
{
  return shape->start[axis] + shape->size[axis] * (1 - MARGIN);
}

static int
compare_lows (gconstpointer a, gconstpointer b, gpointer axis)
{
  double difference = get_low (a, GPOINTER_TO_INT (axis)) - get_low (b, GPOINTER_TO_INT (axis));

  return (difference > 0) - (difference < 0);
}

/* The sort is stable, so shapes in one place stay as they were drawn. */
static void
sort (SbShape *shapes, guint count, int axis)
{
  g_qsort_with_data (shapes, (int) count, sizeof *shapes, compare_lows, GINT_TO_POINTER (axis));
}

/* Returns: how many of the sorted @shapes come before the first gap, which is at *@end. */
static guint
find_gap (const SbShape *shapes, guint count, int axis, double *end)
{
  guint length = 1;

  for (*end = get_high (shapes, axis); length < count && get_low (&shapes[length], axis) < *end;
       length++)
    *end = MAX (*end, get_high (&shapes[length], axis));

  return length;
}

static gboolean
has_gutter (const SbShape *shapes, guint count)
{
  g_autofree SbShape *copy = g_memdup2 (shapes, count * sizeof *shapes);
  double end;

  sort (copy, count, ACROSS);
  return find_gap (copy, count, ACROSS, &end) < count;
}

/* Returns: how many of @shapes, which are sorted down, are to be read as one set of columns. That
 * is the first band, and those after it that keep to its gutter. */
static guint
measure_section (const SbShape *shapes, guint count)
{
  double bottom;
  guint first = find_gap (shapes, count, DOWN, &bottom), length = first;
  double height = bottom - get_low (shapes, DOWN);
  gboolean is_grid = TRUE;

  while (length < count && first > 1)
    {
      double top = get_low (&shapes[length], DOWN), end;
      guint band = find_gap (shapes + length, count - length, DOWN, &end);

      /* A lone shape well below, such as a source line, belongs to no column. */
      if ((band == 1 && top - bottom > end - top) || !has_gutter (shapes, length + band))
        break;

      is_grid &= band > 1 && end - top <= height * ROW_RATIO && height <= (end - top) * ROW_RATIO;
      length += band;
      bottom = end;
    }

  return is_grid ? first : length;
}

static void order_bands (SbShape *shapes, guint count);

static void
order_columns (SbShape *shapes, guint count)
{
  double end;

  if (!has_gutter (shapes, count))
    return;

  sort (shapes, count, ACROSS);
  for (guint start = 0, length; start < count; start += length)
    {
      length = find_gap (shapes + start, count - start, ACROSS, &end);
      order_bands (shapes + start, length);
    }
}

static void
order_bands (SbShape *shapes, guint count)
{
  sort (shapes, count, DOWN);
  for (guint start = 0, length; start < count && count <= MAX_SEARCHED; start += length)
    {
      length = measure_section (shapes + start, count - start);
      order_columns (shapes + start, length);
    }
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return (int) ((const SbShape *) a)->rank - (int) ((const SbShape *) b)->rank;
}

void
sb_order_shapes (GArray *shapes)
{
  SbShape *all;
  guint start = 0, end;

  for (guint i = 0; i < shapes->len; i++)
    {
      SbShape *shape = &g_array_index (shapes, SbShape, i);

      if (shape->rank == SB_RANK_PLACED && !isfinite (shape->start[ACROSS] + shape->start[DOWN] +
                                                      shape->size[ACROSS] + shape->size[DOWN]))
        shape->rank = SB_RANK_UNPLACED;
    }

  g_array_sort (shapes, compare_ranks);
  all = (SbShape *) shapes->data;
  while (start < shapes->len && all[start].rank < SB_RANK_PLACED)
    start++;
  for (end = start; end < shapes->len && all[end].rank == SB_RANK_PLACED;)
    end++;

  if (end > start)
    order_bands (all + start, end - start);
}
