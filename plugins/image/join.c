/* SPDX-License-Identifier: MIT */

/* Lays images out in a grid. A column is as wide, and a row as high, as its largest image. */

#include <math.h>

#include "common/picture/effort.h"
#include "common/picture/place.h"
#include "remarks.h"
#include "steps.h"

typedef struct
{
  GPtrArray *pictures;
  guint n_columns;
  guint n_rows;
  int *widths;  /* of each column */
  int *heights; /* of each row */
  int gap;
  SbColor background;
  gboolean has_alpha;
} Grid;

static void
grid_clear (Grid *grid)
{
  g_ptr_array_unref (grid->pictures);
  g_free (grid->widths);
  g_free (grid->heights);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Grid, grid_clear)

static gboolean
open_pictures (Grid *grid, SbJob *job, SbJson options, gboolean wants_frames, GError **error)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_json_get (options, "inputs"));
  double width = sb_option_number (options, "width", 0);
  double height = sb_option_number (options, "height", 0);

  for (char **path = paths; *path != NULL; path++)
    {
      SbPicture *picture = sb_picture_open (job, *path, wants_frames, error);
      double factor;

      if (picture == NULL)
        return FALSE;

      g_ptr_array_add (grid->pictures, picture);
      factor = fmin (1, sb_picture_get_fit (picture, width, height));
      if (!sb_picture_scale (picture, picture->width * factor, picture->height * factor, error))
        return FALSE;
    }

  return TRUE;
}

static void
measure (Grid *grid, guint n_columns)
{
  grid->n_columns = MIN (n_columns, grid->pictures->len);
  grid->n_rows = (grid->pictures->len - 1) / grid->n_columns + 1;
  grid->widths = g_new0 (int, grid->n_columns);
  grid->heights = g_new0 (int, grid->n_rows);

  for (guint i = 0; i < grid->pictures->len; i++)
    {
      const SbPicture *picture = grid->pictures->pdata[i];
      int *width = &grid->widths[i % grid->n_columns];
      int *height = &grid->heights[i / grid->n_columns];

      *width = MAX (*width, picture->width);
      *height = MAX (*height, picture->height);
    }
}

/* Where the column or row @index starts. */
static int
get_offset (const Grid *grid, const int *sizes, guint index)
{
  int offset = 0;

  for (guint i = 0; i < index; i++)
    offset += sizes[i] + grid->gap;
  return offset;
}

/* The picture with the most frames sets the timing. */
static const SbPicture *
find_clock (const Grid *grid)
{
  const SbPicture *clock = grid->pictures->pdata[0];

  for (guint i = 1; i < grid->pictures->len; i++)
    if (((SbPicture *) grid->pictures->pdata[i])->delays_ms->len > clock->delays_ms->len)
      clock = grid->pictures->pdata[i];
  return clock;
}

/* Gives the frames of @canvas memory of their own, which the pictures are then drawn on. */
static gboolean
clear_canvas (SbPicture *canvas, const Grid *grid, GError **error)
{
  g_autoptr (SbImage) black = NULL;
  g_autoptr (SbImage) shape = NULL;
  g_autoptr (SbImage) plain = NULL;

  if (vips_black (&black, canvas->width, canvas->height, "bands", 3, NULL) ||
      vips_copy (black, &shape, "interpretation", VIPS_INTERPRETATION_sRGB, "xres",
                 canvas->header->Xres, "yres", canvas->header->Yres, NULL) ||
      !(plain = vips_image_new_from_image (shape, grid->background.rgba, grid->has_alpha ? 4 : 3)))
    return sb_picture_fail (canvas, error);

  canvas->frames = g_ptr_array_new_with_free_func (g_object_unref);
  canvas->is_held = TRUE;
  while (canvas->frames->len < canvas->delays_ms->len)
    {
      g_autoptr (SbImage) frame = vips_image_new_memory ();

      if (vips_image_write (plain, frame) != 0)
        return sb_picture_fail (canvas, error);
      g_ptr_array_add (canvas->frames, g_steal_pointer (&frame));
    }

  return TRUE;
}

static gboolean
draw_picture (SbPicture *canvas, const Grid *grid, guint index, GError **error)
{
  SbPicture *picture = grid->pictures->pdata[index];
  guint column = index % grid->n_columns;
  guint row = index / grid->n_columns;
  int left = get_offset (grid, grid->widths, column) + (grid->widths[column] - picture->width) / 2;
  int top = get_offset (grid, grid->heights, row) + (grid->heights[row] - picture->height) / 2;
  g_autoptr (GPtrArray) shown = NULL;

  if (!sb_picture_hold_as (picture, 1.0 / (2 * grid->pictures->len - index), error))
    return FALSE;

  shown = sb_picture_sample (picture, canvas);
  for (guint i = 0; i < shown->len; i++)
    {
      g_autoptr (SbImage) frame = NULL;

      if ((grid->has_alpha ? sb_pixels_add_alpha (shown->pdata[i], &frame, TRUE)
                           : sb_pixels_flatten (shown->pdata[i], &frame, &grid->background)) ||
          vips_draw_image (canvas->frames->pdata[i], frame, left, top, NULL))
        return sb_picture_fail (picture, error);
    }

  /* So only one input is in memory at a time. */
  g_clear_pointer (&picture->frames, g_ptr_array_unref);
  g_clear_object (&picture->header);
  return TRUE;
}

/* Whether the result is transparent anywhere, in a picture or between them. */
static gboolean
needs_alpha (const Grid *grid, const SbPicture *canvas)
{
  gint64 bare_pixels = (gint64) canvas->width * canvas->height;

  if (grid->background.rgba[3] == 255)
    return FALSE;

  for (guint i = 0; i < grid->pictures->len; i++)
    {
      const SbPicture *picture = grid->pictures->pdata[i];

      if (vips_image_hasalpha (picture->header))
        return TRUE;
      bare_pixels -= (gint64) picture->width * picture->height;
    }

  return bare_pixels > 0;
}

gboolean
sb_step_join (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  g_auto (Grid) grid = { g_ptr_array_new_with_free_func ((GDestroyNotify) sb_picture_free),
                         .gap = sb_option_number (options, "gap", 0) };
  const SbPicture *clock;

  if (!sb_option_color (options, "background", &grid.background, error) ||
      !open_pictures (&grid, job, options, picture->wants_frames, error))
    return FALSE;

  measure (&grid, sb_option_number (options, "columns", grid.pictures->len));
  clock = find_clock (&grid);
  g_array_unref (picture->delays_ms);
  picture->delays_ms = g_array_ref (clock->delays_ms);
  picture->loop = clock->loop;
  if (!sb_picture_scale (picture, get_offset (&grid, grid.widths, grid.n_columns) - grid.gap,
                         get_offset (&grid, grid.heights, grid.n_rows) - grid.gap, error))
    return FALSE;

  sb_effort_expect (picture->width, picture->height);
  grid.has_alpha = needs_alpha (&grid, picture);
  if (!clear_canvas (picture, &grid, error))
    return FALSE;

  for (guint i = 0; i < grid.pictures->len; i++)
    {
      sb_remark_on_other_input (picture, grid.pictures->pdata[i]);
      if (!draw_picture (picture, &grid, i, error))
        return FALSE;
    }
  return TRUE;
}
