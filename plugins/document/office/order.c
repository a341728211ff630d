/* SPDX-License-Identifier: MIT */

/* Shapes are cut into bands, from the top down, wherever a level line passes between them. Bands
 * that share a gutter are columns, unless they are the rows of a grid or of a list with labels. */

#include "document/office/order.h"

#include <math.h>

/* The search takes more than linear time. A slide with more is read by the shapes' tops. */
#define MAX_SEARCHED 256

/* Frames are larger than their text and often overlap a little. This part of each side is margin.
 */
#define MARGIN 0.1

/* The most by which the heights of a grid's rows differ. */
#define ROW_RATIO 1.25

/* A label beside its text has at most this part of the text's width. */
#define LABEL_WIDTH 0.6

/* A body is at least so many times as tall as the heading over it. */
#define BODY_RATIO 2.5

typedef struct
{
  const SbShape *shapes;
  guint count;
  double top, bottom;
} Band;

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

static Band
find_band (const SbShape *shapes, guint count)
{
  Band band = { shapes, .top = get_low (shapes, DOWN) };

  band.count = find_gap (shapes, count, DOWN, &band.bottom);
  return band;
}

static double
get_height (const Band *band)
{
  return band->bottom - band->top;
}

static gboolean
are_alike (double a, double b)
{
  return a <= b * ROW_RATIO && b <= a * ROW_RATIO;
}

/* Returns: the @band's leftmost shape, or its rightmost. */
static const SbShape *
get_outermost (const Band *band, gboolean is_right)
{
  const SbShape *found = band->shapes;

  for (guint i = 1; i < band->count; i++)
    if ((band->shapes[i].start[ACROSS] > found->start[ACROSS]) == is_right)
      found = &band->shapes[i];

  return found;
}

static gboolean
has_side_label (const Band *band)
{
  double width = get_outermost (band, FALSE)->size[ACROSS];

  for (guint i = 0; i < band->count; i++)
    if (width <= band->shapes[i].size[ACROSS] * LABEL_WIDTH)
      return TRUE;

  return FALSE;
}

static guint
count_figures (const Band *band)
{
  guint count = 0;

  for (guint i = 0; i < band->count; i++)
    {
      g_autofree char *text = sb_node_dup_text (band->shapes[i].node);

      count += strpbrk (text, "0123456789") != NULL;
    }

  return count;
}

static double
measure_gutter (const Band *band)
{
  const SbShape *left = get_outermost (band, FALSE), *right = get_outermost (band, TRUE);

  return (right->start[ACROSS] - left->start[ACROSS]) / (band->count - 1) - left->size[ACROSS];
}

/* Whether the first two of a grid's @bands are cards, each a label over or under its value. They
 * are closer to each other than to what follows. */
static gboolean
starts_with_cards (const Band *bands, guint count)
{
  double height = get_height (bands), gap;

  if (count < 2 || bands[0].count != bands[1].count || has_side_label (bands))
    return FALSE;

  gap = bands[1].top - bands[0].bottom;
  if (count > 2 && bands[2].top - bands[1].bottom <= MAX (gap * 1.5, gap + height * MARGIN))
    return FALSE;

  /* Figures in all of one band and none of the other are the values. */
  if (ABS ((int) count_figures (&bands[0]) - (int) count_figures (&bands[1])) == (int) bands->count)
    return TRUE;

  /* Two by two may as well be labels with their values beside them. */
  return bands->count > 2 && gap < height && gap < measure_gutter (bands);
}

/* Rows of several heights have labels at their left, or are pairs and mostly of one height. */
static gboolean
are_rows (const Band *bands, guint count)
{
  gboolean has_labels = TRUE, are_pairs = TRUE;
  guint n_alike = 0;

  for (guint i = 0; i < count; i++)
    {
      if (bands[i].count == 1)
        return FALSE;

      has_labels &= has_side_label (&bands[i]);
      are_pairs &= bands[i].count == 2;
      n_alike += are_alike (get_height (bands), get_height (&bands[i]));
    }

  if (count == 2 && get_height (&bands[1]) >= get_height (bands) * BODY_RATIO)
    return FALSE;
  return n_alike == count || has_labels || (are_pairs && n_alike * 2 > count);
}

/* Returns: (element-type Band): the first band of @shapes, which are sorted down, and those after
 * it that keep to its gutter. */
static GArray *
find_section (const SbShape *shapes, guint count)
{
  GArray *bands = g_array_new (FALSE, FALSE, sizeof (Band));
  Band first = find_band (shapes, count);
  double bottom = first.bottom;

  g_array_append_val (bands, first);
  for (guint length = first.count; length < count && first.count > 1;)
    {
      Band band = find_band (shapes + length, count - length);

      /* A lone shape well below, such as a source line, belongs to no column. */
      if ((band.count == 1 && band.top - bottom > get_height (&band)) ||
          !has_gutter (shapes, length + band.count))
        break;

      g_array_append_val (bands, band);
      length += band.count;
      bottom = band.bottom;
    }

  return bands;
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

/* Orders the first section of @shapes, and returns its length. */
static guint
order_section (SbShape *shapes, guint count)
{
  g_autoptr (GArray) section = find_section (shapes, count);
  const Band *bands = (Band *) section->data;
  gboolean is_grid = are_rows (bands, section->len), has_cards = is_grid;
  guint start = 0;

  for (guint i = 0; i < section->len;)
    {
      guint end, length = 0;

      /* The last two rows of a longer grid are no cards. */
      has_cards = has_cards && starts_with_cards (bands + i, section->len - i);
      for (end = has_cards ? i + 2 : is_grid ? i + 1 : section->len; i < end; i++)
        length += bands[i].count;
      order_columns (shapes + start, length);
      start += length;
    }

  return start;
}

static void
order_bands (SbShape *shapes, guint count)
{
  sort (shapes, count, DOWN);
  for (guint start = 0; start < count && count <= MAX_SEARCHED;)
    start += order_section (shapes + start, count - start);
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
