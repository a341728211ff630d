/* SPDX-License-Identifier: MIT */

/* Rules and shading in a straight scan. They are long runs of ink, in shapes that are much larger
 * than a letter. */

#include "document/layout/scan.h"

/* In sizes of a letter. */
#define LARGE_SHAPE 5
#define RUN_ACROSS 2.5F
#define RUN_DOWN 2
#define THIN 0.4F

/* In pixels. */
#define MIN_LETTER 5
#define MAX_LETTER 300
#define FRINGE 2.5F

/* What is known of a pixel. */
enum
{
  INK = 1 << 0,
  LARGE = 1 << 1,
  ACROSS = 1 << 2,
  DOWN = 1 << 3,
};

typedef struct
{
  SbScan *scan;
  guint8 *marks;
  gsize size;
  GArray *shape; /* the indexes of the pixels that take_shape() took last */
  float letter;  /* the usual size */
} Survey;

static void
take_pixel (Survey *survey, guint index, guint8 mark)
{
  if (survey->marks[index] & mark)
    {
      survey->marks[index] &= ~mark;
      g_array_append_val (survey->shape, index);
    }
}

/* Takes @mark off the pixels that hang together with @start, and returns their bounds. */
static SbArea
take_shape (Survey *survey, guint start, guint8 mark)
{
  guint width = survey->scan->width, height = survey->scan->height;
  guint left = width, top = height, right = 0, bottom = 0;

  g_array_set_size (survey->shape, 0);
  take_pixel (survey, start, mark);
  for (guint i = 0; i < survey->shape->len; i++)
    {
      guint index = g_array_index (survey->shape, guint, i), x = index % width, y = index / width;

      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x + 1);
      bottom = MAX (bottom, y + 1);
      take_pixel (survey, index - (x > 0), mark);
      take_pixel (survey, index + (x + 1 < width), mark);
      take_pixel (survey, y > 0 ? index - width : index, mark);
      take_pixel (survey, y + 1 < height ? index + width : index, mark);
    }

  return (SbArea){ (float) left, (float) top, (float) right, (float) bottom };
}

static void
mark_ink (Survey *survey)
{
  for (gsize i = 0; i < survey->size; i++)
    survey->marks[i] = sb_scan_is_ink (survey->scan, i) ? INK : 0;
}

static float
measure_size (SbArea area)
{
  return MAX (sb_area_width (area), sb_area_height (area));
}

/* Each shape counts by its size, so that specks and the dots of letters weigh little. */
static float
measure_letters (Survey *survey)
{
  gsize weights[MAX_LETTER] = { 0 }, total = 0, below = 0;
  guint usual = MIN_LETTER;

  mark_ink (survey);
  for (guint i = 0; i < survey->size; i++)
    if (survey->marks[i] & INK)
      {
        guint size = (guint) measure_size (take_shape (survey, i, INK));

        if (size >= MIN_LETTER && size < MAX_LETTER)
          {
            weights[size] += size;
            total += size;
          }
      }

  while (usual + 1 < MAX_LETTER && (below += weights[usual]) * 2 <= total)
    usual++;
  return (float) usual;
}

/* Marks the long runs among @count pixels that are @stride apart. */
static void
mark_runs (guint8 *marks, gsize count, gsize stride, float min_length, guint8 mark)
{
  for (gsize start = 0, end = 0; start < count; start = ++end)
    {
      while (end < count && marks[end * stride] & LARGE)
        end++;
      for (gsize i = start; (float) (end - start) >= min_length && i < end; i++)
        marks[i * stride] |= mark;
    }
}

static void
mark_all (Survey *survey)
{
  gsize width = survey->scan->width, height = survey->scan->height;

  mark_ink (survey);
  for (guint i = 0; i < survey->size; i++)
    if (survey->marks[i] & INK &&
        measure_size (take_shape (survey, i, INK)) > survey->letter * LARGE_SHAPE)
      for (guint j = 0; j < survey->shape->len; j++)
        survey->marks[g_array_index (survey->shape, guint, j)] |= LARGE;

  for (gsize y = 0; y < height; y++)
    mark_runs (survey->marks + y * width, width, 1, survey->letter * RUN_ACROSS, ACROSS);
  for (gsize x = 0; x < width; x++)
    mark_runs (survey->marks + x, height, width, survey->letter * RUN_DOWN, DOWN);
}

/* Makes the ground of a shaded band paper, and its text dark even if it was white. */
static void
bleach (SbScan *scan, SbArea area)
{
  SbArea inner = { area.left + FRINGE, area.top + FRINGE, area.right - FRINGE,
                   area.bottom - FRINGE };
  int ground = sb_scan_measure_shade (scan, area);
  gssize balance = 0;

  for (int y = (int) inner.top; y < (int) inner.bottom; y++)
    for (int x = (int) inner.left; x < (int) inner.right; x++)
      balance += scan->pixels[(gsize) y * scan->width + x] - ground;

  for (int y = (int) area.top; y < (int) area.bottom; y++)
    for (int x = (int) area.left; x < (int) area.right; x++)
      {
        guint8 *pixel = &scan->pixels[(gsize) y * scan->width + x];
        int ink = balance > 0 && ground < 160
                      ? (*pixel - ground) * 255 / MAX (scan->paper - ground, 1)
                      : (ground - *pixel) * 255 / MAX (ground, 1);

        if (!sb_area_holds (inner, (SbArea){ (float) x, (float) y, (float) x, (float) y }))
          ink = 0;
        *pixel = scan->paper * (255 - CLAMP (ink, 0, 255)) / 255;
      }
}

static void
lift_bands (Survey *survey, SbPrint *print)
{
  for (guint i = 0; i < survey->size; i++)
    if (survey->marks[i] & ACROSS)
      {
        SbArea a = take_shape (survey, i, ACROSS);

        if (sb_area_height (a) < survey->letter ||
            (float) survey->shape->len < sb_area_width (a) * sb_area_height (a) / 2)
          continue;

        bleach (survey->scan, a);
        sb_print_add_rule (print, (SbArea){ a.left, a.top, a.right, a.top });
        sb_print_add_rule (print, (SbArea){ a.left, a.bottom, a.right, a.bottom });
        sb_print_add_rule (print, (SbArea){ a.left, a.top, a.left, a.bottom });
        sb_print_add_rule (print, (SbArea){ a.right, a.top, a.right, a.bottom });
      }
}

/* A rule has a ragged fringe, which goes with it. */
static void
erase_shape (Survey *survey, gsize sideways)
{
  for (guint i = 0; i < survey->shape->len; i++)
    {
      gsize index = g_array_index (survey->shape, guint, i);

      survey->scan->pixels[index] = survey->scan->paper;
      if (index >= sideways)
        survey->scan->pixels[index - sideways] = survey->scan->paper;
      if (index + sideways < survey->size)
        survey->scan->pixels[index + sideways] = survey->scan->paper;
    }
}

static void
lift_rules (Survey *survey, guint8 mark, SbPrint *print)
{
  for (guint i = 0; i < survey->size; i++)
    if (survey->marks[i] & mark)
      {
        SbArea area = take_shape (survey, i, mark);

        if ((float) survey->shape->len > measure_size (area) * survey->letter * THIN)
          continue;

        erase_shape (survey, mark == ACROSS ? survey->scan->width : 1);
        sb_print_add_rule (print, area);
      }
}

void
sb_scan_lift_rules (SbScan *scan, SbPrint *print)
{
  gsize size = (gsize) scan->width * scan->height;
  g_autofree guint8 *marks = g_malloc0 (size);
  g_autoptr (GArray) shape = g_array_new (FALSE, FALSE, sizeof (guint));
  Survey survey = { scan, marks, size, shape };

  survey.letter = measure_letters (&survey);
  mark_all (&survey);
  lift_bands (&survey, print);

  mark_all (&survey);
  lift_rules (&survey, ACROSS, print);
  lift_rules (&survey, DOWN, print);
}
